package schema

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/rule"
)

// keywordFields holds, for each keyword that can be taken off a node, the fields of a schema that state it.
var keywordFields = map[string][]string{
	"default": {"Default"}, "enum": {"Enum"}, "format": {"Format"}, "pattern": {"Pattern"}, "multipleOf": {"MultipleOf"},
	"minimum": {"Minimum", "ExclusiveMinimum"}, "maximum": {"Maximum", "ExclusiveMaximum"},
	"exclusiveMinimum": {"ExclusiveMinimum"}, "exclusiveMaximum": {"ExclusiveMaximum"},
	"minLength": {"MinLength"}, "maxLength": {"MaxLength"}, "minItems": {"MinItems"}, "maxItems": {"MaxItems"},
	"minProperties": {"MinProperties"}, "maxProperties": {"MaxProperties"}, "uniqueItems": {"UniqueItems"},
	"listType": {"XListType", "XListMapKeys"},
}

// fieldsOf also knows the keywords that cannot be taken off, each of which is one field.
func fieldsOf(keyword string) []string {
	if fields, removable := keywordFields[keyword]; removable {
		return fields
	}
	return []string{strings.ToUpper(keyword[:1]) + keyword[1:]}
}

// OnlyKeyword returns a schema with one keyword of another.
func OnlyKeyword(s *rule.Schema, keyword string) (only rule.Schema) {
	copyKeyword(&only, s, keyword)
	return only
}

// RemovableKeywords returns the names that ResetKeyword takes, sorted.
func RemovableKeywords() []string { return slices.Sorted(maps.Keys(keywordFields)) }

// ResetKeyword gives a keyword the value that it has in another schema, and takes it out of allOf.
func ResetKeyword(s *rule.Schema, keyword string, from *rule.Schema) {
	copyKeyword(s, from, keyword)
	var parts []rule.Schema
	for _, part := range s.AllOf {
		if copyKeyword(&part, &rule.Schema{}, keyword); !reflect.ValueOf(part).IsZero() {
			parts = append(parts, part)
		}
	}
	s.AllOf = parts
}

func copyKeyword(to, from *rule.Schema, keyword string) {
	for _, name := range fieldsOf(keyword) {
		reflect.ValueOf(to).Elem().FieldByName(name).Set(reflect.ValueOf(from).Elem().FieldByName(name))
	}
}

// Domain is the values that a keyword checks. It lets any other through.
type Domain struct {
	Type  string
	Kinds []rule.Kind
}

var (
	numeric = Domain{"integer", []rule.Kind{rule.Integer, rule.Number, rule.IntOrString}}
	textual = Domain{"string", []rule.Kind{rule.String, rule.IntOrString, rule.Quantity, rule.Duration, rule.Time, rule.Bytes}}
	keyed   = Domain{"object", []rule.Kind{rule.Struct, rule.Map}}
	listed  = Domain{"array", []rule.Kind{rule.List}}

	domains = map[string]Domain{
		"minimum": numeric, "maximum": numeric, "exclusiveMinimum": numeric, "exclusiveMaximum": numeric, "multipleOf": numeric,
		"pattern": textual, "minLength": textual, "maxLength": textual,
		"minProperties": keyed, "maxProperties": keyed, "minItems": listed, "maxItems": listed,
	}
)

// DomainOf returns that of a keyword. It is zero for one that applies to any value.
func DomainOf(keyword string) Domain { return domains[keyword] }
