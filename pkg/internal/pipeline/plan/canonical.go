package plan

import (
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/rule"
)

// CEL before 1.33 cannot walk two lists in step. So each is mapped to a form that a round trip leaves alone, and the
// results are compared.

// canonical returns that form for a set list, Quantity or Duration. It is always a list.
func (e *equality) canonical(v rule.Value, whole bool) rule.Expr {
	dyn := func(x rule.Expr) rule.Expr { return rule.Call("dyn", x) }
	switch n := v.Node; n.Kind {
	case rule.Quantity:
		return rule.ListOf(rule.Call("string", v.Expr)).Macro("map", "q", func(q rule.Expr) rule.Expr {
			// Comparing a quantity with a string is an error, which lists take for equality. Comparing a list is not.
			return rule.If(rule.Call("isQuantity", q), dyn(rule.ListOf(rule.Call("quantity", q))), dyn(q))
		})
	case rule.Duration:
		return rule.ListOf(v.Expr).Macro("map", "t", func(d rule.Expr) rule.Expr {
			return rule.If(rule.Matches(d, rule.DurationPattern), dyn(rule.Call("duration", d)), dyn(d))
		})
	case rule.Time:
		return rule.ListOf(rule.Call("int", v.Expr))
	default:
		return v.Expr.Macro("map", "x", func(item rule.Expr) rule.Expr {
			parts := e.parts(rule.Bind(n.Elem, item), whole)
			if len(parts) == 1 {
				return parts[0]
			}
			return rule.ListOf(each(parts, dyn)...)
		})
	}
}

// parts returns expressions that are all equal for two values exactly when the values are unchanged.
func (e *equality) parts(v rule.Value, whole bool) []rule.Expr {
	n := v.Node
	access := e.access(n, whole)
	whole = access == celexpr.Whole
	var parts []rule.Expr
	if presence := rule.Not(e.blank(v)); !presence.Is(rule.True) && (access == celexpr.Tested || access > celexpr.Tested && !e.zeroable(n)) {
		parts = append(parts, presence)
	}
	switch {
	case access == celexpr.Unread:
		return nil
	case n.Kind == rule.Struct && e.opens(n, whole):
		for _, field := range n.Fields {
			parts = append(parts, e.parts(storedField(v, field), whole)...)
		}
		return parts
	case access <= celexpr.Tested:
		return parts
	case n.Kind == rule.Map:
		// A map's keys come in no fixed order, so it has no such form.
		if e.rewritten(n, whole) {
			e.approximate(n)
		}
	case n.Kind != rule.Struct && e.opens(n, whole):
		return append(parts, rule.If(e.blank(v), rule.Term("[]"), e.canonical(v, whole)))
	}
	if _, hasLiteral := zeroLiteral(n); e.zeroable(n) && !hasLiteral && !v.Set.Is(rule.True) {
		return []rule.Expr{rule.If(e.blank(v), rule.Term("[]"), rule.ListOf(v.Expr))}
	}
	return []rule.Expr{e.orZero(v)}
}
