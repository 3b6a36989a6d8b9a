package equality

import (
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Change returns an update as a marker sees it.
func (b *Builder) Change(now, old rule.Value) rule.Change {
	n := now.Node
	c := rule.Change{
		Old: old, New: now, Blank: b.isBlank, SamePresence: b.SamePresence, Untouched: b.Untouched, EachIndex: b.eachIndex,
		Present: func(v rule.Value) rule.Expr { return v.Set },
		Filled: func(v rule.Value) rule.Expr {
			if !b.client.HasStoredZero(v.Node) {
				return rule.False
			}
			return b.isZero(v, celexpr.Tested)
		},
		Same: func(x, y rule.Value) rule.Expr {
			b.noteUnknown(x.Node)
			return b.Same(x, y)
		},
		Contains: func(list, item rule.Value) rule.Expr {
			b.noteUnknown(item.Node)
			return b.contains(list, item)
		},
	}
	switch same := c.Same; {
	case !b.client.AbsenceHasValue(n):
	case n.Schema.Default != nil:
		// A default may arrive with the {} that Go writes for the field's struct. From then on it is a value like any
		// other: were it as good as unset, removing the struct and adding it back would bypass the marker.
		c.Blank = func(v rule.Value) rule.Expr { return rule.Not(v.Set) }
		c.Same = func(x, y rule.Value) rule.Expr { return rule.And(same(x, y), rule.Or(now.Set, rule.Not(old.Set))) }
	case b.client.MayOmitZero(n):
		c.Present = func(v rule.Value) rule.Expr { return rule.Not(b.isBlank(v)) }
	}
	return c
}

// noteUnknown notes the first node at or below n whose content == cannot compare.
func (b *Builder) noteUnknown(n *rule.Node) {
	for below := range schema.Subtree(n) {
		if b.Unknown == nil && kube.HoldsUnknown(below) {
			b.Unknown = below
		}
	}
}

// eachIndex is true when body is for each index of a list.
func (b *Builder) eachIndex(list rule.Value, body func(index rule.Expr) rule.Expr) rule.Expr {
	const longestLiteral = 2048
	if b.check.Release.Has(kube.TwoVariableMacros) {
		// Only the variables of other macros can be in scope, and none of those is named i.
		return list.Expr.Method("all", rule.Term("i"), rule.Term("item"), body(rule.Term("i")))
	}
	bound := b.options.Bounds.Bound(list.Node)
	if bound == nil || *bound > longestLiteral {
		b.NeedsBound = true
		return rule.False
	}
	indexes := make([]rule.Expr, max(*bound, 1))
	for i := range indexes {
		indexes[i] = rule.Int(int64(i))
	}
	return rule.ListOf(indexes...).Macro("all", "i", func(i rule.Expr) rule.Expr {
		return rule.Or(rule.Compare(i, ">=", rule.Call("size", list.Expr)), body(i))
	})
}
