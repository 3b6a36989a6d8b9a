package plan

import (
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// allowsUpdate is true when an update marker allows the change from old to now, given the steps that are left.
func (p *placement) allowsUpdate(eq *equality, path schema.Path, now, old rule.Value) rule.Expr {
	if len(path) == 0 {
		return p.Update(eq.change(now, old))
	}
	step, rest := path[0], path[1:]
	switch step.Kind {
	case schema.Filter:
		return rule.Or(rule.Not(step.Condition.Holds(old.Stored())), p.allowsUpdate(eq, rest, now, old))
	case schema.Field:
		return p.allowsUpdate(eq, rest, storedField(now, step.Node), storedField(old, step.Node))
	default:
	}
	// Only the entries that stay are constrained.
	kept := forEach(now, step.Node, func(entry rule.Value, key rule.Expr) rule.Expr {
		if now.Node.Kind == rule.Map {
			return rule.Or(rule.Not(rule.Compare(key, "in", old.Expr)), p.allowsUpdate(eq, rest, entry, rule.Bind(step.Node, old.Expr.Index(key))))
		}
		return forEach(old, step.Node, func(stored rule.Value, _ rule.Expr) rule.Expr {
			return rule.Or(rule.Not(sameKey(entry, stored)), p.allowsUpdate(eq, rest, entry, stored))
		})
	})
	if step.Kind == schema.Items {
		kept = rule.Or(eq.untouched(now.Known(), old.Known()), kept)
	}
	return rule.Or(rule.Not(now.Set), rule.Not(old.Set), kept)
}

// sameKey is true when two items of a map list have the same key.
func sameKey(a, b rule.Value) rule.Expr {
	return rule.And(each(a.Node.Parent.Schema.XListMapKeys, func(name string) rule.Expr {
		key := a.Node.Field(name)
		if key == nil {
			return rule.True // The server refuses this list, and verification says so.
		}
		return rule.Compare(a.At(key).Expr, "==", b.At(key).Expr)
	})...)
}

// change returns an update as a marker sees it.
func (e *equality) change(now, old rule.Value) rule.Change {
	n := now.Node
	c := rule.Change{
		Old: old, New: now, Blank: e.blank, Untouched: e.untouched, EachIndex: e.eachIndex,
		Present: func(v rule.Value) rule.Expr { return v.Set },
		Filled: func(v rule.Value) rule.Expr {
			if !e.version.ArrivesWithSiblings(v.Node) {
				return rule.False
			}
			return e.isZero(v, celexpr.Tested)
		},
		Same: func(a, b rule.Value) rule.Expr {
			e.noteUnknown(a.Node)
			return e.whole(a, b)
		},
		Contains: func(list, item rule.Value) rule.Expr {
			e.noteUnknown(item.Node)
			return e.contains(list, item)
		},
	}
	switch same := c.Same; {
	case !e.zeroable(n):
	case n.Schema.Default != nil:
		// A default may arrive with the {} that Go writes for the field's struct. From then on it is a value like any
		// other: were it as good as unset, removing the struct and adding it back would bypass the marker.
		c.Blank = func(v rule.Value) rule.Expr { return rule.Not(v.Set) }
		c.Same = func(a, b rule.Value) rule.Expr { return rule.And(same(a, b), rule.Or(now.Set, rule.Not(old.Set))) }
	case e.zeroMayBeOmitted(n):
		c.Present = func(v rule.Value) rule.Expr { return rule.Not(e.blank(v)) }
	}
	return c
}

// zeroMayBeOmitted reports whether a field's tag, or an omitzero struct around it, says to leave its zero out.
func (e *equality) zeroMayBeOmitted(field *rule.Node) bool {
	omitted := e.version.Origin(field).OmitEmpty
	for n := field.Parent; !omitted && e.version.Origin(n).Zeroable; n = n.Parent {
		omitted = !e.version.Origin(n).WritesZero
	}
	return omitted
}

// noteUnknown notes the first node at or below n whose content == cannot compare.
func (e *equality) noteUnknown(n *rule.Node) {
	for below := range schema.Subtree(n) {
		if e.unknown == nil && kube.HoldsUnknown(below) {
			e.unknown = below
		}
	}
}

// eachIndex is true when body is for each index of a list.
func (e *equality) eachIndex(list rule.Value, body func(index rule.Expr) rule.Expr) rule.Expr {
	const longestLiteral = 2048
	if e.release.Has(kube.TwoVariableMacros) {
		// Only the variables of other macros can be in scope, and none of those is named i.
		return list.Expr.Method("all", rule.Term("i"), rule.Term("item"), body(rule.Term("i")))
	}
	bound := e.overlay.Bound(list.Node)
	if bound == nil || *bound > longestLiteral {
		e.needsBound = true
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
