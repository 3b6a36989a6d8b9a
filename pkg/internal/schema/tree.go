package schema

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/rule"
)

func newTree(props rule.Schema) *rule.Node {
	root := newNode(nil, "", props)
	markMissing(root, nil)
	// Rules can read these two although the schema does not list them.
	if metadata := root.Field("metadata"); metadata != nil && len(metadata.Fields) == 0 {
		for _, name := range []string{"generateName", "name"} {
			metadata.Fields = append(metadata.Fields, newNode(metadata, name, rule.Schema{Type: "string"}))
		}
		text := rule.Schema{Type: "string"}
		texts := rule.Schema{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: &text}}
		metadata.OnlyInPolicies = []*rule.Node{
			newNode(metadata, "annotations", texts), newNode(metadata, "labels", texts), newNode(metadata, "namespace", text),
		}
	}
	return root
}

func newNode(parent *rule.Node, name string, props rule.Schema) *rule.Node {
	n := &rule.Node{Name: name, Kind: kindOf(&props), Schema: &props, Parent: parent, Enum: props.Enum}
	switch n.Kind {
	case rule.List:
		n.Elem = newNode(n, "", *props.Items.Schema)
	case rule.Map:
		n.Key, n.Elem = newNode(n, "", rule.Schema{Type: "string"}), newNode(n, "", *props.AdditionalProperties.Schema)
		n.Entry = entriesOf(n)
	case rule.Struct:
		for _, name := range slices.Sorted(maps.Keys(props.Properties)) {
			field := newNode(n, name, props.Properties[name])
			field.Required = slices.Contains(props.Required, name)
			n.Fields = append(n.Fields, field)
		}
	default:
	}
	return n
}

var (
	scalarKinds = map[string]rule.Kind{"string": rule.String, "integer": rule.Integer, "number": rule.Number, "boolean": rule.Boolean}
	formatKinds = map[string]rule.Kind{"byte": rule.Bytes, "date": rule.Time, "date-time": rule.Time, "duration": rule.Duration}
)

// IsDecoded reports whether the server parses a string of this format before a rule sees it.
func IsDecoded(format string) bool { return formatKinds[format] != "" }

func kindOf(s *rule.Schema) rule.Kind {
	switch {
	case s.XIntOrString:
		return rule.IntOrString
	case s.Type == "string" && IsDecoded(s.Format):
		return formatKinds[s.Format]
	case scalarKinds[s.Type] != "":
		return scalarKinds[s.Type]
	// The server prunes and checks what a value with no type holds, as far as the schema describes that.
	case (s.Type == "array" || s.Type == "") && s.Items != nil && s.Items.Schema != nil:
		return rule.List
	case (s.Type == "object" || s.Type == "") && s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		return rule.Map
	case s.Type == "object", s.Type == "" && len(s.Properties) > 0:
		return rule.Struct
	}
	return rule.Opaque
}

// RereadDefaults brings the tree up to date after a default was taken off.
func (v *Version) RereadDefaults() { markMissing(v.Root, nil) }

// markMissing sets MissingFromDefault. values are what the defaults further up hold for n.
func markMissing(n *rule.Node, values []any) {
	var own any
	if n.Schema.Default != nil && (n.Elem != nil || n.Fields != nil) && json.Unmarshal(n.Schema.Default.Raw, &own) == nil {
		values = append(values, own)
	}
	entries, fields := SplitJSON(values)
	for _, field := range n.Fields {
		field.MissingFromDefault = len(fields[field.Name]) < len(values)
		markMissing(field, fields[field.Name])
	}
	if n.Elem != nil {
		markMissing(n.Elem, entries)
	}
}

// SplitJSON returns what decoded JSON values hold: all their items and members, and the members by name.
func SplitJSON(values []any) (entries []any, fields map[string][]any) {
	if len(values) > 0 {
		fields = map[string][]any{}
	}
	for _, value := range values {
		switch value := value.(type) {
		case []any:
			entries = append(entries, value...)
		case map[string]any:
			for name, inner := range value {
				entries, fields[name] = append(entries, inner), append(fields[name], inner)
			}
		}
	}
	return entries, fields
}

// Subtree visits n and all nodes below it, parents first.
func Subtree(n *rule.Node) iter.Seq[*rule.Node] {
	return func(yield func(*rule.Node) bool) { visit(n, yield) }
}

// Any reports whether a test holds for n, or for a node below it.
func Any(n *rule.Node, test func(*rule.Node) bool) bool {
	return !visit(n, func(below *rule.Node) bool { return !test(below) })
}

func visit(n *rule.Node, yield func(*rule.Node) bool) bool {
	if !yield(n) || n.Elem != nil && !visit(n.Elem, yield) {
		return false
	}
	for _, field := range n.Fields {
		if !visit(field, yield) {
			return false
		}
	}
	return true
}
