package schema

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/crdcel/crdcel/pkg/rule"
)

// scalarZeros are the zero values as Go writes them.
var scalarZeros = map[rule.Kind]any{
	rule.String: "", rule.Integer: int64(0), rule.Number: int64(0), rule.Boolean: false,
	rule.IntOrString: int64(0), rule.Quantity: "0", rule.Duration: "0s",
}

// Arrival returns, as decoded JSON, what the server stores in a field when a Go client writes the zero of the struct
// that holds it. That is the field's own zero if Go always writes it, else its default, else nil.
func (v *Version) Arrival(field *rule.Node) any {
	if v.Origin(field).InPointer {
		return Default(field)
	}
	return v.ArrivalWithSiblings(field)
}

// ArrivalWithSiblings is Arrival for a struct that is not zero, so that Go writes the fields of its inlined pointers too.
func (v *Version) ArrivalWithSiblings(field *rule.Node) any {
	switch {
	case !v.Origin(field).WritesZero:
		return Default(field)
	case field.Kind != rule.Struct:
		return scalarZeros[field.Kind]
	}
	fields := map[string]any{}
	for _, inner := range field.Fields {
		if value := v.Arrival(inner); value != nil {
			fields[inner.Name] = value
		}
	}
	return fields
}

// Arrives reports whether a field has an Arrival, without building it.
func (v *Version) Arrives(field *rule.Node) bool {
	if v.Origin(field).InPointer {
		return Default(field) != nil
	}
	return v.ArrivesWithSiblings(field)
}

// ArrivesWithSiblings is Arrives for ArrivalWithSiblings.
func (v *Version) ArrivesWithSiblings(field *rule.Node) bool {
	return field.Kind == rule.Struct && v.Origin(field).WritesZero || v.ArrivalWithSiblings(field) != nil
}

// ArrivesAsNull reports whether the server stores a null in a field when a Go client writes the zero of its struct.
func (v *Version) ArrivesAsNull(field *rule.Node) bool {
	origin := v.Origin(field)
	return field.Schema.Nullable && !origin.OmitEmpty && !origin.InPointer && !origin.WritesZero
}

// HasNonZeroDefault reports whether Go decodes a field's default to anything but the zero of its type.
func (v *Version) HasNonZeroDefault(field *rule.Node) bool {
	if field.Schema.Default == nil {
		return false
	}
	origin := v.Origin(field)
	if !origin.Zeroable || origin.InPointer {
		return true
	}
	switch value := Default(field).(type) {
	case map[string]any:
		return field.Kind != rule.Struct || slices.ContainsFunc(slices.Collect(maps.Values(value)), func(inner any) bool { return !isScalarZero(inner) })
	default:
		return !isScalarZero(value)
	}
}

func isScalarZero(value any) bool { return value == "" || value == int64(0) || value == false }

// Default returns a node's default as decoded JSON, with the defaults inside it applied. It is nil if there is none.
func Default(n *rule.Node) any {
	var value any
	if n.Schema.Default == nil || json.Unmarshal(n.Schema.Default.Raw, &value) != nil {
		return nil
	}
	applyDefaults(n, value)
	return value
}

func applyDefaults(n *rule.Node, value any) {
	if n.Elem != nil {
		entries, _ := SplitJSON([]any{value})
		for _, entry := range entries {
			applyDefaults(n.Elem, entry)
		}
	}
	fields, isObject := value.(map[string]any)
	for _, field := range n.Fields {
		if inner, present := fields[field.Name]; present {
			applyDefaults(field, inner)
		} else if isObject && field.Schema.Default != nil {
			fields[field.Name] = Default(field)
		}
	}
}
