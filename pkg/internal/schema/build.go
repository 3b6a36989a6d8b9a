package schema

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/rule"
)

// Build turns a tree back into a schema. keywordsOf returns a new schema with a node's own keywords, or nil to leave a
// field out. It is called for parents first.
func Build(n *rule.Node, keywordsOf func(*rule.Node) *rule.Schema) *rule.Schema {
	s := keywordsOf(n)
	switch {
	case s == nil:
	case n.Kind == rule.List:
		s.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: Build(n.Elem, keywordsOf)}
	case n.Kind == rule.Map:
		s.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: Build(n.Elem, keywordsOf)}
	case len(n.Fields) > 0:
		s.Properties = map[string]rule.Schema{}
		for _, field := range n.Fields {
			if property := Build(field, keywordsOf); property != nil {
				s.Properties[field.Name] = *property
			}
		}
	}
	return s
}

// Shape returns those keywords of a node that decide how the server reads a value, and none that limit it.
func Shape(n *rule.Node) *rule.Schema {
	s := n.Schema
	shape := &rule.Schema{Type: s.Type, Nullable: s.Nullable, XIntOrString: s.XIntOrString, XPreserveUnknownFields: s.XPreserveUnknownFields}
	if IsDecoded(s.Format) {
		shape.Format = s.Format
	}
	return shape
}
