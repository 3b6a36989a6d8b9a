package plan

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/lists"
)

// Checking a rule takes the square of its length. The long ones compare large values, and the checks inside one list
// all do that in the same words. So a long rule is priced as the sum of its terms, each of which is checked once, and
// is compiled as a whole only when it has been chosen.

const longestTerm = 1000

func (e *encoding) splitLongRules() {
	e.terms = map[int][]celRule{}
	for i, expr := range e.exprs {
		if terms := termsOf(celexpr.TreeOf(expr)); len(terms) > 1 {
			e.terms[i] = lists.Map(terms, func(term *syntax.Expr) celRule {
				// A rule must be a bool, and a term may be a dyn.
				asBool := syntax.NewCall(syntax.Or, syntax.NewLiteral(false), term)
				return celRule{Rule: syntax.CRD.Print(asBool), OptionalOldSelf: e.rules[i].OptionalOldSelf}
			})
		}
	}
}

// termsOf returns expressions that together cost as much as e, or a little more: each repeats the loops around it.
func termsOf(e *syntax.Expr) []*syntax.Expr {
	switch {
	case e.Len() <= longestTerm:
	case e.Function() == syntax.Or:
		return slices.Concat(lists.Map(e.Operands, termsOf)...)
	case e.Function() == "all" && len(e.Operands) == 3:
		list, variable, body := e.Operands[0], e.Operands[1], e.Operands[2]
		return lists.Map(termsOf(body), func(term *syntax.Expr) *syntax.Expr { return e.WithOperands(list, variable, term) })
	}
	return []*syntax.Expr{e}
}

// parts returns what to price for one of the rules.
func (e encoding) parts(i int) []celRule {
	if terms := e.terms[i]; terms != nil {
		return terms
	}
	return e.rules[i : i+1]
}

// confirm prices each chosen rule as a whole. A selection that fails as it is needs no such proof.
func (b budget) confirm(s selection) selection {
	if s.overBudget() || slices.ContainsFunc(s.choices, choice.fails) {
		return s
	}
	return newSelection(lists.Map(s.choices, func(c choice) choice {
		if len(c.terms) == 0 {
			return c
		}
		c.terms = nil
		return b.choiceOf(c.placement, c.encoding)
	}))
}
