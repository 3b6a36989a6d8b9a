package equality

import (
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// sameList compares two lists that are both present, item by item. A set or map list may be in another order.
func (b *Builder) sameList(x, y rule.Value, whole bool) rule.Expr {
	n := x.Node
	inOrder := func() rule.Expr { return equalInLists(b.canonical(x, whole), b.canonical(y, whole)) }
	switch {
	case !kube.IgnoresOrder(n) || b.check.Ordered[n]:
		b.noteOrderSensitive(n, whole)
		return rule.Or(b.equalIfSound(x, y), inOrder())
	case !b.check.IsUpdate:
		return rule.Or(b.sameItemsAsStored(x, y, whole), inOrder())
	case !b.isFinerThan(InOrder):
		note(&b.InOrder, n)
		return rule.Or(b.equalIfSound(x, y), inOrder())
	}
	holdsAll := func(x, y rule.Value) rule.Expr {
		return celexpr.ForEach(x, n.Elem, func(item rule.Value, _ rule.Expr) rule.Expr { return b.contains(y, item) })
	}
	anyOrder := rule.And(sameSize(x, y), holdsAll(x, y))
	if schema.IsSet(n) && b.goRewrites(n, true) {
		anyOrder = rule.And(anyOrder, holdsAll(y, x)) // A set may hold two spellings of one value.
	}
	return rule.Or(b.Untouched(x, y), anyOrder)
}

// sameItemsAsStored is true when two set or map lists have the same items as stored. It is false where == cannot tell.
func (b *Builder) sameItemsAsStored(x, y rule.Value, whole bool) rule.Expr {
	n := x.Node
	onlyListIsFlawed := len(b.avoidableFlaws(n)) > 0 && len(b.avoidableFlaws(n.Elem)) == 0
	if onlyListIsFlawed && !b.equalMissesOrder(n) && b.isFinerThan(InOrder) {
		isInOther := func(item rule.Expr) rule.Expr { return rule.Compare(item, "in", y.Expr) }
		return rule.And(sameSize(x, y), x.Expr.Macro("all", "x", isInOther))
	}
	b.noteOrderSensitive(n, whole)
	return b.equalIfSound(x, y)
}

// noteOrderSensitive notes the set and map lists, at or below a list, in which a new order will count as a change. That is a
// loss only where == would have ignored the order, but is flawed and so cannot be used.
func (b *Builder) noteOrderSensitive(list *rule.Node, whole bool) {
	orderMattersAnyway := b.equalMissesOrder(list)
	if b.check.IsUpdate || len(b.avoidableFlaws(list)) == 0 || orderMattersAnyway {
		return
	}
	for n := range schema.Subtree(list) {
		if kube.IgnoresOrder(n) && (whole || b.inputs.Reach(n, celexpr.Iterated)) {
			note(&b.InOrder, n)
		}
	}
}

// Untouched is a quick test of two lists or maps that are both present. True means that they are the same, and false proves
// nothing. It goes before a comparison of each entry with each, so that an update which changes nothing stays within the
// server's limit on cost.
func (b *Builder) Untouched(x, y rule.Value) rule.Expr {
	n := x.Node
	quick := b.equalIfSound(x, y)
	if n.Kind != rule.List {
		return quick
	}
	if bound := b.options.Bounds.Bound(n); bound != nil && (*bound)*(*bound)*b.weight(n.Elem) < celconfig.PerCallLimit {
		return quick // Comparing each item with each is affordable.
	}
	// This test only saves time, so its shortfalls are not noted.
	linear := *b
	linear.Shortfalls = Shortfalls{}
	if !linear.comparesByParts(n, true) {
		return quick
	}
	if inOrder := equalInLists(linear.canonical(x, true), linear.canonical(y, true)); len(linear.Flaws) == 0 {
		b.length = linear.length
		return rule.Or(quick, inOrder)
	}
	return quick
}

// weight is a rough upper bound on the actual cost of comparing two values part by part.
func (b *Builder) weight(n *rule.Node) int64 {
	const perValue, unbounded = 32, 8
	total := int64(perValue)
	if n.Elem != nil {
		total += min(ptr.Deref(b.options.Bounds.Bound(n), unbounded), celconfig.PerCallLimit) * b.weight(n.Elem)
	}
	for _, field := range n.Fields {
		total += b.weight(field)
	}
	return min(total, celconfig.PerCallLimit)
}

// contains is true when a list holds an item that equals the given one.
func (b *Builder) contains(list, item rule.Value) rule.Expr {
	asStored := rule.Compare(item.Expr, "in", list.Expr)
	if !b.comparesByParts(item.Node, true) {
		return asStored
	}
	if !b.equalIsSound(item.Node) {
		asStored = rule.False
	}
	isSame := func(other rule.Expr) rule.Expr { return b.Same(item, rule.Bind(item.Node, other)) }
	return rule.Or(asStored, list.Expr.Macro("exists", "o", isSame))
}

// canonical maps a list, Quantity, Duration or Time to a list that is the same for all spellings of the value. For example,
// ['2Gi'] and ['2048Mi'] both give the parsed quantity. CEL before 1.33 cannot walk two lists in step, so each is mapped
// to this form, and the results are compared.
func (b *Builder) canonical(v rule.Value, whole bool) rule.Expr {
	dyn := func(x rule.Expr) rule.Expr { return rule.Call("dyn", x) }
	switch n := v.Node; n.Kind {
	case rule.Quantity:
		return rule.ListOf(rule.QuantityText(v)).Macro("map", "q", func(q rule.Expr) rule.Expr {
			// Comparing a quantity with a string is an error, which lists take for equality. Comparing a list is not.
			return rule.If(rule.IsQuantity(q), dyn(rule.ListOf(rule.Call("quantity", q))), dyn(q))
		})
	case rule.Duration:
		return rule.ListOf(v.Expr).Macro("map", "t", func(d rule.Expr) rule.Expr {
			return rule.If(rule.IsDuration(d), dyn(rule.Call("duration", d)), dyn(d))
		})
	case rule.Time:
		return rule.ListOf(rule.Call("int", v.Expr))
	default:
		return v.Expr.Macro("map", "x", func(item rule.Expr) rule.Expr {
			parts := b.canonicalParts(rule.Bind(n.Elem, item), whole)
			if len(parts) == 1 {
				return parts[0]
			}
			return rule.ListOf(lists.Map(parts, dyn)...)
		})
	}
}

// canonicalParts returns the expressions that stand for a value in the canonical form of its list. Two values are
// unchanged exactly when all their parts are equal.
func (b *Builder) canonicalParts(v rule.Value, whole bool) []rule.Expr {
	n := v.Node
	access := b.access(n, whole)
	whole = access == celexpr.Whole
	if access == celexpr.Unread {
		return nil
	}
	var parts []rule.Expr
	for _, entry := range b.comparedEntries(n, whole) {
		parts = append(parts, b.canonicalParts(StoredField(v, entry), false)...)
	}
	if access == celexpr.Tested || access > celexpr.Tested && !b.client.AbsenceHasValue(n) || b.absentStructIsDefault(n) {
		if presence := rule.Not(b.isBlankFor(v, access)); !presence.Is(rule.True) {
			parts = append(parts, presence)
		}
	}
	unlessBlank := func(list rule.Expr) rule.Expr { return rule.If(b.isBlank(v), rule.Term("[]"), list) }
	switch {
	case n.Kind == rule.Struct && b.comparesByParts(n, whole):
		if b.absentStructIsDefault(n) {
			note(&b.AsStored, n)
		}
		partsOf := func(field *rule.Node) []rule.Expr { return b.canonicalParts(StoredField(v, field), whole) }
		return append(parts, b.eachField(b.comparedFields(n, whole), partsOf)...)
	case access <= celexpr.Tested:
		return parts
	case access == celexpr.Counted:
		return append(parts, rule.If(b.isBlank(v), rule.Int(0), rule.Call("size", v.Expr)))
	case n.Kind == rule.Map:
		// A map's keys come in no fixed order, so it has no canonical form.
		b.noteAsStored(n, whole)
	case n.Kind != rule.Struct && b.comparesByParts(n, whole):
		if b.check.IsUpdate && kube.IgnoresOrder(n) {
			note(&b.InOrder, n)
		}
		return append(parts, unlessBlank(b.canonical(v, whole)))
	}
	if _, hasLiteral := b.zeroLiteral(n); b.client.AbsenceHasValue(n) && !hasLiteral && !v.Set.Is(rule.True) {
		return []rule.Expr{unlessBlank(rule.ListOf(v.Expr))}
	}
	return []rule.Expr{b.orZero(v)}
}
