package testkit

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

// CRD returns a definition of things.NAME.example.com with the status subresource, whose root has the properties given
// as YAML.
func CRD(t testing.TB, name, properties string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	crd := &apiextensionsv1.CustomResourceDefinition{}
	Must(t, yaml.UnmarshalStrict([]byte(`{
		apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.`+name+`.example.com},
		spec: {group: `+name+`.example.com, scope: Cluster, names: {kind: Thing, plural: things}, versions: [{
			name: v1, served: true, storage: true, subresources: {status: {}},
			schema: {openAPIV3Schema: {type: object, properties: {`+properties+`}}}}]}}`), crd))
	return crd
}

// Object reads an object from YAML.
func Object(t testing.TB, text string) map[string]any {
	t.Helper()
	content := map[string]any{}
	Must(t, yaml.UnmarshalStrict([]byte(text), &content))
	Must(t, Recode(content, &content))
	return content
}

// Recode copies a value through JSON, so that its numbers become those that a server would see.
func Recode(from, into any) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
