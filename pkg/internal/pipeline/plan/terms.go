package plan

import (
	"slices"

	"github.com/google/cel-go/common/operators"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Checking a rule takes the square of its length. The long ones compare large values, and the checks inside one list
// all do that in the same words. So a long rule is priced as the sum of its terms, each of which is checked once, and
// is compiled as a whole only when it has been chosen.

const longestTerm = 1000

func (e *encoding) splitLongRules() {
	e.terms = map[int][]celRule{}
	for i, expr := range e.exprs {
		if terms := termsOf(expr); len(terms) > 1 {
			e.terms[i] = each(terms, func(term rule.Expr) celRule {
				// A rule must be a bool, and a term may be a dyn.
				return celRule{Rule: "false || (" + term.String() + ")", OptionalOldSelf: e.rules[i].OptionalOldSelf}
			})
		}
	}
}

// termsOf returns expressions that together cost as much as e, or a little more: each repeats the loops around it.
func termsOf(e rule.Expr) []rule.Expr {
	switch kind, name, operands := e.Syntax(); {
	case len(e.String()) <= longestTerm:
	case kind == syntax.Call && name == operators.LogicalOr:
		return slices.Concat(each(operands, termsOf)...)
	case kind == syntax.Method && name == operators.All && len(operands) == 3:
		return each(termsOf(operands[2]), func(body rule.Expr) rule.Expr { return operands[0].Method(name, operands[1], body) })
	}
	return []rule.Expr{e}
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
	return newSelection(each(s.choices, func(c choice) choice {
		if len(c.terms) == 0 {
			return c
		}
		c.terms = nil
		return b.choiceOf(c.placement, c.encoding)
	}))
}
