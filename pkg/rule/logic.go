package rule

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/lists"
)

const (
	and = syntax.And
	or  = syntax.Or
	not = syntax.Not
)

// opposites holds for each comparison the one that reads better than !(...).
var opposites = map[string]string{
	syntax.Equals: "!=", syntax.NotEquals: "==",
	syntax.Less: ">=", syntax.GreaterEquals: "<",
	syntax.Greater: "<=", syntax.LessEquals: ">",
}

// operator returns the outermost operator of an expression. It is "" for what a person wrote, which stays as it is.
func (e Expr) operator() string {
	if e.tree().Written {
		return ""
	}
	return e.tree().Function()
}

func (e Expr) calls(operator string) bool { return e.operator() == operator }

func (e Expr) hasOpposite() bool { return opposites[e.operator()] != "" }

// Not returns the opposite of e.
func Not(e Expr) Expr {
	switch {
	case e.Is(True):
		return False
	case e.Is(False):
		return True
	case e.calls(not):
		return e.operands()[0]
	case e.calls(and):
		return Or(lists.Map(e.operands(), Not)...)
	case e.calls(or):
		return And(lists.Map(e.operands(), Not)...)
	case e.hasOpposite():
		return Compare(e.operands()[0], opposites[e.operator()], e.operands()[1])
	}
	return Call(not, e)
}

// And is true when all terms are.
func And(terms ...Expr) Expr { return junction(and, terms) }

// Or is true when any term is.
func Or(terms ...Expr) Expr { return junction(or, terms) }

// Iff is true when a and b are both true or both false.
func Iff(a, b Expr) Expr {
	switch {
	case a.Is(True):
		return b
	case a.Is(False):
		return Not(b)
	case b.Is(True), b.Is(False):
		return Iff(b, a)
	}
	return exprOf(syntax.New(syntax.Expr{Kind: syntax.Call, Name: syntax.Equals, Operands: []*syntax.Expr{a.tree(), b.tree()}, OfBools: true}))
}

// If returns "test ? then : otherwise".
func If(test, then, otherwise Expr) Expr {
	then, otherwise = then.Assuming(test), otherwise.Assuming(Not(test))
	switch {
	case test.Is(True):
		return then
	case test.Is(False), then.Is(otherwise):
		return otherwise
	case then.Is(True):
		return Or(test, otherwise)
	case then.Is(False):
		return And(Not(test), otherwise)
	case otherwise.Is(True):
		return Or(Not(test), then)
	case otherwise.Is(False):
		return And(test, then)
	}
	return Call(syntax.Conditional, test, then, otherwise)
}

// Assuming returns what is left of e where fact is known to be true.
func (e Expr) Assuming(fact Expr) Expr {
	known := facts{}
	known.learn(fact, true)
	return known.simplify(e)
}

func junction(operator string, terms []Expr) Expr {
	neutral, decisive := True, False
	if operator == or {
		neutral, decisive = False, True
	}
	var kept []Expr
	known := facts{}
	for _, term := range terms {
		// A term matters only where those before it have not decided.
		switch term = known.simplify(term); {
		case term.Is(decisive):
			return decisive
		case !term.Is(neutral):
			kept = append(kept, term.split(operator)...)
			known.learn(term, operator == and)
		}
	}
	if operator == or {
		kept = factored(kept)
	}
	switch len(kept) {
	case 0:
		return neutral
	case 1:
		return kept[0]
	}
	return Call(operator, kept...)
}

// factored rewrites "a && b || a && c" as "a && (b || c)": a can be a regex that the budget pays for only once.
func factored(alternatives []Expr) []Expr {
	var out []Expr
	for _, next := range alternatives {
		if len(out) > 0 {
			if a, b := out[len(out)-1].split(and), next.split(and); a[0].Is(b[0]) {
				out[len(out)-1] = And(a[0], Or(And(a[1:]...), And(b[1:]...)))
				continue
			}
		}
		out = append(out, next)
	}
	return out
}

func (e Expr) split(operator string) []Expr {
	if e.calls(operator) {
		return e.operands()
	}
	return []Expr{e}
}

// facts holds the truth of expressions, by their keys.
type facts map[syntax.Key]bool

func (f facts) learn(e Expr, truth bool) {
	f[e.tree().Key()] = truth
	switch {
	case e.hasOpposite():
		f[Not(e).tree().Key()] = !truth
	case e.calls(not):
		f.learn(e.operands()[0], !truth)
	case e.calls(and) && truth, e.calls(or) && !truth:
		for _, term := range e.operands() {
			f.learn(term, truth)
		}
	}
}

func (f facts) simplify(e Expr) Expr {
	if truth, known := f[e.tree().Key()]; known && !e.Is(True) && !e.Is(False) {
		if truth {
			return True
		}
		return False
	}
	if !e.calls(and) && !e.calls(or) && !e.calls(not) && !e.calls(syntax.Conditional) && !e.tree().OfBools {
		return e
	}
	switch terms := lists.Map(e.operands(), f.simplify); {
	case slices.EqualFunc(terms, e.operands(), Expr.Is):
		return e
	case e.calls(not):
		return Not(terms[0])
	case e.tree().OfBools:
		return Iff(terms[0], terms[1])
	case e.calls(syntax.Conditional):
		return If(terms[0], terms[1], terms[2])
	default:
		return junction(e.operator(), terms)
	}
}
