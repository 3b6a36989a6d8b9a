package schema

import (
	"cmp"

	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/rule"
)

// Counterparts returns, for each node of a new tree at which a stored object can have a value, the node under which that
// was stored.
func Counterparts(older, newer *rule.Node) map[*rule.Node]*rule.Node {
	before := map[*rule.Node]*rule.Node{}
	pair(before, older, newer)
	return before
}

func pair(before map[*rule.Node]*rule.Node, old, n *rule.Node) {
	before[n] = old
	// Where anything could be stored, each new node tightens a schema that allowed all.
	anything := &rule.Node{Kind: rule.Opaque, Schema: &rule.Schema{XPreserveUnknownFields: new(true), Nullable: true}}
	if !KeepsUnknown(old) && !PreservesUnknown(old) && old.Kind != rule.Opaque {
		anything = nil
	}
	for _, field := range n.Fields {
		var value *rule.Node
		if old.Kind == rule.Map {
			value = old.Elem
		}
		if IsResource(old) && IsBuiltIn(field.Name) || n.Name == "metadata" && n.Parent != nil && IsResource(before[n.Parent]) {
			value = &rule.Node{Parent: old, Kind: field.Kind, Schema: &rule.Schema{Type: field.Schema.Type}}
		}
		if was := cmp.Or(old.Field(field.Name), value, anything); was != nil {
			pair(before, was, field)
		}
	}
	switch {
	case n.Elem == nil:
	case old.Kind == n.Kind:
		pair(before, old.Elem, n.Elem)
	case anything != nil, old.Kind == rule.Struct && n.Kind == rule.Map:
		pair(before, cmp.Or(anything, &rule.Node{Kind: rule.Opaque, Schema: &rule.Schema{}}), n.Elem)
	}
}

// IsResource reports whether the server keeps apiVersion, kind and metadata at a node, whatever the schema says.
func IsResource(n *rule.Node) bool {
	return n.Kind == rule.Struct && (n.Parent == nil || n.Schema.XEmbeddedResource)
}

// PreservesUnknown reports whether the server keeps undeclared fields of a node with all that they hold. A list passes
// that on to its items.
func PreservesUnknown(n *rule.Node) bool {
	return ptr.Deref(n.Schema.XPreserveUnknownFields, false) || n.Parent != nil && n.Parent.Kind == rule.List && PreservesUnknown(n.Parent)
}

// Unstored returns the outermost fields of a version that the storage version has no place for.
func Unstored(v, storage *Version) []*rule.Node {
	var fields []*rule.Node
	for n := range v.Nodes() {
		if n.IsField() && !IsMetadata(n.Parent) && storage.Prunes(n) && !storage.Prunes(n.Parent) {
			fields = append(fields, n)
		}
	}
	return fields
}

// Prunes reports whether the version drops the values at the path of another version's node.
func (v *Version) Prunes(n *rule.Node) bool {
	found := v.Root
	for _, step := range PathTo(n) {
		next := cmp.Or(found.Elem, found.Field(step.Node.Name))
		if next == nil {
			kept := KeepsUnknown(found) || PreservesUnknown(found) || IsResource(found) && IsBuiltIn(step.Node.Name)
			return found.Kind == rule.Struct && !kept
		}
		found = next
	}
	return false
}
