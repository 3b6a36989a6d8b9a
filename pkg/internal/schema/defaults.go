package schema

import (
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/crdcel/crdcel/pkg/rule"
)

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
