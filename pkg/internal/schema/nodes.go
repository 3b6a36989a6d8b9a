package schema

import (
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Contains reports whether n is outer, or lies below it.
func Contains(outer, n *rule.Node) bool {
	for n != nil && n != outer {
		n = n.Parent
	}
	return n != nil
}

// IsKey reports whether n stands for the keys of a map.
func IsKey(n *rule.Node) bool {
	return n.Parent != nil && n.Parent.Key == n
}

// InTooDeep reports whether n is, or lies in, a value that +cel:maxDepth refuses.
func InTooDeep(n *rule.Node) bool {
	for n != nil && !n.TooDeep {
		n = n.Parent
	}
	return n != nil
}

// IsMetadata reports whether n is the metadata of the object itself.
func IsMetadata(n *rule.Node) bool {
	return n != nil && n.Name == "metadata" && n.Parent != nil && n.Parent.Parent == nil
}

// IsOnlyInPolicies reports whether n is, or lies in, the object's labels, annotations or namespace.
func IsOnlyInPolicies(n *rule.Node) bool {
	for n.Parent != nil && !slices.Contains(n.Parent.OnlyInPolicies, n) {
		n = n.Parent
	}
	return n.Parent != nil
}

// IsBuiltIn reports whether every object has a field of this name, whatever its schema says.
func IsBuiltIn(name string) bool { return name == "apiVersion" || name == "kind" || name == "metadata" }

// IsListed reports whether a field is among the properties of its struct. The fields of metadata need not be.
func IsListed(field *rule.Node) bool {
	_, listed := field.Parent.Schema.Properties[field.Name]
	return listed
}

// IsScalar reports whether a value of this kind holds no others.
func IsScalar(kind rule.Kind) bool {
	return kind != "" && kind != rule.List && kind != rule.Map && kind != rule.Struct && kind != rule.Opaque
}

// IsUntyped reports whether a value of n may be of any type, whatever the schema says of its fields or items.
func IsUntyped(n *rule.Node) bool { return n.Schema.Type == "" && !n.Schema.XIntOrString }

// HasType reports whether CEL's type checker can see n.
func HasType(n *rule.Node) bool {
	for n.Elem != nil && !IsUntyped(n) {
		n = n.Elem
	}
	return n.Kind != rule.Opaque && !IsUntyped(n)
}

// KeepsUnknown reports whether the server stores fields of n that the schema does not declare.
func KeepsUnknown(n *rule.Node) bool {
	s := n.Schema
	return s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields ||
		n.Kind == rule.Struct && s.AdditionalProperties != nil && s.AdditionalProperties.Allows
}

// IsAtomicList reports whether n is a list whose old and new items the server cannot match.
func IsAtomicList(n *rule.Node) bool {
	return n.Kind == rule.List && (n.Schema.XListType == nil || *n.Schema.XListType != "map")
}

// IsSet reports whether n is a list of the type set.
func IsSet(n *rule.Node) bool {
	return n.Kind == rule.List && n.Schema.XListType != nil && *n.Schema.XListType == "set"
}

// AtomicListAbove returns the outermost atomic or set list that holds n, or nil.
func AtomicListAbove(n *rule.Node) *rule.Node {
	var outermost *rule.Node
	for n = n.Parent; n != nil; n = n.Parent {
		if IsAtomicList(n) {
			outermost = n
		}
	}
	return outermost
}

// AlwaysPresent reports whether a valid object has a field wherever it has its parent, for whatever reason.
func AlwaysPresent(field *rule.Node) bool {
	if field.IsEntry() {
		return false
	}
	holder := field.Parent
	objectMeta := IsResource(holder) && IsBuiltIn(field.Name) || field.Name == "name" && IsMetadata(holder)
	least := holder.Schema.MinProperties
	return field.AlwaysSet() || objectMeta || least != nil && *least >= int64(len(holder.Fields))
}

// JunctorParts returns the schemas in the allOf, anyOf, oneOf and not of a schema.
func JunctorParts(s *rule.Schema) []rule.Schema {
	all := slices.Concat(s.AllOf, s.AnyOf, s.OneOf)
	if s.Not != nil {
		all = append(all, *s.Not)
	}
	return all
}

// EntryPrefix returns the prefix that leads from a list or map to what it holds.
func EntryPrefix(container *rule.Node) markers.Prefix {
	if container.Kind == rule.Map {
		return markers.Values
	}
	return markers.Items
}
