package schema

import (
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
	origin := v.Origin(field)
	switch {
	case !origin.WritesZero || origin.InPointer:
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
