package testkit

import (
	"bytes"
	"encoding/json"
	"maps"
	"testing"

	validator "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/publish/jsonschema"
)

// JSONSchemaOf returns what validates the object of a trial by the JSON Schema of a CRD's first version, in a library that is
// not crdcel's.
func JSONSchemaOf(t testing.TB, crd pipeline.Result) func(object map[string]any) error {
	t.Helper()
	decoded := func(encoded []byte, err error) any {
		Must(t, err)
		value, err := validator.UnmarshalJSON(bytes.NewReader(encoded))
		Must(t, err)
		return value
	}
	spec, compiler := crd.Definition.Spec, validator.NewCompiler()
	Must(t, compiler.AddResource("schema.json", decoded(json.Marshal(jsonschema.Of(spec, crd.Versions[0])))))
	compiled, err := compiler.Compile("schema.json")
	Must(t, err)
	return func(object map[string]any) error {
		whole := map[string]any{"apiVersion": spec.Group + "/" + crd.Versions[0].Name, "kind": spec.Names.Kind}
		maps.Copy(whole, object)
		return compiled.Validate(decoded(json.Marshal(whole)))
	}
}
