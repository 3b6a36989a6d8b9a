package plan

import (
	"cmp"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// sameList compares two set lists that are opened.
func (e *equality) sameList(a, b rule.Value, whole bool) rule.Expr {
	n := a.Node
	inOrder := func() rule.Expr { return wrapped(e.canonical(a, whole), e.canonical(b, whole)) }
	switch {
	case !kube.IgnoresOrder(n) || e.ordered[n]:
		e.noteInOrder(n, whole)
		return rule.Or(e.shortcut(a, b), inOrder())
	case !e.forUpdate:
		return rule.Or(e.sameItemsAsStored(a, b, whole), inOrder())
	case !e.precision.above(onlyInOrder):
		note(&e.reordered, n)
		return rule.Or(e.shortcut(a, b), inOrder())
	}
	holdsAll := func(a, b rule.Value) rule.Expr {
		return forEach(a, n.Elem, func(item rule.Value, _ rule.Expr) rule.Expr { return e.contains(b, item) })
	}
	anyOrder := rule.And(sameSize(a, b), holdsAll(a, b))
	if schema.IsSet(n) && e.rewritten(n, true) {
		anyOrder = rule.And(anyOrder, holdsAll(b, a)) // A set may hold two spellings of one value.
	}
	return rule.Or(e.untouched(a, b), anyOrder)
}

// sameItemsAsStored is true when two set or map lists have the same items as stored. It is false where == cannot tell.
func (e *equality) sameItemsAsStored(a, b rule.Value, whole bool) rule.Expr {
	if n := a.Node; len(e.flaws(n)) > 0 && len(e.flaws(n.Elem)) == 0 && !e.missesOrder(n) && e.precision.above(onlyInOrder) {
		return rule.And(sameSize(a, b), a.Expr.Macro("all", "x", func(item rule.Expr) rule.Expr { return rule.Compare(item, "in", b.Expr) }))
	}
	e.noteInOrder(a.Node, whole)
	return e.shortcut(a, b)
}

// noteInOrder notes the set and map lists, in a list that a guard compares, whose reordering only a sound == would forgive.
func (e *equality) noteInOrder(list *rule.Node, whole bool) {
	if e.forUpdate || len(e.flaws(list)) == 0 || e.missesOrder(list) {
		return
	}
	for n := range schema.Subtree(list) {
		if kube.IgnoresOrder(n) && (whole || e.read.Reach(n, celexpr.Iterated)) {
			note(&e.reordered, n)
		}
	}
}

// untouched is a test of two set lists or maps that goes before a comparison of each entry with each. It spares an
// update that changes nothing the server's limit on actual cost.
func (e *equality) untouched(a, b rule.Value) rule.Expr {
	n := a.Node
	quick := e.shortcut(a, b)
	if bound := e.overlay.Bound(n); n.Kind != rule.List || bound != nil && *bound**bound*e.weight(n.Elem) < compile.RunBudget {
		return quick
	}
	// This test only saves time, so it loses nothing by falling short.
	linear := *e
	linear.shortfalls = shortfalls{}
	if !linear.opens(n, true) {
		return quick
	}
	if inOrder := wrapped(linear.canonical(a, true), linear.canonical(b, true)); len(linear.flawed) == 0 {
		e.length = linear.length
		return rule.Or(quick, inOrder)
	}
	return quick
}

// weight is a rough upper bound on the actual cost of comparing two values part by part.
func (e *equality) weight(n *rule.Node) int64 {
	const perValue, unbounded = 32, 8
	total := int64(perValue)
	if n.Elem != nil {
		total += min(*cmp.Or(e.overlay.Bound(n), new(int64(unbounded))), compile.RunBudget) * e.weight(n.Elem)
	}
	for _, field := range n.Fields {
		total += e.weight(field)
	}
	return min(total, compile.RunBudget)
}

// contains is true when a list holds an item that equals the given one.
func (e *equality) contains(list, item rule.Value) rule.Expr {
	asStored := rule.Compare(item.Expr, "in", list.Expr)
	if !e.opens(item.Node, true) {
		return asStored
	}
	if !e.equalMeansSame(item.Node) {
		asStored = rule.False
	}
	return rule.Or(asStored, list.Expr.Macro("exists", "o", func(other rule.Expr) rule.Expr { return e.whole(item, rule.Bind(item.Node, other)) }))
}

// canonical returns, for a set list, Quantity, Duration or Time, a list that a round trip leaves alone. CEL before 1.33
// cannot walk two lists in step, so each is mapped to this form, and the results are compared.
func (e *equality) canonical(v rule.Value, whole bool) rule.Expr {
	dyn := func(x rule.Expr) rule.Expr { return rule.Call("dyn", x) }
	switch n := v.Node; n.Kind {
	case rule.Quantity:
		return rule.ListOf(rule.QuantityText(v)).Macro("map", "q", func(q rule.Expr) rule.Expr {
			// Comparing a quantity with a string is an error, which lists take for equality. Comparing a list is not.
			return rule.If(rule.IsQuantity(q), dyn(rule.ListOf(rule.Call("quantity", q))), dyn(q))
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
	if access == celexpr.Unread {
		return nil
	}
	var parts []rule.Expr
	if access == celexpr.Tested || access > celexpr.Tested && !e.zeroable(n) || e.standsForDefault(n) {
		if presence := rule.Not(e.blankFor(v, access)); !presence.Is(rule.True) {
			parts = append(parts, presence)
		}
	}
	unlessBlank := func(list rule.Expr) rule.Expr { return rule.If(e.blank(v), rule.Term("[]"), list) }
	switch {
	case n.Kind == rule.Struct && e.opens(n, whole):
		if e.standsForDefault(n) {
			note(&e.approximated, n)
		}
		return append(parts, e.eachField(e.compared(n, whole), func(field *rule.Node) []rule.Expr { return e.parts(storedField(v, field), whole) })...)
	case access <= celexpr.Tested:
		return parts
	case access == celexpr.Counted:
		return append(parts, rule.If(e.blank(v), rule.Int(0), rule.Call("size", v.Expr)))
	case n.Kind == rule.Map:
		// A map's keys come in no fixed order, so it has no canonical form.
		e.noteAsStored(n, whole)
	case n.Kind != rule.Struct && e.opens(n, whole):
		if e.forUpdate && kube.IgnoresOrder(n) {
			note(&e.reordered, n)
		}
		return append(parts, unlessBlank(e.canonical(v, whole)))
	}
	if _, hasLiteral := e.zeroLiteral(n); e.zeroable(n) && !hasLiteral && !v.Set.Is(rule.True) {
		return []rule.Expr{unlessBlank(rule.ListOf(v.Expr))}
	}
	return []rule.Expr{e.orZero(v)}
}
