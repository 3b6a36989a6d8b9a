package plan

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/rule"
)

// toward returns the child of n on the way to the subject.
func (b *binding) toward(n *rule.Node) *rule.Node { return b.Subject.Below(n)[0] }

// holds is true when the constraint holds below v, which is set, and lies on the way from a host to the subject.
func (b *binding) holds(v rule.Value) rule.Expr {
	return rule.Or(b.exempt(v), b.holdsBelow(v))
}

// exempt is true when v is the scope of a when= that does not hold.
func (b *binding) exempt(v rule.Value) rule.Expr {
	if b.when == nil || b.when.scope != v.Node {
		return rule.False
	}
	return rule.Not(b.when.holds(v))
}

func (b *binding) holdsBelow(v rule.Value) rule.Expr {
	if v.Node == b.Subject {
		return b.Holds(v)
	}
	next := b.toward(v.Node)
	if next.IsField() {
		field := v.At(next)
		return rule.Or(rule.Not(field.Set), b.holds(field.Known()))
	}
	if slices.Contains(b.some, v.Node) {
		return v.Expr.Macro("exists", "x", func(item rule.Expr) rule.Expr { return b.holds(rule.Bind(next, item)) })
	}
	return forEach(v, next, func(entry rule.Value, _ rule.Expr) rule.Expr { return b.holds(entry) })
}

// forEach is true when body is for each item, key or value of a list or map. For a map, body also gets the key.
func forEach(container rule.Value, entry *rule.Node, body func(entry rule.Value, key rule.Expr) rule.Expr) rule.Expr {
	if container.Node.Kind == rule.List {
		return container.Expr.Macro("all", "x", func(item rule.Expr) rule.Expr { return body(rule.Bind(entry, item), item) })
	}
	return container.Expr.Macro("all", "k", func(key rule.Expr) rule.Expr {
		if isKey(entry) {
			return body(rule.Bind(entry, key), key)
		}
		return body(rule.Bind(entry, container.Expr.Index(key)), key)
	})
}

// keywords says in OpenAPI what holds says for a value of n, or is nil.
func (b *binding) keywords(n *rule.Node) *rule.Schema {
	keywords := b.Keywords
	if n != b.Subject {
		next := b.toward(n)
		switch inner := b.keywords(next); {
		case inner == nil, n.Kind == rule.Map: // The server takes no additionalProperties inside anyOf or not.
			return nil
		case next.IsField():
			keywords = rule.Within(n, next, inner)
		case slices.Contains(b.some, n):
			keywords = rule.Negated(&rule.Schema{Items: &itemsSchema{Schema: rule.Negated(inner)}})
		default:
			keywords = &rule.Schema{Items: &itemsSchema{Schema: inner}}
		}
	}
	if b.when != nil && b.when.scope == n {
		return rule.AnyOf(keywords, rule.Negated(b.when.keywords()))
	}
	return keywords
}

// changes is true when an update is allowed, given the values of a node on the way from the host to the subject.
func (b *binding) changes(e *equality, now, old rule.Value) rule.Expr {
	exempt := b.exempt(old)
	if now.Node == b.Subject {
		return rule.Or(exempt, b.Update(e.change(now, old)))
	}
	next := b.toward(now.Node)
	if next.IsField() {
		return rule.Or(exempt, b.changes(e, warily(now, next), warily(old, next)))
	}
	// Only the entries that stay are constrained.
	kept := forEach(now, next, func(entry rule.Value, key rule.Expr) rule.Expr {
		if now.Node.Kind == rule.Map {
			return rule.Or(rule.Not(rule.Compare(key, "in", old.Expr)), b.changes(e, entry, rule.Bind(next, old.Expr.Index(key))))
		}
		return forEach(old, next, func(stored rule.Value, _ rule.Expr) rule.Expr {
			sameKey := each(now.Node.Schema.XListMapKeys, func(name string) rule.Expr {
				if next.Field(name) == nil {
					return rule.True // The server refuses this list, and verification says so.
				}
				return rule.Compare(entry.At(next.Field(name)).Expr, "==", stored.At(next.Field(name)).Expr)
			})
			return rule.Or(rule.Not(rule.And(sameKey...)), b.changes(e, entry, stored))
		})
	})
	return rule.Or(rule.Not(now.Set), rule.Not(old.Set), kept)
}

// change returns an update as a marker sees it.
func (e *equality) change(now, old rule.Value) rule.Change {
	c := rule.Change{Old: old, New: now, Same: e.whole, Blank: e.blank, Contains: e.contains, EachIndex: e.eachIndex}
	if now.Node.Schema.Default != nil && e.zeroable(now.Node) {
		// A default may arrive with the {} that Go writes for the field's struct. From then on it is a value like any
		// other: were it as good as unset, removing the struct and adding it back would bypass the marker.
		c.Blank = func(v rule.Value) rule.Expr { return rule.Not(v.Set) }
		c.Same = func(a, b rule.Value) rule.Expr { return rule.And(e.whole(a, b), rule.Or(now.Set, rule.Not(old.Set))) }
	}
	return c
}
