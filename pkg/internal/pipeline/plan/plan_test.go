package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

const types = `
type Item struct {
	Key string 'json:"key"'
	N *int32 'json:"n,omitempty"'
}
type Raws struct {
	Raws []runtime.RawExtension 'json:"raws,omitempty"'
}
type Raw struct {
	Raw runtime.RawExtension 'json:"raw,omitempty"'
}
`

// TestEncodings gives, for a marker on a field X of some shape: where it is emitted, as what, and how it ratchets.
func TestEncodings(t *testing.T) {
	const bounded, keyed = "+kubebuilder:validation:MaxItems=8;;", "+listType=map;;+listMapKey=key;;"
	const stockRule = `+kubebuilder:validation:XValidation:rule="1 < 2"`
	rows := []struct{ in, floor, markers, goType, want string }{
		{"Spec", "1.30", "+cel:range:min=1", "*int32", "spec.x keywords value"},
		{"Status", "1.30", "+cel:range:min=1", "*int32", "status.x 1-rule guarded"},
		{"Status", "1.33", "+cel:range:min=1", "*int32", "status.x keywords value"},
		{"Spec", "1.30", "+cel:notIn=1", "*int32", "spec.x 1-rule guarded"},
		{"Spec", "1.33", "+cel:notIn=1", "*int32", "spec.x 1-rule value"},
		{"Spec", "1.30", "+cel:notIn=1,ratchet=false", "*int32", "spec.x 1-rule value, blocks status"},
		{"Spec", "1.33", "+cel:range:min=1", "*resource.Quantity", "spec.x 2-rule guarded"},
		{"Spec", "1.30", "+cel:range:min=1", "resource.Quantity", "the object 2-rule guarded"},
		{"Spec", "1.30", "+cel:notIn=1,when=note", "*int32", "spec 2-rule guarded"},
		{"Spec", "1.30", "+cel:required:path=n", "*Item", "spec.x 2-rule guarded"},
		{"Spec", "1.30", "+cel:required:path=n,ratchet=false", "*Item", "spec.x keywords object"},
		{"Spec", "1.30", "+cel:size:max=1", "map[string]string", "spec.x 2-rule guarded"},
		{"Spec", "1.30", "+cel:size:max=1", "map[string]runtime.RawExtension", "spec.x 2-rule guarded"},
		{"Spec", "1.30", "+cel:size:max=1,ratchet=false", "map[string]runtime.RawExtension", "spec.x keywords never"},
		{"Spec", "1.30", bounded + "+cel:notIn=1,path=n", "[]Item", "spec.x[*].n 1-rule list, blocks status"},
		{"Spec", "1.30", bounded + keyed + "+cel:notIn=1,path=n", "[]Item", "spec.x[*].n 1-rule guarded"},
		{"Spec", "1.30", bounded + "+cel:ratchetItems;;+cel:notIn=1,path=n", "[]Item", "spec.x 2-rule per-item"},
		{"Spec", "1.30", "+cel:items:format=dns1123Label", "[]string", "spec.x[*] keywords list"},
		{"Spec", "1.30", "+cel:immutable", "*int32", "the object 1-rule transition"},
		{"Spec", "1.30", bounded + keyed + "+cel:immutable:path=n", "[]Item", "spec.x[*] 1-rule transition"},
		{"Spec", "1.33", stockRule, "*Raws", "spec.x 1-rule object"},
		{"Spec", "1.33", stockRule, "*Raw", "spec.x 1-rule never"},
	}
	cases := make([]testkit.Case, len(rows))
	for i, row := range rows {
		field := "// " + strings.ReplaceAll(row.markers, ";;", "\n// ") + "\nX " + row.goType + ` 'json:"x,omitempty"'` + "\n"
		declarations := "type Spec struct {\n" + field + "}\n"
		if row.in == "Status" {
			declarations = "type Spec struct {\n}\ntype Status struct {\n" + field + "}\n"
		}
		cases[i] = testkit.NewCase(fmt.Sprint("row", i), "// +cel:minKubeVersion="+row.floor, types+declarations)
	}
	generated := testkit.GenerateCases(t, cases)
	for i, row := range rows {
		g := generated[cases[i].Name]
		g.MustHaveLoaded(t)
		if entries := g.Versions[0].Entries; len(entries) != 1 || len(g.Diagnostics) > 0 || summary(entries[0]) != row.want {
			t.Errorf("%+v: %d entries, the first %q; %v", row, len(entries), summary(entries[0]), g.Diagnostics)
		}
	}
}

func summary(e plan.Entry) string {
	text := fmt.Sprintf("%s %d-rule %s", e.Host, len(e.Rules), e.Ratchet)
	if e.Keywords != nil {
		text = fmt.Sprintf("%s keywords %s", e.Host, e.Ratchet)
	}
	if e.BlocksStatusWrites {
		text += ", blocks status"
	}
	return text
}

// A rule can be just shallow enough for the parser, so that any guard around it is too deep.
func TestAGuardThatDoesNotCompileIsNotBlamedOnCost(t *testing.T) {
	var cases []testkit.Case
	for depth := 240; depth < 252; depth++ {
		text := strings.Repeat("dyn(", depth) + "self > 0" + strings.Repeat(")", depth) + " ? true : false"
		cases = append(cases, testkit.NewCase(fmt.Sprint("depth", depth), "", "// +cel:rule=\""+text+"\"\n"+`X *int32 'json:"x,omitempty"'`))
	}
	warned := false
	for _, g := range testkit.GenerateCases(t, cases) {
		for _, d := range g.Diagnostics {
			if warned = warned || d.Code == diag.CodeWeakRatchet; !strings.Contains(d.Message, "does not compile") {
				t.Errorf("%s: %s", g.Name, d.Message)
			}
		}
	}
	if !warned {
		t.Error("no depth leaves room for the rule but not for its guard")
	}
}
