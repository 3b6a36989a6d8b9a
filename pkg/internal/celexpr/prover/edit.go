package prover

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Edit says what an update may change. A proof holds for all such updates. The zero value changes nothing below the
// rule's node.
type Edit struct {
	// Kept, if set, holds all that stays as it is. An item of a list counts as one value.
	Kept celexpr.Inputs
	// Entries, if set, is a list or map of which entries are added, removed or moved.
	Entries *rule.Node
}

func (e Edit) isNone() bool { return e.Kept == nil && e.Entries == nil }

// replaces reports whether even the presence of a field may change.
func (e Edit) replaces(n *rule.Node) bool {
	return e.Kept != nil && n.IsField() && e.Kept[n] == celexpr.Unread && !e.keepsWhole(n)
}

// touches reports whether anything at or below a node may change.
func (e Edit) touches(n *rule.Node) bool {
	switch {
	case e.Entries != nil:
		return schema.Contains(n, e.Entries)
	case e.Kept == nil, e.keepsWhole(n):
		return false
	case n.Kind == rule.Struct && e.Kept[n] != celexpr.Unread:
		return schema.KeepsUnknown(n) || n.Parent == nil || slices.ContainsFunc(n.Fields, func(field *rule.Node) bool {
			return e.replaces(field) || e.touches(field)
		})
	case n.Kind == rule.Map && e.Kept[n] >= celexpr.Counted:
		return e.touches(n.Elem)
	}
	return true
}

func (e Edit) keepsWhole(n *rule.Node) bool {
	for ; n != nil; n = n.Parent {
		if e.Kept[n] == celexpr.Whole || n.Kind != rule.Map && e.Kept[n] >= celexpr.Counted {
			return true
		}
	}
	return false
}

// TouchesFields reports whether a field of a struct at or below a node may change. The values of a map are its entries,
// and no siblings of its keys.
func (e Edit) TouchesFields(n *rule.Node) bool {
	if n.Kind == rule.Map {
		return e.Kept[n.Elem] != celexpr.Unread && e.TouchesFields(n.Elem)
	}
	return n.Kind == rule.Struct && e.touches(n)
}
