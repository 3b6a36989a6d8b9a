package run

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/crdcel/crdcel/pkg/rule"
)

// encode returns the YAML document that controller-gen writes for a CRD. That goes to JSON and back, to JSON again,
// and through a YAML parser. This builds the same values directly, and gives them to the same YAML encoder.
func encode(definition *apiextensionsv1.CustomResourceDefinition, preserveUnknownFields *bool) ([]byte, error) {
	outline := *definition
	outline.Spec.Versions = make([]apiextensionsv1.CustomResourceDefinitionVersion, len(definition.Spec.Versions))
	for i, version := range definition.Spec.Versions {
		version.Schema = nil
		outline.Spec.Versions[i] = version
	}
	var c converter
	object := c.viaJSON(&outline)
	if c.err != nil {
		return nil, c.err
	}
	delete(object, "status")
	spec := object["spec"].(mapping)
	if preserveUnknownFields != nil {
		spec["preserveUnknownFields"] = *preserveUnknownFields
	}
	for i, version := range definition.Spec.Versions {
		spec["versions"].([]any)[i].(mapping)["schema"] = mapping{"openAPIV3Schema": c.schema(*version.Schema.OpenAPIV3Schema)}
	}
	if c.err != nil {
		return nil, c.err
	}
	document, err := yamlv2.Marshal(object)
	return append([]byte("---\n"), document...), err
}

type mapping = map[string]any

// converter turns API objects into plain values, and keeps the first error.
type converter struct{ err error }

// schema takes over the parts that make up most of a schema, and leaves the other keywords to their JSON form.
func (c *converter) schema(s rule.Schema) mapping {
	description, schemaType, properties, items := s.Description, s.Type, s.Properties, s.Items
	s.Description, s.Type, s.Properties = "", "", nil
	if items != nil && items.Schema != nil {
		s.Items = nil
	}
	out := c.viaJSON(&s)
	if description != "" {
		out["description"] = c.text(description)
	}
	if schemaType != "" {
		out["type"] = schemaType
	}
	if s.Items != items {
		out["items"] = c.schema(*items.Schema)
	}
	if len(properties) > 0 {
		fields := make(mapping, len(properties))
		for name, property := range properties {
			fields[name] = c.schema(property)
		}
		out["properties"] = fields
	}
	return out
}

func (c *converter) viaJSON(value any) mapping {
	out := mapping{}
	text, err := json.Marshal(value)
	if err == nil && string(text) != "{}" {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		err = decoder.Decode(&out)
		c.plain(out)
	}
	c.keep(err)
	return out
}

func (c *converter) keep(err error) {
	if c.err == nil {
		c.err = err
	}
}

// plain gives decoded JSON the types that a YAML parser would.
func (c *converter) plain(value any) any {
	switch value := value.(type) {
	case mapping:
		for key, inner := range value {
			value[key] = c.plain(inner)
		}
	case []any:
		for i, inner := range value {
			value[i] = c.plain(inner)
		}
	case string:
		return c.text(value)
	case json.Number:
		if n, err := strconv.ParseInt(string(value), 10, 64); err == nil {
			return n
		}
		var number any
		c.keep(yamlv2.Unmarshal([]byte(value), &number))
		return number
	}
	return value
}

// text returns a string as it comes out of the way round. YAML reads a U+0085 that JSON leaves bare as a line break.
func (c *converter) text(s string) string {
	if strings.ContainsRune(s, '\u0085') {
		quoted, err := json.Marshal(s)
		c.keep(err)
		c.keep(yaml.Unmarshal(quoted, &s))
	}
	return s
}
