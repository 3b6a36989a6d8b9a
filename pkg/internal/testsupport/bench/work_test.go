//go:build unix

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"encoding/json"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// numbered repeats a text, with # counting from 0 and @ from 1.
func numbered(count int, text string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(i+1)).Replace(text))
	}
	return all.String()
}

func nestedLists(depth int, markers, leaf string) string {
	return "type Spec struct {\n" + markers + "Top []L0 'json:\"top,omitempty\"'\n}\n" +
		numbered(depth, "type L# struct {\nNext []L@ 'json:\"next,omitempty\"'\nSize *resource.Quantity 'json:\"size,omitempty\"'\n}\n") +
		fmt.Sprintf("type L%d struct {\n%sName string 'json:\"name,omitempty\"'\n}\n", depth, leaf)
}

var celMarker = regexp.MustCompile(`// \+cel:.*\n`)

// modules returns a module with some declarations, and one with the same but no +cel: marker.
func modules(b *testing.B, declarations string) (marked, plain string) {
	source := testkit.NewCase("a", "", declarations).Source
	return testkit.Module(b, map[string]string{"v1/types.go": source}),
		testkit.Module(b, map[string]string{"v1/types.go": celMarker.ReplaceAllString(source, "")})
}

// BenchmarkOverBudget measures APIs whose rules do not fit as they are, so that crdcel weakens them or searches for bounds.
func BenchmarkOverBudget(b *testing.B) {
	const perItem = "// +cel:ratchetItems\n// +kubebuilder:validation:MaxItems=8\n"
	for _, api := range [][2]string{
		{"ratchetItems over pod templates", perItem + "// +cel:required:within=LabelSelectorRequirement,path=values,when=operator,is=In;NotIn\n" +
			`Pods []corev1.PodTemplateSpec 'json:"pods,omitempty"'`},
		{"ratchetItems over 6 nested lists", nestedLists(6, perItem, "// +cel:notIn=x\n")},
		{"immutable over 9 nested lists", nestedLists(9, "// +cel:immutable\n", "")},
		{"100 Quantity ranges", numbered(100, "// +cel:range:min=1,max=@Gi\nQ# *resource.Quantity 'json:\"q#,omitempty\"'\n")},
		{"1,000 URLs", numbered(1000, "// +cel:format=url\nU# string 'json:\"u#,omitempty\"'\n")},
	} {
		marked, plain := modules(b, api[1])
		lint := crdcel(marked, "lint", "paths=./...")
		lint.mayReport = "[cel-cost]"
		u := medians(b, 3, lint, crdcel(plain, "lint", "paths=./..."))
		b.Logf("%-34s %.2f s of CPU against %.2f s (%.1fx)", api[0], u[0].cpuSeconds, u[1].cpuSeconds, u[0].cpuSeconds/u[1].cpuSeconds)
		atMost(b, "the CPU time of "+api[0]+" over that without markers", u[0].cpuSeconds/u[1].cpuSeconds, 10)
	}
}

// BenchmarkWideStruct measures a union of 20 members and one of 200. diff compares each with its types without markers.
func BenchmarkWideStruct(b *testing.B) {
	var lints, diffs []command
	for _, count := range []int{20, 200} {
		marked, plain := modules(b, "// +cel:discriminator\n// +kubebuilder:validation:Enum=None"+numbered(count, ";M#")+"\nType string 'json:\"type\"'\n"+
			numbered(count, "// +cel:member=M#\nM# *string 'json:\"m#,omitempty\"'\n"))
		for _, module := range []string{marked, plain} {
			crdcel(module, "crd", "paths=./...", "output:dir=crds").run(b)
		}
		lints, diffs = append(lints, crdcel(marked, "lint", "crds")), append(diffs, crdcel(marked, "diff", filepath.Join(plain, "crds"), "crds"))
	}
	for _, pair := range [][]command{lints, diffs} {
		name, u := pair[0].args[1], medians(b, 5, pair...)
		b.Logf("%s: %.2f s of CPU for 20 members, %.2f s for 200 (%.1fx)", name, u[0].cpuSeconds, u[1].cpuSeconds, u[1].cpuSeconds/u[0].cpuSeconds)
		atMost(b, "the growth of the CPU time of "+name, u[1].cpuSeconds/u[0].cpuSeconds, 12)
	}
}

// crdFile writes a CRD whose spec has some keywords, and returns its path.
func crdFile(b *testing.B, spec string) string {
	return jsonFile(b, testkit.CRD(b, "a", "spec: {type: object, "+spec+"}"))
}

func jsonFile(b *testing.B, content any) string {
	encoded, err := json.Marshal(content)
	testkit.Must(b, err)
	path := filepath.Join(b.TempDir(), "a.json")
	testkit.Must(b, os.WriteFile(path, encoded, 0o600))
	return path
}

// BenchmarkManyFindings measures diff on 15 and 150 changed rules of one struct, and validate on one object with 2,000 and
// 20,000 errors.
func BenchmarkManyFindings(b *testing.B) {
	var diffs, validations []command
	for _, count := range []int{15, 150} {
		below := func(limit string) string {
			return crdFile(b, "properties: {"+numbered(count, "f#: {type: integer}, ")+"}, "+
				"x-kubernetes-validations: ["+numbered(count, `{rule: "!has(self.f#) || self.f# < `+limit+`"}, `)+"]")
		}
		diff := crdcel(b.TempDir(), "diff", below("9"), below("8"))
		diff.mayReport = "[changed-rule]"
		diffs = append(diffs, diff)
	}
	for _, count := range []int{2000, 20000} {
		thing := testkit.Object(b, "{apiVersion: a.example.com/v1, kind: Thing, metadata: {name: a}, spec: {"+numbered(count, "k#: 2, ")+"}}")
		validate := crdcel(b.TempDir(), "validate", "--crds", crdFile(b, "additionalProperties: {type: integer, maximum: 1}"), jsonFile(b, thing))
		validate.mayReport = "[invalid-object]"
		validations = append(validations, validate)
	}
	for _, pair := range [][]command{diffs, validations} {
		name, u := pair[0].args[1], medians(b, 5, pair...)
		b.Logf("%s: %.2f s of CPU, and %.2f s for ten times the findings (%.1fx)", name, u[0].cpuSeconds, u[1].cpuSeconds, u[1].cpuSeconds/u[0].cpuSeconds)
		atMost(b, "the growth of the CPU time of "+name, u[1].cpuSeconds/u[0].cpuSeconds, 12)
	}
}
