package prover

import (
	"math"
	"slices"
	"strings"
)

// formula is a Boolean function of unknown truths, which this file calls atoms. It is a node of a reduced ordered binary
// decision diagram, in which equal functions are the same node. So "a || !a" is the constant always, and == compares
// formulas by their meaning.
type formula int

const (
	never formula = iota
	always
)

func truth(known bool) formula {
	if known {
		return always
	}
	return never
}

// mostSteps bounds the work for one rule. A diagram can grow exponentially.
const mostSteps = 1_000_000

type branch struct {
	atom            int
	then, otherwise formula
}

// logic builds formulas.
type logic struct {
	branches []branch
	interned map[branch]formula
	chosen   map[[3]formula]formula
	atoms    map[string]int
	names    []string
	// spent counts the steps taken, and budget is the most to take.
	spent, budget int
	// abandoned says that a user of the formulas has given up.
	abandoned bool
	cancelled <-chan struct{}
}

func newLogic(cancelled <-chan struct{}) *logic {
	leaf := branch{atom: math.MaxInt}
	return &logic{
		branches: []branch{leaf, leaf}, interned: map[branch]formula{}, chosen: map[[3]formula]formula{}, atoms: map[string]int{},
		budget: mostSteps, cancelled: cancelled,
	}
}

// exhausted says that the work ran out, and that no formula since then means anything.
func (l *logic) exhausted() bool { return l.abandoned || l.spent > l.budget }

// spend counts a step, and now and then looks whether the work is still wanted.
func (l *logic) spend() {
	if l.spent++; l.spent%1024 != 1 {
		return
	}
	select {
	case <-l.cancelled:
		l.abandoned = true
	default:
	}
}

// proves reports whether f is true whatever its atoms are.
func (l *logic) proves(f formula) bool { return f == always && !l.exhausted() }

// unknownTruth returns the atom of that name. The same name gives the same atom.
func (l *logic) unknownTruth(name string) formula {
	index, known := l.atoms[name]
	if !known {
		index = len(l.names)
		l.atoms[name], l.names = index, append(l.names, name)
	}
	return l.intern(branch{atom: index, then: always, otherwise: never})
}

func (l *logic) intern(b branch) formula {
	if b.then == b.otherwise {
		return b.then
	}
	f, known := l.interned[b]
	if !known {
		f = formula(len(l.branches))
		l.interned[b], l.branches = f, append(l.branches, b)
	}
	return f
}

// ifThenElse is "test ? then : otherwise".
func (l *logic) ifThenElse(test, then, otherwise formula) formula {
	switch {
	case test == always, then == otherwise:
		return then
	case test == never, l.exhausted():
		return otherwise
	}
	operands := [3]formula{test, then, otherwise}
	if f, known := l.chosen[operands]; known {
		return f
	}
	l.spend()
	first := min(l.branches[test].atom, l.branches[then].atom, l.branches[otherwise].atom)
	high, low := operands, operands
	for i, f := range operands {
		if b := l.branches[f]; b.atom == first {
			high[i], low[i] = b.then, b.otherwise
		}
	}
	ifTrue, ifFalse := l.ifThenElse(high[0], high[1], high[2]), l.ifThenElse(low[0], low[1], low[2])
	f := l.intern(branch{atom: first, then: ifTrue, otherwise: ifFalse})
	l.chosen[operands] = f
	return f
}

func (l *logic) not(f formula) formula        { return l.ifThenElse(f, never, always) }
func (l *logic) and(a, b formula) formula     { return l.ifThenElse(a, b, never) }
func (l *logic) or(a, b formula) formula      { return l.ifThenElse(a, always, b) }
func (l *logic) implies(a, b formula) formula { return l.ifThenElse(a, b, always) }

func (l *logic) iff(a, b formula) formula { return l.ifThenElse(a, b, l.not(b)) }

// forAll is true when f is for every entry that a macro's variable can stand for. The atoms about that entry are those
// with the variable in their name.
func (l *logic) forAll(variable string, f formula) formula {
	done := map[formula]formula{never: never, always: always}
	var visit func(formula) formula
	visit = func(f formula) formula {
		if result, known := done[f]; known || l.exhausted() {
			return result
		}
		l.spend()
		b := l.branches[f]
		b.then, b.otherwise = visit(b.then), visit(b.otherwise)
		if strings.Contains(l.names[b.atom], variable) {
			done[f] = l.and(b.then, b.otherwise)
		} else {
			done[f] = l.intern(b)
		}
		return done[f]
	}
	return visit(f)
}

// variablesOf returns the variables in the names of a formula's atoms, sorted.
func (l *logic) variablesOf(f formula) []string {
	var variables []string
	visited := map[formula]bool{never: true, always: true}
	for pending := []formula{f}; len(pending) > 0; pending = pending[1:] {
		if b := l.branches[pending[0]]; !visited[pending[0]] {
			visited[pending[0]], pending = true, append(pending, b.then, b.otherwise)
			variables = append(variables, variableName.FindAllString(l.names[b.atom], -1)...)
		}
	}
	slices.Sort(variables)
	return slices.Compact(variables)
}
