package run

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/crdcel/crdcel/pkg/rule"
)

// inOneCall is what encode must equal.
func inOneCall(definition *apiextensionsv1.CustomResourceDefinition) ([]byte, error) {
	document, err := yaml.Marshal(map[string]any{
		"apiVersion": definition.APIVersion, "kind": definition.Kind, "metadata": definition.ObjectMeta, "spec": definition.Spec,
	})
	return append([]byte("---\n"), document...), err
}

func exampleCRDs(t testing.TB) []*apiextensionsv1.CustomResourceDefinition {
	paths, err := filepath.Glob("../../../testdata/examples/*/crds/*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	var all []*apiextensionsv1.CustomResourceDefinition
	for _, path := range paths {
		if strings.HasSuffix(path, ".policy.yaml") {
			continue
		}
		var definition apiextensionsv1.CustomResourceDefinition
		content, err := os.ReadFile(path)
		if err == nil {
			err = yaml.UnmarshalStrict(content, &definition)
		}
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, &definition)
	}
	return all
}

func checkEncoding(t *testing.T, e *encoder, definition *apiextensionsv1.CustomResourceDefinition) {
	t.Helper()
	want, wantErr := inOneCall(definition)
	if got, err := e.encode(definition, nil); (err == nil) != (wantErr == nil) || err == nil && string(got) != string(want) {
		t.Errorf("got %v\n%s\nwant %v\n%s", err, got, wantErr, want)
	}
}

func TestEncodeGivesWhatOneCallDoes(t *testing.T) {
	var e encoder
	for _, definition := range exampleCRDs(t) {
		checkEncoding(t, &e, definition)
	}
}

func FuzzEncode(f *testing.F) {
	for i, text := range []string{"", "yes", "1e3", "~", "a\u0085b", "cut \xe2\x82", "\x7f", " a\n\tb \n", "<&>\u2028", strings.Repeat("long line ", 30)} {
		f.Add(text, []float64{1e6, 0.5, math.MaxInt64, 1e21, -1e-7}[i%5])
	}
	base := exampleCRDs(f)[0]
	f.Fuzz(func(t *testing.T, text string, number float64) {
		leaf := rule.Schema{Description: text, Maximum: &number, Required: []string{text}, Default: &apiextensionsv1.JSON{Raw: []byte(`{"y":[1.0,null]}`)}}
		definition := base.DeepCopy()
		definition.Spec.Versions[0].Schema.OpenAPIV3Schema = &rule.Schema{AllOf: []rule.Schema{leaf}, Properties: map[string]rule.Schema{
			"empty": {}, "on": leaf,
			"a10": {Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &leaf}},
			"a9":  {AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Schema: &leaf}},
			"any": {AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true}},
		}}
		checkEncoding(t, &encoder{}, definition)
	})
}

// BenchmarkEncode writes each example four times, as a run does a type that four kinds embed.
func BenchmarkEncode(b *testing.B) {
	definitions := slices.Repeat(exampleCRDs(b), 4)
	b.Run("node by node", func(b *testing.B) {
		for b.Loop() {
			var e encoder
			for _, definition := range definitions {
				_, _ = e.encode(definition, nil)
			}
		}
	})
	b.Run("in one call", func(b *testing.B) {
		for b.Loop() {
			for _, definition := range definitions {
				_, _ = inOneCall(definition)
			}
		}
	})
}
