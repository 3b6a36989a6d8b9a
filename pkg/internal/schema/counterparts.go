package schema

import (
	"cmp"

	"github.com/crdcel/crdcel/pkg/rule"
)

// Counterpart returns the version's node at the path of a node from another tree, or nil.
func (v *Version) Counterpart(n *rule.Node) *rule.Node {
	if n.Parent == nil {
		return v.Root
	}
	switch parent := v.Counterpart(n.Parent); {
	case parent == nil:
		return nil
	case n.IsField():
		return parent.Field(n.Name)
	default:
		return parent.Elem
	}
}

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
	anything := undeclared(old)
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
		pair(before, cmp.Or(anything, anyValue), n.Elem)
	}
}

// IsResource reports whether the server keeps apiVersion, kind and metadata at a node, whatever the schema says.
func IsResource(n *rule.Node) bool {
	return n.Kind == rule.Struct && (n.Parent == nil || n.Schema.XEmbeddedResource)
}
