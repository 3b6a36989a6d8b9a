package schema

import (
	"maps"

	"github.com/crdcel/crdcel/pkg/rule"
)

// Overlay gives some nodes other keywords than the tree has, and leaves the tree as it is.
type Overlay map[*rule.Node]*rule.Schema

// Of returns a node's keywords.
func (o Overlay) Of(n *rule.Node) *rule.Schema {
	if changed := o[n]; changed != nil {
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
func (o Overlay) Bound(n *rule.Node) *int64 { return *boundIn(o.Of(n), n.Kind) }

// Bounds holds a maxItems, maxProperties or maxLength for some nodes.
type Bounds map[*rule.Node]int64

// With returns an overlay in which some nodes have other bounds.
func (o Overlay) With(bounds Bounds) Overlay {
	changed := make(Overlay, len(o)+len(bounds))
	maps.Copy(changed, o)
	for n, bound := range bounds {
		changed[n] = new(*o.Of(n))
		*boundIn(changed[n], n.Kind) = &bound
	}
	return changed
}

func boundIn(s *rule.Schema, kind rule.Kind) **int64 {
	switch kind {
	case rule.List:
		return &s.MaxItems
	case rule.Map:
		return &s.MaxProperties
	default:
		return &s.MaxLength
	}
}
