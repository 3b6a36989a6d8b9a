package compile_test

import (
	"strings"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	servercel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func TestAgreesWithTheServersCompile(t *testing.T) {
	t.Parallel()
	// It has seen each rule with bounds when it gets it without.
	compiler := new(compile.Compiler).ForTrials(t.Context())
	library := environment.MustBaseEnvSet(version.MajorMinor(1, uint(kube.Libraries-1)))
	for _, s := range corpus(t) {
		whole := s.crd(1).Spec.Versions[0].Schema.OpenAPIV3Schema
		if s.self != nil {
			whole = whole.Properties["spec"].AdditionalProperties.Schema
		}
		var internal apiextensions.JSONSchemaProps
		testkit.Must(t, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(whole, &internal, nil))
		structural, err := structuralschema.NewStructural(&internal)
		testkit.Must(t, err)
		declared := model.SchemaDeclType(structural, s.self == nil || structural.XEmbeddedResource)
		results, err := servercel.Compile(structural, declared, compile.RunBudget, library, servercel.NewExpressionsEnvLoader())

		got := compiler.Compile(s.target(kube.Libraries, 1), s.rule())
		if err != nil {
			if got.Compiles() {
				t.Errorf("%s compiles, and the server says %v", s, err)
			}
			continue
		}
		want := results[0]
		if (got.Error == "") != (want.Error == nil) || (got.MessageError == "") != (want.MessageExpressionError == nil) ||
			got.OnceCost != want.MaxCost || got.MessageCost != want.MessageExpressionMaxCost {
			t.Errorf("%s: got %+v, want %+v", s, got, want)
		}
	}
}

func TestAnyCostsWhatTheWholeRuleDoes(t *testing.T) {
	var compiler compile.Compiler
	terms := []string{"self.s == oldSelf.s", "self.ls.all(x, x.matches('a+'))", "[self.t].all(x, x.contains(self.s))"}
	var rules []apiextensionsv1.ValidationRule
	for _, term := range terms {
		rules = append(rules, apiextensionsv1.ValidationRule{Rule: term})
	}
	for _, release := range kube.Oldest.Onward() {
		at := corpus(t)[0].target(release, 3)
		want := compiler.Compile(at, apiextensionsv1.ValidationRule{Rule: strings.Join(terms, " || ")})
		if got := compiler.Any(at, rules); got != want || !got.Fits() {
			t.Errorf("on %s: got %+v, want %+v", release, got, want)
		}
	}
}

func TestTrialsSeeTheirBounds(t *testing.T) {
	trials, at := new(compile.Compiler).ForTrials(t.Context()), corpus(t)[0].target(kube.Oldest, 1)
	r := apiextensionsv1.ValidationRule{Rule: "self.ls.all(x, x.matches('a+'))"}
	var last uint64
	for _, bound := range []int64{1, 2, 50} {
		at.Overlay = schema.Bounded{}.With(schema.Bounds{at.Node.Field("ls"): bound})
		got, want := trials.CompileOnward(at, r), new(compile.Compiler).CompileOnward(at, r)
		if got != want || got.Cost <= last {
			t.Errorf("with %d items: got %+v, want %+v and more than %d", bound, got, want, last)
		}
		last = got.Cost
	}
}
