package run

import (
	"encoding/json"
	"maps"
	"sync"

	"go.yaml.in/yaml/v2"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/rule"
)

// encoder writes CRDs as controller-gen does: to JSON, through a YAML parser, and to YAML. Parsing is the slowest step,
// and a type's keywords come up at each of its uses, so it takes those steps node by node and parses each text once.
// BenchmarkEncode shows what that saves. It is safe for concurrent use.
type encoder struct{ parsed sync.Map }

type mapping = map[any]any

// encode returns a CRD's document. It has no status, and may spell out a preserveUnknownFields that is false.
func (e *encoder) encode(definition *apiextensionsv1.CustomResourceDefinition, preserveUnknownFields *bool) ([]byte, error) {
	outline := *definition
	outline.Spec.Versions = nil
	document, err := parse(outline)
	if err != nil {
		return nil, err
	}
	var versions []mapping
	for _, version := range definition.Spec.Versions {
		root := version.Schema
		version.Schema = nil
		encoded, err := parse(version)
		if err != nil {
			return nil, err
		}
		if root != nil && root.OpenAPIV3Schema != nil {
			encoded["schema"] = mapping{"openAPIV3Schema": node{e, root.OpenAPIV3Schema}}
		}
		versions = append(versions, encoded)
	}
	delete(document, "status")
	spec := document["spec"].(mapping)
	spec["versions"] = versions
	if preserveUnknownFields != nil {
		spec["preserveUnknownFields"] = *preserveUnknownFields
	}
	text, err := yaml.Marshal(document)
	return append([]byte("---\n"), text...), err
}

func parse[T any](value T) (parsed mapping, err error) {
	text, err := json.Marshal(value)
	if err == nil {
		err = yaml.Unmarshal(text, &parsed)
	}
	return parsed, err
}

// node is a schema that is yet to be encoded.
type node struct {
	*encoder
	schema *rule.Schema
}

func (n node) MarshalYAML() (any, error) {
	own, children := *n.schema, mapping{}
	if len(own.Properties) > 0 {
		properties := make(map[string]node, len(own.Properties))
		for name, property := range own.Properties {
			properties[name] = node{n.encoder, &property}
		}
		children["properties"], own.Properties = properties, nil
	}
	if own.Items != nil && own.Items.Schema != nil {
		children["items"], own.Items = node{n.encoder, own.Items.Schema}, nil
	}
	if own.AdditionalProperties != nil && own.AdditionalProperties.Schema != nil {
		children["additionalProperties"], own.AdditionalProperties = node{n.encoder, own.AdditionalProperties.Schema}, nil
	}
	text, err := json.Marshal(&own)
	if err != nil {
		return nil, err
	}
	keywords, known := n.parsed.Load(string(text))
	if !known {
		if err := yaml.Unmarshal(text, &keywords); err != nil {
			return nil, err
		}
		n.parsed.Store(string(text), keywords)
	}
	maps.Copy(children, keywords.(mapping))
	return children, nil
}
