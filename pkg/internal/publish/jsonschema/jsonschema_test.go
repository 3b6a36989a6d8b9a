package jsonschema_test

import (
	"errors"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// The cases and the model show that a schema refuses nothing that the server accepts. This shows what it does refuse.
func TestWhatJSONSchemaCanSay(t *testing.T) {
	c := testkit.NewCase("a", "", `
// +kubebuilder:validation:AtMostOneOf=git;image
type Source struct {
	Git *string 'json:"git,omitempty"'
	Image *string 'json:"image,omitempty"'
}

type Spec struct {
	// +cel:discriminator
	// +cel:enum=Plain;TLS
	// +kubebuilder:default=Plain
	Mode string 'json:"mode"'
	// +cel:member=TLS
	Cert *string 'json:"cert,omitempty"'
	// +cel:notIn=22
	// +cel:range:max=99,when=mode,is=Plain
	Port *int32 'json:"port,omitempty"'
	// +kubebuilder:validation:MaxItems=4
	// +cel:unique
	// +cel:some:prefix=a
	Names []string 'json:"names,omitempty"'
	// +kubebuilder:validation:MaxProperties=2
	// +cel:keys:notPrefix=k8s
	// +cel:values:size:max=1
	Labels map[string]string 'json:"labels,omitempty"'
	// +cel:intOrString:min=1,percent=true
	Surge *intstr.IntOrString 'json:"surge,omitempty"'
	Source *Source 'json:"source,omitempty"'
	// +cel:required:key=a,when=link
	// +cel:range:above=0,key=a
	// +cel:forbidden:key=b,when=surge
	Counts map[string]int32 'json:"counts,omitempty"'
	Link *Link 'json:"link,omitempty"'
}

// +cel:maxDepth=1
type Link struct {
	Next *Link 'json:"next,omitempty"'
}`)
	validate := testkit.JSONSchemaOf(t, testkit.GenerateCases(t, []testkit.Case{c})["a"].Result)
	for text, isValid := range map[string]bool{
		"spec: {mode: TLS, cert: c, port: 443, names: [b, a], labels: {a: b}, surge: 5%, source: {git: g, image: null}}": true,
		"spec: {cert: null, source: {}}": true,
		"spec: {mode: TLS}":              false, "spec: {mode: TLS, cert: null}": false, "spec: {cert: c}": false, "spec: {mode: null, cert: c}": false,
		"spec: {mode: Other}": false, "spec: {port: 22}": false, "spec: {port: 443}": false, "spec: {port: a}": false,
		"spec: {names: [a, a]}": false, "spec: {names: [b]}": false, "spec: {names: [null]}": false,
		"spec: {labels: {k8s: a}}": false, "spec: {labels: {a: bb}}": false, "spec: {labels: {a: a, b: b, c: c}}": false,
		"spec: {surge: 0}": false, "spec: {surge: a}": false, "spec: {source: {git: g, image: i}}": false,
		"spec: {link: {}, counts: {a: 1, b: 0}}": true, "spec: {link: {}}": false, "spec: {link: {next: {}}, counts: {a: 1}}": false,
		"spec: {counts: {a: 0}}": false, "spec: {surge: 1, counts: {b: 1}}": false,
		"spec: {typo: 1}": false, "status: {typo: 1}": false, "metadata: {lables: {}}": false, "kind: Other": false,
	} {
		var object map[string]any
		testkit.Must(t, yaml.Unmarshal([]byte(text), &object))
		if err := validate(object); (err == nil) != isValid {
			t.Errorf("%s: %v", text, err)
		}
	}
}

// The server takes these, and a validator must load the schema, and accept the object too.
func TestOddCRDs(t *testing.T) {
	for root, object := range map[string]string{
		"{x-kubernetes-preserve-unknown-fields: true}": "a: 1",
		"{type: object, required: [a, a], properties: {a: {type: string, nullable: true, enum: [b, b, null], minLength: -1}}}": "a: b",
		"{type: object, properties: {a: {type: integer, multipleOf: 0}}}":                                                      "{}",
		`{type: object, properties: {a: {type: object, x-kubernetes-embedded-resource: true,
			properties: {metadata: {type: object, maxProperties: 1, properties: {labels: {type: object}}}}}}}`: "a: {apiVersion: v1, kind: A, metadata: {name: a, labels: {b: c}}}",
	} {
		definition, manifest := &apiextensionsv1.CustomResourceDefinition{}, map[string]any{}
		text := "spec: {group: example.com, names: {kind: A}, versions: [{name: v1, schema: {openAPIV3Schema: " + root + "}}]}"
		testkit.Must(t, errors.Join(yaml.Unmarshal([]byte(strings.ReplaceAll(text, "\t", "")), definition), yaml.Unmarshal([]byte(object), &manifest)))
		if err := testkit.JSONSchemaOf(t, (&pipeline.Processor{}).CRD(t.Context(), schema.NewCRD(definition)))(manifest); err != nil {
			t.Errorf("%s: %v", root, err)
		}
	}
}
