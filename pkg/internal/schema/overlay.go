package schema

import (
	"cmp"
	"unicode/utf8"

	"github.com/crdcel/crdcel/pkg/rule"
)

// Overlay gives some nodes other keywords than the tree has, and leaves the tree as it is.
type Overlay map[*rule.Node]*rule.Schema

// Of returns a node's keywords.
func (o Overlay) Of(n *rule.Node) *rule.Schema {
	if changed := o[n.InSchema()]; changed != nil {
		return changed
	}
	return n.Schema
}

// Add merges keywords into those of a node. A clone of the overlay does not see that.
func (o Overlay) Add(n *rule.Node, keywords rule.Schema) { o[n] = new(Merged(*o.Of(n), keywords)) }

// SetFormat replaces the format of a node.
func (o Overlay) SetFormat(n *rule.Node, format string) {
	o[n] = new(*o.Of(n))
	o[n].Format = format
}

// Bound returns a node's maxItems, maxProperties or maxLength, or nil.
func (o Overlay) Bound(n *rule.Node) *int64 {
	switch keywords := o.Of(n); n.Kind {
	case rule.List:
		return keywords.MaxItems
	case rule.Map:
		return keywords.MaxProperties
	default:
		return keywords.MaxLength
	}
}

// LeastSize returns the lowest bound that a node's minimum size and its default allow.
func (o Overlay) LeastSize(n *rule.Node) int64 {
	var ofDefault int
	switch value := Default(n).(type) {
	case string:
		ofDefault = utf8.RuneCountInString(value)
	case []any:
		ofDefault = len(value)
	case map[string]any:
		ofDefault = len(value)
	}
	keywords := o.Of(n)
	return max(int64(ofDefault), *cmp.Or(keywords.MinItems, keywords.MinProperties, keywords.MinLength, new(int64)))
}

// Bounds holds a maxItems, maxProperties or maxLength for some nodes.
type Bounds map[*rule.Node]int64

// Bounded is an overlay on which other bounds can be tried out, at no cost for its size. Only Bound sees them.
type Bounded struct {
	Overlay
	tried func(*rule.Node) *int64
}

// Bound returns a node's bound, or nil.
func (b Bounded) Bound(n *rule.Node) *int64 {
	if b.tried != nil {
		return b.tried(n.InSchema())
	}
	return b.Overlay.Bound(n)
}

// With gives some nodes other bounds. They must not change while the result is in use.
func (b Bounded) With(bounds Bounds) Bounded {
	return Bounded{Overlay: b.Overlay, tried: func(n *rule.Node) *int64 {
		if bound, tried := bounds[n]; tried {
			return &bound
		}
		return b.Bound(n)
	}}
}

// Assuming gives a bound to all that could have one, and has none.
func (b Bounded) Assuming(assumed func(*rule.Node) int64) Bounded {
	return Bounded{Overlay: b.Overlay, tried: func(n *rule.Node) *int64 {
		if bound := b.Bound(n); bound != nil || n.Kind == rule.Struct {
			return bound
		}
		return new(assumed(n))
	}}
}
