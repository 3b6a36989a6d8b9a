package run

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// encode returns the YAML document that controller-gen writes for a CRD. It has no status, and may spell out a
// preserveUnknownFields that is false.
func encode(definition *apiextensionsv1.CustomResourceDefinition, preserveUnknownFields *bool) ([]byte, error) {
	type spec struct {
		apiextensionsv1.CustomResourceDefinitionSpec
		PreserveUnknownFields *bool `json:"preserveUnknownFields,omitempty"`
	}
	document, err := yaml.Marshal(struct {
		metav1.TypeMeta
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     spec              `json:"spec"`
	}{definition.TypeMeta, definition.ObjectMeta, spec{definition.Spec, preserveUnknownFields}})
	return append([]byte("---\n"), document...), err
}
