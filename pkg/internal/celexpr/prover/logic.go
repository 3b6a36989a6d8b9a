package prover

import (
	"math"
	"slices"
	"strings"
)

// formula is a Boolean function of atoms, as a node of a reduced ordered decision diagram. Equal functions are equal
// formulas, so a tautology is always.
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
}

func newLogic() *logic {
	leaf := branch{atom: math.MaxInt}
	return &logic{
		branches: []branch{leaf, leaf}, interned: map[branch]formula{}, chosen: map[[3]formula]formula{}, atoms: map[string]int{},
		budget: mostSteps,
	}
}

// exhausted says that the work ran out, and that no formula since then means anything.
func (l *logic) exhausted() bool { return l.abandoned || l.spent > l.budget }

// proves reports whether f is true whatever its atoms are.
func (l *logic) proves(f formula) bool { return f == always && !l.exhausted() }

// atom returns the unknown truth of that name.
func (l *logic) atom(name string) formula {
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

// choose is "test ? then : otherwise".
func (l *logic) choose(test, then, otherwise formula) formula {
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
	l.spent++
	first := min(l.branches[test].atom, l.branches[then].atom, l.branches[otherwise].atom)
	high, low := operands, operands
	for i, f := range operands {
		if b := l.branches[f]; b.atom == first {
			high[i], low[i] = b.then, b.otherwise
		}
	}
	f := l.intern(branch{atom: first, then: l.choose(high[0], high[1], high[2]), otherwise: l.choose(low[0], low[1], low[2])})
	l.chosen[operands] = f
	return f
}

func (l *logic) not(f formula) formula        { return l.choose(f, never, always) }
func (l *logic) and(a, b formula) formula     { return l.choose(a, b, never) }
func (l *logic) or(a, b formula) formula      { return l.choose(a, always, b) }
func (l *logic) implies(a, b formula) formula { return l.choose(a, b, always) }

func (l *logic) same(a, b formula) formula { return l.choose(a, b, l.not(b)) }

// forAll is true where f is for every value of the atoms that have a variable in their name.
func (l *logic) forAll(variable string, f formula) formula {
	done := map[formula]formula{never: never, always: always}
	var visit func(formula) formula
	visit = func(f formula) formula {
		if result, known := done[f]; known || l.exhausted() {
			return result
		}
		l.spent++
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
