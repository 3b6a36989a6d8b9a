package jsonschema

import (
	"encoding/json"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// admitsNull reports whether the server accepts null for a node. It keeps that, puts the default in its place, or drops the entry.
func admitsNull(n *rule.Node) bool {
	isDropped := n.Parent != nil && n.Parent.Kind != rule.List && !n.Required
	return n.Schema.Nullable || n.Schema.Default != nil || isDropped || schema.IsUntyped(n)
}

// admitNull is orNull for the schema of a node, whose type and enum stay where editors look for them.
func (s *Schema) admitNull() {
	if s.Type != nil {
		s.Type = append(s.Type, "null")
	}
	if s.Enum != nil {
		s.addMember(nil)
	}
	junctors := &Schema{Not: s.Not, AnyOf: s.AnyOf, OneOf: s.OneOf, AllOf: s.AllOf}
	if !junctors.passesNull() {
		s.Not, s.AnyOf, s.OneOf, s.AllOf = nil, nil, nil, nil
		s.If, s.Else = isNull(), junctors
	}
}

// orNull returns a schema that admits null, and else what s does.
func (s *Schema) orNull() *Schema {
	if s.passesNull() {
		return s
	}
	return &Schema{If: isNull(), Else: s}
}

// passesNull validates null. Most keywords are about other types, and so let it through.
func (s *Schema) passesNull() bool {
	passing := func(parts []*Schema) int {
		return len(slices.DeleteFunc(slices.Clone(parts), func(p *Schema) bool { return !p.passesNull() }))
	}
	switch {
	case s == nil:
		return true
	case s.Type != nil && !slices.Contains(s.Type, "null"),
		s.Enum != nil && !slices.ContainsFunc(s.Enum, func(member json.RawMessage) bool { return string(member) == "null" }),
		s.Not != nil && s.Not.passesNull(),
		s.AnyOf != nil && passing(s.AnyOf) == 0, s.OneOf != nil && passing(s.OneOf) != 1, passing(s.AllOf) < len(s.AllOf):
		return false
	case s.If.passesNull():
		return s.Then.passesNull()
	}
	return s.Else.passesNull()
}
