package diff

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/rule"
)

// edit is a family of updates for which a rule is to be proved. Its zero value changes nothing below the rule's node.
type edit struct {
	// kept, if set, holds all that stays as it is. An item of a list counts as one value.
	kept celexpr.Inputs
	// entries, if set, is a list or map of which entries are added, removed or moved.
	entries *rule.Node
}

func (e edit) isNone() bool { return e.kept == nil && e.entries == nil }

// replaces reports whether even the presence of a field may change.
func (e edit) replaces(n *rule.Node) bool {
	return e.kept != nil && n.IsField() && e.kept[n] == celexpr.Unused && !e.keepsWhole(n)
}

// touches reports whether anything at or below a node may change.
func (e edit) touches(n *rule.Node) bool {
	switch {
	case e.entries != nil:
		return slices.Contains(e.entries.Below(nil), n)
	case e.kept == nil, e.keepsWhole(n):
		return false
	case n.Kind == rule.Struct && e.kept[n] != celexpr.Unused:
		return keepsUnknown(n) || n.Parent == nil || slices.ContainsFunc(n.Fields, func(field *rule.Node) bool {
			return e.replaces(field) || e.touches(field)
		})
	case n.Kind == rule.Map && e.kept[n] == celexpr.Iterated:
		return e.touches(n.Elem)
	}
	return true
}

func (e edit) keepsWhole(n *rule.Node) bool {
	for ; n != nil; n = n.Parent {
		if e.kept[n] == celexpr.Whole || n.Kind == rule.List && e.kept[n] == celexpr.Iterated {
			return true
		}
	}
	return false
}

// touchesFields reports whether a field of a struct at or below a node may change. The values of a map are its entries,
// and no siblings of its keys.
func (e edit) touchesFields(n *rule.Node) bool {
	if n.Kind == rule.Map {
		return e.kept[n.Elem] != celexpr.Unused && e.touchesFields(n.Elem)
	}
	return n.Kind == rule.Struct && e.touches(n)
}
