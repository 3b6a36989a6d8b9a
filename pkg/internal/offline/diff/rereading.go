package diff

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// A constraint that has not changed can still come to refuse a value, if the server now reads that value otherwise.
// This file finds such constraints.

// changedInput says what a rule now sees that it did not, as in "another list type at spec.ports". It is "" if the
// rule sees what it saw.
func (c *comparison) changedInput(r celexpr.Rule) string {
	if r.Tree == nil {
		return ""
	}
	if list := c.RepeatedKeysAbove(r.Node); list != nil && r.IsTransition() && !r.OnlyOnCreate() {
		return "another old item at " + list.String()
	}
	inputs := r.Inputs()
	for _, input := range inputs.Sorted() {
		if what := c.rereading(input, inputs[input]); what != "" {
			return what + " at " + input.String()
		}
		if c.isRelisted(input) && comparesOrJoins(r, input) {
			return "another list type at " + input.String()
		}
		if inputs[input] != celexpr.Whole {
			continue
		}
		for below := range schema.Subtree(input) {
			if what := c.rereading(below, celexpr.Whole); what != "" {
				return what + " at " + below.String()
			}
			if below != input && c.isRelisted(below) {
				return "another list type at " + below.String()
			}
		}
	}
	return ""
}

// rereading says what has changed for a rule with some access to a node, or is "". A narrower type and another default
// have findings of their own.
func (c *comparison) rereading(n *rule.Node, access celexpr.Access) string {
	old := c.Before[n]
	// A field that has lost its schema may be kept, but no rule sees it as before.
	isUndeclared := func(field *rule.Node) bool { return n.Field(field.Name) == nil }
	switch {
	case old == nil:
	case c.WasUndeclared(n):
		return "a schema"
	case access != celexpr.Tested && old.Kind != n.Kind && includesType(typeOf(n), typeOf(old)) && !schema.IsDecoded(n.Schema.Format):
		return "another type"
	case access == celexpr.Whole && (len(c.losses[n]) > 0 || slices.ContainsFunc(old.Fields, isUndeclared)):
		return "fewer fields"
	// To a rule, a field that is null is absent, unless a default takes its place. But == and a map's keys show it.
	case access >= celexpr.Tested && n.Schema.Default != nil && c.changesNulls(n),
		access >= celexpr.Counted && n.Kind == rule.Map && c.changesNulls(n.Elem),
		access == celexpr.Whole && slices.ContainsFunc(n.Fields, c.changesNulls):
		return "other nulls"
	}
	return ""
}

func (c *comparison) changesNulls(n *rule.Node) bool {
	old := c.Before[n]
	return old != nil && old.Schema.Nullable != n.Schema.Nullable
}

func (c *comparison) isRelisted(n *rule.Node) bool {
	old := c.Before[n]
	return old != nil && old.Kind == rule.List && n.Kind == rule.List && mergeType(old) != mergeType(n)
}

// comparesOrJoins reports whether a rule applies ==, != or + to a list, or puts it into another, whose items may be
// compared. Nothing else depends on the list's own type.
func comparesOrJoins(r celexpr.Rule, list *rule.Node) (found bool) {
	celexpr.On(r.Node).Walk(r.Tree, func(e *syntax.Expr, scope celexpr.Scope) {
		switch e.Function() {
		case syntax.In:
			e = e.Operands[0]
		case syntax.Equals, syntax.NotEquals, syntax.Add:
		default:
			if e.Kind != syntax.List && e.Kind != syntax.Map {
				return
			}
		}
		found = found || scope.Inputs(e)[list] == celexpr.Whole
	})
	return found
}

// movement says whether a field or an entry appears in a value, or vanishes from it.
type movement bool

const (
	comes movement = true
	goes  movement = false
)

// noticing returns the nodes, outermost first, whose keywords can refuse a value once a field or an entry below them
// comes or goes. A field with no name stands for any. The parent's own required is left to the caller.
func noticing(moved *rule.Node, how movement) []*rule.Node {
	var found []*rule.Node
	for _, above := range moved.Parent.Below(nil) {
		s, path := above.Schema, moved.Below(above)
		count := s.MinProperties
		if how == comes {
			count = s.MaxProperties
		}
		if len(s.Enum) > 0 || len(path) == 1 && count != nil || junctorsNotice(s, path) {
			found = append(found, above)
		}
	}
	return found
}

// junctorsNotice reports whether the allOf, anyOf, oneOf or not of a schema look at the end of a path. Inside those,
// any test can cut either way.
func junctorsNotice(s *rule.Schema, path []*rule.Node) bool {
	return slices.ContainsFunc(schema.JunctorParts(s), func(part rule.Schema) bool { return looksAt(&part, path) })
}

func looksAt(s *rule.Schema, path []*rule.Node) bool {
	step, isLast := path[0], len(path) == 1
	isNamed := func(name string) bool { return step.Name == "" || name == step.Name }
	switch {
	case len(s.Enum) > 0, junctorsNotice(s, path):
		return true
	case isLast && (s.MinProperties != nil || s.MaxProperties != nil || slices.ContainsFunc(s.Required, isNamed)):
		return true
	case step.Parent.Kind == rule.List:
		return s.Items != nil && s.Items.Schema != nil && (isLast || looksAt(s.Items.Schema, path[1:]))
	}
	for name, property := range s.Properties {
		if isNamed(name) && (isLast || looksAt(&property, path[1:])) {
			return true
		}
	}
	return false
}

// deepKeywords returns the keywords that noticing is about.
func deepKeywords(s *rule.Schema) rule.Schema {
	return rule.Schema{
		Enum: s.Enum, MinProperties: s.MinProperties, MaxProperties: s.MaxProperties,
		AllOf: s.AllOf, AnyOf: s.AnyOf, OneOf: s.OneOf, Not: s.Not,
	}
}
