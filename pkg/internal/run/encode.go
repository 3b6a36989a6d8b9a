package run

import (
	"bytes"
	"encoding/json"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// encode returns the YAML document that controller-gen writes for a CRD.
func encode(definition *apiextensionsv1.CustomResourceDefinition, preserveUnknownFields *bool) ([]byte, error) {
	text, err := json.Marshal(definition)
	if err != nil {
		return nil, err
	}
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&object); err != nil {
		return nil, err
	}
	delete(object, "status")
	if spec, ok := object["spec"].(map[string]any); ok && preserveUnknownFields != nil {
		spec["preserveUnknownFields"] = *preserveUnknownFields
	}
	document, err := yaml.Marshal(object)
	return append([]byte("---\n"), document...), err
}
