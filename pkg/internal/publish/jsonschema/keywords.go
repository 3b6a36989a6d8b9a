package jsonschema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// side says which way to err where JSON Schema cannot say exactly what the server does.
type side bool

const (
	// atLeast admits at least what the server does.
	atLeast side = true
	// atMost admits at most that. It is for a condition, and for what stands under not.
	atMost side = false
)

// unknown stands for what cannot be said at all.
func (e side) unknown() *Schema {
	if e == atLeast {
		return anything()
	}
	return nothing()
}

// convert returns a JSON Schema for some keywords on a value of a node that is not null.
func (b *builder) convert(k *rule.Schema, n *rule.Node, e side) *Schema {
	s := anything()
	// The server takes a negative size, and draft 7 does not.
	size := func(bound *int64) *int64 {
		if bound != nil && *bound < 0 {
			s.and(e.unknown())
			return nil
		}
		return bound
	}
	s.MinLength, s.MaxLength, s.MinItems, s.MaxItems = size(k.MinLength), size(k.MaxLength), size(k.MinItems), size(k.MaxItems)
	s.addEnum(k, n, e)
	s.addBounds(k, n, e)
	if k.Pattern != "" {
		var isPortable bool
		if s.Pattern, isPortable = portablePattern(k.Pattern, e); !isPortable {
			s.and(e.unknown())
		}
	}
	// Validators differ on what each format is.
	if k.Format != "" {
		s.and(e.unknown())
	}
	s.addCounts(size(k.MinProperties), size(k.MaxProperties), n, e)
	for _, name := range k.Required {
		b.addRequired(s, n, name, e)
	}
	for _, name := range slices.Sorted(maps.Keys(k.Properties)) {
		b.addProperty(s, memberOf(n, name), new(k.Properties[name]), e)
	}
	if k.Items != nil && k.Items.Schema != nil && n.Elem != nil {
		s.Items = b.ofEntry(k.Items.Schema, n.Elem, e)
	}
	b.addJunctors(s, k, n, e)
	return s
}

func (s *Schema) addEnum(k *rule.Schema, n *rule.Node, e side) {
	// The server cuts a float to an integer to compare it, and fills defaults into a struct.
	if k.Enum != nil && (n.Kind == rule.Number || !schema.IsScalar(n.Kind)) {
		s.and(e.unknown())
		return
	}
	for _, member := range k.Enum {
		s.addMember(member.Raw)
	}
	if n.Schema.XIntOrString {
		for _, point := range rule.LeakedCodePoints(k.Enum) {
			s.addMember(strconv.AppendInt(nil, point, 10))
		}
	}
}

// addMember adds to the enum, in which draft 7 takes nothing twice. An empty member is null.
func (s *Schema) addMember(member json.RawMessage) {
	if len(member) == 0 {
		member = []byte("null")
	}
	if !slices.ContainsFunc(s.Enum, func(other json.RawMessage) bool { return bytes.Equal(other, member) }) {
		s.Enum = append(s.Enum, member)
	}
}

func (s *Schema) addBounds(k *rule.Schema, n *rule.Node, e side) {
	// The server drops a bound's fraction before it compares an integer with it. Of the two bounds, this picks one for the side.
	pick := func(bound *float64, isLower bool) *float64 {
		if bound == nil {
			return nil
		}
		if isLower == (e == atLeast) {
			return new(min(*bound, math.Trunc(*bound)))
		}
		return new(max(*bound, math.Trunc(*bound)))
	}
	if s.Minimum = pick(k.Minimum, true); k.ExclusiveMinimum {
		s.Minimum, s.ExclusiveMinimum = nil, s.Minimum
	}
	if s.Maximum = pick(k.Maximum, false); k.ExclusiveMaximum {
		s.Maximum, s.ExclusiveMaximum = nil, s.Maximum
	}
	switch {
	case k.MultipleOf == nil:
	case n.Kind == rule.Integer && *k.MultipleOf > 0 && *k.MultipleOf == math.Trunc(*k.MultipleOf):
		s.MultipleOf = k.MultipleOf
	default:
		s.and(e.unknown()) // Validators round differently.
	}
}

// addCounts adds the bounds on the number of properties. Defaults add to that number, and nulls are taken off it.
func (s *Schema) addCounts(least, most *int64, n *rule.Node, e side) {
	if least == nil && most == nil {
		return
	}
	var defaults int64
	for _, field := range n.Fields {
		if field.Schema.Default != nil {
			defaults++
		}
	}
	switch {
	case n.Parent == nil, e == atMost && defaults > 0:
		s.and(e.unknown())
	case e == atMost:
		s.MinProperties, s.MaxProperties = least, most
		s.and(withoutNulls())
	default:
		if least != nil && *least > defaults {
			s.MinProperties = new(*least - defaults)
		}
		s.and(when(withoutNulls(), &Schema{MaxProperties: most}))
	}
}

// isRewritten reports whether the server validates something else than a manifest has at a node. It fills in metadata, and drops
// a status that has a subresource.
func (b *builder) isRewritten(n *rule.Node) bool {
	return schema.IsMetadata(n) || isEmbeddedMetadata(n) || b.UnderStatus(n)
}

// memberOf returns a struct's field or a map's entry, or nil.
func memberOf(n *rule.Node, name string) *rule.Node {
	if n.Kind == rule.Map {
		return n.Entry(name)
	}
	return n.Field(name)
}

func (b *builder) addRequired(s *Schema, n *rule.Node, name string, e side) {
	field := memberOf(n, name)
	switch {
	case field == nil || b.isRewritten(field) || schema.IsMetadata(n):
		s.and(e.unknown())
	case field.Schema.Default != nil:
	case field.Schema.Nullable, !admitsNull(field):
		s.Required = lists.AppendNew(s.Required, name)
	default:
		s.Required = lists.AppendNew(s.Required, name)
		s.addTo(name, &Schema{Not: isNull()})
	}
}

// addProperty adds keywords for a field. Where the field is absent or null, the server applies them to its default.
func (b *builder) addProperty(s *Schema, field *rule.Node, k *rule.Schema, e side) {
	if field == nil || b.isRewritten(field) {
		s.and(e.unknown())
		return
	}
	if s.addTo(field.Name, b.ofEntry(k, field, e)); field.Schema.Default != nil && !passesDefault(k, field) {
		s.Required = lists.AppendNew(s.Required, field.Name)
	}
}

func (s *Schema) addTo(name string, inner *Schema) {
	switch {
	case inner.admitsAll():
	case s.Properties == nil:
		s.Properties = map[string]*Schema{name: inner}
	case s.Properties[name] == nil:
		s.Properties[name] = inner
	default:
		s.Properties[name] = &Schema{AllOf: []*Schema{s.Properties[name], inner}}
	}
}

// ofEntry is convert for a field or an item, which may be null.
func (b *builder) ofEntry(k *rule.Schema, n *rule.Node, e side) *Schema {
	s, passesNull := b.convert(k, n, e), true
	switch {
	case !admitsNull(n):
		return s
	case n.Schema.Nullable || schema.IsUntyped(n):
		passesNull = e == atLeast
	case n.Schema.Default != nil:
		passesNull = passesDefault(k, n)
	}
	if passesNull {
		return s.orNull()
	}
	if s.passesNull() {
		s.and(&Schema{Not: isNull()})
	}
	return s
}

// passesDefault reports whether the default of a node passes some keywords.
func passesDefault(k *rule.Schema, n *rule.Node) bool {
	// This decodes whole numbers as integers, as the server does.
	encoded, _ := json.Marshal(schema.Default(n)) // It was decoded from JSON.
	var value any
	validator, err := admission.NewValidator(&rule.Schema{AllOf: []rule.Schema{*k}}, kube.Libraries)
	return cmp.Or(err, utiljson.Unmarshal(encoded, &value)) != nil || validator.PassesKeywords(value)
}

func (b *builder) addJunctors(s *Schema, k *rule.Schema, n *rule.Node, e side) {
	each := func(parts []rule.Schema, e side) []*Schema {
		return lists.Map(parts, func(part rule.Schema) *Schema { return b.convert(&part, n, e) })
	}
	for _, part := range each(k.AllOf, e) {
		s.and(part)
	}
	if k.Not != nil {
		switch refused := b.convert(k.Not, n, !e); {
		case refused.admitsNone():
		case s.Not == nil:
			s.Not = refused
		}
	}
	if alternatives := each(k.AnyOf, e); len(alternatives) > 0 && !slices.ContainsFunc(alternatives, (*Schema).admitsAll) {
		s.AnyOf = alternatives
	}
	switch alternatives := each(k.OneOf, e); {
	case len(alternatives) == 0:
	case reflect.DeepEqual(alternatives, each(k.OneOf, !e)):
		s.OneOf = alternatives
	case e == atLeast:
		s.and(&Schema{AnyOf: alternatives})
	default:
		s.and(nothing())
	}
}
