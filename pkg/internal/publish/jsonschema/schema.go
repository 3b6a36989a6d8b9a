package jsonschema

import (
	"encoding/json"
	"reflect"
)

// Schema is a JSON Schema of draft 7, with the keywords that this package writes. An empty one admits everything.
type Schema struct {
	Draft       string          `json:"$schema,omitempty"`
	Comment     string          `json:"$comment,omitempty"`
	Title       string          `json:"title,omitempty"`
	Description string          `json:"description,omitempty"`
	Type        types           `json:"type,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`

	Enum             []json.RawMessage `json:"enum,omitempty"`
	Minimum          *float64          `json:"minimum,omitempty"`
	ExclusiveMinimum *float64          `json:"exclusiveMinimum,omitempty"`
	Maximum          *float64          `json:"maximum,omitempty"`
	ExclusiveMaximum *float64          `json:"exclusiveMaximum,omitempty"`
	MultipleOf       *float64          `json:"multipleOf,omitempty"`
	MinLength        *int64            `json:"minLength,omitempty"`
	MaxLength        *int64            `json:"maxLength,omitempty"`
	Pattern          string            `json:"pattern,omitempty"`

	MinItems    *int64  `json:"minItems,omitempty"`
	MaxItems    *int64  `json:"maxItems,omitempty"`
	UniqueItems bool    `json:"uniqueItems,omitempty"`
	Items       *Schema `json:"items,omitempty"`
	Contains    *Schema `json:"contains,omitempty"`

	MinProperties        *int64             `json:"minProperties,omitempty"`
	MaxProperties        *int64             `json:"maxProperties,omitempty"`
	Required             []string           `json:"required,omitempty"`
	Properties           map[string]*Schema `json:"properties,omitempty"`
	AdditionalProperties otherProperties    `json:"additionalProperties,omitempty"`
	PropertyNames        *Schema            `json:"propertyNames,omitempty"`

	If    *Schema   `json:"if,omitempty"`
	Then  *Schema   `json:"then,omitempty"`
	Else  *Schema   `json:"else,omitempty"`
	Not   *Schema   `json:"not,omitempty"`
	AnyOf []*Schema `json:"anyOf,omitempty"`
	OneOf []*Schema `json:"oneOf,omitempty"`
	AllOf []*Schema `json:"allOf,omitempty"`

	// ErrorMessage is what the YAML and JSON language servers show in the place of their own words.
	ErrorMessage string `json:"errorMessage,omitempty"`
}

// otherProperties is a *Schema, or noOthers.
type otherProperties interface{ isOtherProperties() }

// noOthers is written as false.
type noOthers bool

func (*Schema) isOtherProperties()  {}
func (noOthers) isOtherProperties() {}

// types are the JSON types that a value may have.
type types []string

// MarshalJSON writes a single type without brackets, as people do.
func (t types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

func anything() *Schema { return &Schema{} }
func nothing() *Schema  { return &Schema{Not: anything()} }
func isNull() *Schema   { return &Schema{Type: types{"null"}} }

func (s *Schema) admitsAll() bool  { return reflect.ValueOf(*s).IsZero() }
func (s *Schema) admitsNone() bool { return s.Not != nil && s.Not.admitsAll() }

// and makes the schema demand another too.
func (s *Schema) and(other *Schema) {
	switch {
	case other.admitsAll():
	case other.admitsNone():
		s.Not = anything()
	default:
		s.AllOf = append(s.AllOf, other)
	}
}

// when returns a schema that demands then of the values that pass a condition.
func when(condition, then *Schema) *Schema {
	if condition.admitsNone() || then.admitsAll() {
		return anything()
	}
	return &Schema{If: condition, Then: then}
}

// withoutNulls admits an object in which no value is null.
func withoutNulls() *Schema { return &Schema{AdditionalProperties: &Schema{Not: isNull()}} }
