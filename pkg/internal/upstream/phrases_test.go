package upstream_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	yamlv3 "go.yaml.in/yaml/v3"
	"golang.org/x/tools/go/packages"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/loader"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
)

func TestCompileErrors(t *testing.T) {
	n := schema.NewCRD(testkit.CRD(t, "a", "x: {type: object, properties: {a: {type: integer}}}")).Versions[0].Root.Field("x")
	type issue struct {
		message      string
		line, column int
		field, name  string
	}
	for text, want := range map[string]issue{
		"true &&\n self.b": {"undefined field 'b'", 2, 6, "b", ""},
		"slef":             {"undeclared reference to 'slef'", 1, 1, "", "slef"},
		"self > 1":         {"found no matching overload for '_>_' applied to '(self, int)'", 1, 6, "", ""},
		"1 +":              {"Syntax error: mismatched input '<EOF>'", 1, 4, "", ""},
	} {
		var got issue
		result := new(compile.Compiler).Compile(compile.Target{Node: n, Release: kube.Newest}, apiextensionsv1.ValidationRule{Rule: text})
		got.message, got.line, got.column = upstream.FirstCELIssue(result.Error)
		if got.field, got.name = upstream.UndefinedField(got.message), upstream.UndeclaredName(got.message); got != want {
			t.Errorf("%q: got %+v from %s", text, got, result.Error)
		}
	}
}

func TestRefusalsOfACRD(t *testing.T) {
	const item = `items: {type: object, properties: {k: {type: string}}}`
	for i, row := range []struct {
		field string
		is    func(string) bool
	}{
		{`{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], ` + item + `}`, upstream.IsOptionalListKey},
		{`{type: array, x-kubernetes-list-type: set, ` + item + `}`, upstream.IsGranularSetItem},
	} {
		if err := testkit.Install(t.Context(), testkit.CRD(t, "a", "x: "+row.field)); err == nil || !row.is(err.Error()) || row.is("other") {
			t.Errorf("row %d: %v", i, err)
		}
	}
}

func TestRefusalsOfAnObject(t *testing.T) {
	r, err := admission.New(testkit.CRD(t, "a", `
		any: {type: integer, anyOf: [{minimum: 5}]}, not: {type: integer, not: {}}, small: {type: integer, format: int32},
		short: {type: string, maxLength: 1}, text: {type: string, x-kubernetes-validations: [{rule: "int(self) > 0"}]},
		long: {type: array, items: {type: integer}, x-kubernetes-validations: [{rule: "self.all(a, self.all(b, a == b))"}]}`), "v1")
	testkit.Must(t, err)
	names := func(field string) func(string) bool {
		return func(message string) bool { return upstream.FieldInMessage(message) == field }
	}
	for content, is := range map[string]func(string) bool{
		"any: 1": names("any"), "not: 1": names("not"), "small: 3000000000": names("small"),
		"short: ab": upstream.IsRulesSkipped, "text: a": upstream.IsEvaluationError,
		"long: [" + strings.Repeat("1, ", 500) + "]": upstream.IsEvaluationError,
		"long: [" + strings.Repeat("2, ", 500) + "]": upstream.IsCostAbort,
		"small: 1.5": func(message string) bool {
			return upstream.IsNumberFormat(strings.TrimPrefix(message, `Invalid value: "": `))
		},
	} {
		_, err := r.Create(t.Context(), &admission.Object{Object: testkit.Object(t, "{apiVersion: a.example.com/v1, kind: Thing, metadata: {name: a}, "+content+"}")})
		refusal, isRefusal := errors.AsType[*apierrors.StatusError](err)
		if !isRefusal || is("other") || !slices.ContainsFunc(refusal.ErrStatus.Details.Causes, func(c metav1.StatusCause) bool { return is(c.Message) }) {
			t.Errorf("%.40s: %v", content, err)
		}
	}
}

func TestErrorsOfControllerTools(t *testing.T) {
	module := testkit.Module(t, map[string]string{
		"generic/types.go":  "package v1\ntype Box[T any] struct{}\ntype T struct {\nA Box[int32] `json:\"a\"`\n}",
		"tag/types.go":      "package v1\ntype T struct {\nA string\n}",
		"any/types.go":      "package v1\ntype T struct {\nA any `json:\"a\"`\n}",
		"func/types.go":     "package v1\ntype T struct {\nA func() `json:\"a\"`\n}",
		"complex/types.go":  "package v1\ntype T struct {\nA complex64 `json:\"a\"`\n}",
		"conflict/types.go": "package v1\ntype B []byte\ntype T struct {\nA B `json:\"a\"`\n}",
	})
	for folder, is := range map[string]func(string) bool{
		"generic": upstream.IsGenericType, "tag": upstream.IsUntaggedField, "any": upstream.IsInterfaceType,
		"func": upstream.IsUnsupportedType, "complex": upstream.IsUnsupportedType, "conflict": upstream.IsTypeConflict,
	} {
		roots, err := loader.LoadRootsWithConfig(&packages.Config{Dir: module, BuildFlags: []string{"-compiled=false"}}, "example.com/api/"+folder)
		testkit.Must(t, err)
		parser := &crd.Parser{Collector: &toolmarkers.Collector{Registry: &toolmarkers.Registry{}}, Checker: &loader.TypeChecker{}}
		parser.NeedPackage(roots[0])
		parser.NeedFlattenedSchemaFor(crd.TypeIdent{Package: roots[0], Name: "T"})
		if !slices.ContainsFunc(roots[0].Errors, func(e packages.Error) bool { return is(e.Msg) }) {
			t.Errorf("%s: %v", folder, roots[0].Errors)
		}
	}
}

func TestYAMLErrors(t *testing.T) {
	var node yamlv3.Node
	if line, message := upstream.YAMLError(yamlv3.Unmarshal([]byte("a: 1\nb: c: d\n"), &node).Error()); line != 2 || !strings.HasPrefix(message, "mapping values") {
		t.Errorf("line %d: %s", line, message)
	}
	var value json.RawMessage
	if _, message := upstream.YAMLError(utilyaml.NewYAMLOrJSONDecoder(strings.NewReader("a: !!int b\n"), 9).Decode(&value).Error()); !strings.HasPrefix(message, "cannot decode") {
		t.Error(message)
	}
	if err := yamlv3.Unmarshal([]byte(strings.Repeat("[", 20_000)), &node); !upstream.IsTooDeep(err.Error()) {
		t.Error(err)
	}
	if _, message := upstream.YAMLError(yamlv3.Unmarshal([]byte("a: *b"), &node).Error()); !upstream.IsUnknownAnchor(message) {
		t.Error(message)
	}
}
