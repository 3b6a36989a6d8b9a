package source_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func TestATypeWithNoSchemaIsReportedAtItsFieldWithACure(t *testing.T) {
	const schemaless = "// +kubebuilder:validation:Schemaless\n"
	const keepsUnknown = schemaless + "// +kubebuilder:pruning:PreserveUnknownFields\n"
	var cured []testkit.Case
	for name, row := range map[string]struct{ goType, fix, markers, newType string }{
		"raw":       {"json.RawMessage", "Schemaless and .*PreserveUnknownFields", keepsUnknown, "json.RawMessage"},
		"raws":      {"[]json.RawMessage", "apiextensionsv1.JSON", "", "[]apiextensionsv1.JSON"},
		"interface": {"any", "apiextensionsv1.JSON", "", "apiextensionsv1.JSON"},
		"time":      {"time.Time", "metav1.Time", "", "metav1.Time"},
		"address":   {"net.IP", `\+cel:format=ip`, "// +kubebuilder:validation:MaxLength=45\n// +cel:format=ip\n", "string"},
		"hardware":  {"net.HardwareAddr", "Schemaless and .*Type=string", schemaless + "// +kubebuilder:validation:Type=string\n", "net.HardwareAddr"},
	} {
		c := testkit.NewCase(name, "", "Value "+row.goType+` 'json:"value"'`)
		problems := testkit.Generate(t, testkit.Module(t, map[string]string{c.File(): c.Source})).Problems
		if len(problems) != 1 || problems[0].Line == 0 || !strings.HasPrefix(strings.Split(c.Source, "\n")[problems[0].Line-1], "Value ") ||
			!regexp.MustCompile(row.fix).MatchString(problems[0].Fix) {
			t.Errorf("%s: got %+v", name, problems)
		}
		cured = append(cured, testkit.NewCase(name, "", row.markers+"Value "+row.newType+` 'json:"value"'`))
	}
	for name, g := range testkit.GenerateCases(t, cured) {
		if g.MustHaveLoaded(t); len(g.Diagnostics) > 0 {
			t.Errorf("%s, after the cure: %v", name, g.Diagnostics)
		}
	}
}
