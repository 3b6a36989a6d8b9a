package lint_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func TestUnguardedReads(t *testing.T) {
	// The rules stand on one struct. The result is the read that the first is warned about.
	for rules, want := range map[string]string{
		"self.a > 0":                                                          "self.a",
		"self.needed > 0 && self.defaulted > 0":                               "",
		"!has(self.a) || self.a > 0":                                          "",
		"self.a > 0 || !has(self.a)":                                          "",
		"has(self.a) ? self.a > 0 : true":                                     "",
		"!has(self.b) || self.a > 0":                                          "self.a",
		"self.?a.orValue(0) == 0 || self.a > 1":                               "",
		"has(self.sub.c)":                                                     "self.sub",
		"!has(self.a) || self.a >= oldSelf.a":                                 "oldSelf.a",
		"self.list.all(x, x.c > 0)":                                           "x.c",
		"self.list.all(x, !has(x.c) || x.c > 0)":                              "",
		"self.list.map(x, has(x.c), x.c).size() > 0":                          "",
		"self.needed != 1 || self.a > 0":                                      "self.a",
		"self.needed != 1 || self.a > 0 ;; has(self.b)":                       "self.a",
		"self.needed != 1 || self.a > 0 ;; has(self.a) == (self.needed == 1)": "",
	} {
		var validations string
		for text := range strings.SplitSeq(rules, " ;; ") {
			validations += "{rule: " + strconv.Quote(text) + "}, "
		}
		const sub = `{type: object, properties: {c: {type: integer}}}`
		crd := testkit.CRD(t, "a", `spec: {type: object, required: [needed, list], x-kubernetes-validations: [`+validations+`], properties: {
			a: {type: integer}, b: {type: integer}, needed: {type: integer}, defaulted: {type: integer, default: 1},
			sub: `+sub+`, list: {type: array, maxItems: 4, items: `+sub+`}}}`)
		problems := new(pipeline.Processor).CRD(t.Context(), schema.NewCRD(crd)).Problems
		if want == "" && len(problems) > 0 || want != "" && (len(problems) != 1 || !strings.Contains(problems[0].Message, "optional "+want+" with")) {
			t.Errorf("%s: got %v, want a warning about %q", rules, problems, want)
		}
	}
}

func TestUnguardedReadAtOneUseOfAType(t *testing.T) {
	source := func(full, plain string) testkit.Case {
		return testkit.NewCase(full, "", `
// +kubebuilder:validation:XValidation:rule="self.n > 0"
type Count struct {
	N *int32 'json:"n,omitempty"'
}
type Spec struct {
	// +kubebuilder:validation:MinProperties=1
	Full *Count 'json:"`+full+`,omitempty"'
	Plain *Count 'json:"`+plain+`,omitempty"'
}`)
	}
	for name, g := range testkit.GenerateCases(t, []testkit.Case{source("a", "b"), source("b", "a")}) {
		if len(g.Diagnostics) != 1 || g.Diagnostics[0].Code != diag.CodeUnguardedRead {
			t.Errorf("with the safe use named %s: %v", name, g.Diagnostics)
		}
	}
}

func TestVersionBypass(t *testing.T) {
	const rule = `+cel:rule="size(self) < 3"`
	const noField, converts = "no field", "converts"
	// The first marker is that of the storage version v1, and the others of v2 and v3.
	rows := []struct {
		markers []string
		want    string
	}{
		{[]string{"+cel:items:notIn=1;2", "+cel:items:notIn=2;1"}, ""},
		{[]string{"+cel:items:notIn=1", "+cel:some:notIn=1"}, "version v2 is served without"},
		{[]string{"+cel:items:notIn=1", "", ""}, "versions v2 and v3 are served without"},
		{[]string{rule, `+kubebuilder:validation:XValidation:rule="size(self) < 3"`}, ""},
		{[]string{"+cel:items:notIn=22", `+kubebuilder:validation:items:XValidation:rule="22 != self"`}, ""},
		{[]string{"+cel:items:notIn=22", `+kubebuilder:validation:items:XValidation:rule="self != 23"`}, "version v2 is served without"},
		{[]string{"+cel:immutable", `+kubebuilder:validation:XValidation:rule="self == oldSelf"`}, ""},
		{[]string{"+cel:immutable", `+kubebuilder:validation:XValidation:rule="size(self) > 0"`}, "version v2 is served without"},
		{[]string{"+cel:immutable", noField}, "version v2 is served without"},
		{[]string{"+cel:items:notIn=22", noField}, ""},
		{[]string{noField, ""}, "the storage version v1 lacks spec.x, so what clients of v2 write"},
		{[]string{noField, converts}, ""},
		{[]string{"+cel:size:max=3", "+kubebuilder:validation:MaxItems=2"}, ""},
	}
	sources := map[string]string{}
	for i, row := range rows {
		for j, marker := range row.markers {
			version, kind := "v"+strconv.Itoa(j+1), ""
			if j == 0 {
				kind = "// +kubebuilder:storageversion"
			}
			source := testkit.Source("row"+strconv.Itoa(i)+".example.com", "", kind, "type Status struct{}\ntype Spec struct {\n// "+marker+"\nX []int32 `json:\"x,omitempty\"`\n}")
			switch marker {
			case noField:
				source = strings.Replace(source, `json:"x,omitempty"`, `json:"-"`, 1)
			case converts:
				source += "func (*Thing) Hub() {}\n"
			}
			sources["row"+strconv.Itoa(i)+"/"+version+"/types.go"] = strings.Replace(source, "package v1", "package "+version, 1)
		}
	}
	problems := testkit.Generate(t, testkit.Module(t, sources)).Problems
	for i, row := range rows {
		var got string
		for _, d := range problems {
			if strings.Contains(d.File, "/row"+strconv.Itoa(i)+"/") && d.Code != diag.CodeBypassableTransition {
				got += d.Message
			}
		}
		if !strings.HasPrefix(got, row.want) || row.want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", row.markers, got, row.want)
		}
	}
}
