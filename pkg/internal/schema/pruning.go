package schema

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/rule"
)

// These stand for the values of fields that a schema keeps without declaring them.
var (
	// anyValue is kept with all that it holds.
	anyValue = &rule.Node{Kind: rule.Opaque, Schema: &rule.Schema{XPreserveUnknownFields: new(true), Nullable: true}}
	// emptiedValue is kept, but loses the fields of each object in it. That is what additionalProperties: true does.
	emptiedValue = &rule.Node{Kind: rule.Opaque, Schema: &rule.Schema{Nullable: true}}
)

// undeclared returns what becomes of the values in a node that have no node of their own. It is nil if they are pruned.
func undeclared(n *rule.Node) *rule.Node {
	switch {
	case n.Kind == rule.Map:
		return nil
	case n == emptiedValue, n.Schema.AdditionalProperties != nil:
		return emptiedValue
	case PreservesUnknown(n):
		return anyValue
	}
	return nil
}

// PreservesUnknown reports whether the server keeps undeclared fields of a node with all that they hold. A list passes
// that on to its items.
func PreservesUnknown(n *rule.Node) bool {
	return ptr.Deref(n.Schema.XPreserveUnknownFields, false) || n.Parent != nil && n.Parent.Kind == rule.List && PreservesUnknown(n.Parent)
}

// Loss is something that one schema keeps, and another prunes.
type Loss struct {
	Of Content
	// Node is of the schema that keeps it: the field, or else the nearest node around the content.
	Node *rule.Node
	// Holder is the object of the other schema that has no place for it.
	Holder *rule.Node
}

// Content is what a Loss is of.
type Content int

// The kinds of content.
const (
	WholeField Content = iota
	UnknownFields
	// ResourceFields are the apiVersion, kind and metadata of an embedded resource.
	ResourceFields
)

// Losses returns the outermost content that is pruned when a value of one node is read as a value of another.
func Losses(keeping, pruning *rule.Node) []Loss {
	var found losses
	found.compare(keeping, pruning, keeping)
	return found
}

type losses []Loss

// compare takes the nearest node around kept that is in a schema, because kept may stand for undeclared values.
func (l *losses) compare(kept, reader, nearest *rule.Node) {
	if kept.Parent != nil {
		nearest = kept
	}
	isMetadata := reader.Name == "metadata" && IsResource(reader.Parent)
	switch {
	case IsScalar(kept.Kind), IsScalar(reader.Kind), kept == emptiedValue, isMetadata:
	case reader.Kind == rule.List && kept.Kind == rule.List:
		l.compare(kept.Elem, reader.Elem, nearest)
	case reader.Kind == rule.List && kept.Kind == rule.Opaque:
		l.compare(anyValue, reader.Elem, nearest)
	case reader.Kind != rule.List && kept.Kind != rule.List:
		l.compareObjects(kept, reader, nearest)
	}
}

func (l *losses) compareObjects(kept, reader, nearest *rule.Node) {
	prunes := func(value *rule.Node) bool {
		return reader.Elem == nil && undeclared(reader) != anyValue && (undeclared(reader) == nil || holdsFields(value))
	}
	for _, field := range kept.Fields {
		switch place := cmp.Or(reader.Field(field.Name), reader.Elem); {
		case place != nil:
			l.compare(field, place, nearest)
		case prunes(field) && (!IsResource(reader) || !IsBuiltIn(field.Name)):
			l.add(Loss{WholeField, field, reader})
		}
	}
	others := cmp.Or(kept.Elem, undeclared(kept))
	switch {
	case others != nil && prunes(others):
		l.add(Loss{UnknownFields, nearest, reader})
	case kept.Schema.XEmbeddedResource && !IsResource(reader) && undeclared(reader) != anyValue:
		l.add(Loss{ResourceFields, nearest, reader})
	}
	if others == nil {
		return
	}
	for _, place := range append(slices.Clip(reader.Fields), reader.Elem) {
		if place != nil && kept.Field(place.Name) == nil {
			l.compare(others, place, nearest)
		}
	}
}

func (l *losses) add(loss Loss) { *l = append(*l, loss) }

// holdsFields reports whether a value of a node can be, or hold, an object that is not empty.
func holdsFields(n *rule.Node) bool {
	return n != emptiedValue && Any(n, func(below *rule.Node) bool {
		return len(below.Fields) > 0 || below.Kind == rule.Map || !IsScalar(below.Kind) && undeclared(below) != nil
	})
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
