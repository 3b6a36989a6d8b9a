package run_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
	"github.com/crdcel/crdcel/pkg/rule"
)

func TestControllerGenVersionIsThatOfGoMod(t *testing.T) {
	module, err := testkit.ModuleFiles()
	testkit.Must(t, err)
	if version := run.ControllerGenVersion(); !strings.Contains(module["go.mod"], "sigs.k8s.io/controller-tools "+version+"\n") {
		t.Errorf("go.mod does not require controller-tools %s", version)
	}
}

// controller-gen applies these markers in map order, and flips the rules in about one run of ten.
func TestRulesKeepSourceOrder(t *testing.T) {
	const copies = 100
	sources := map[string]string{}
	for i := range copies {
		sources[fmt.Sprintf("p%d/v1/types.go", i)] = testkit.Source(fmt.Sprintf("p%d.example.com", i), "", "", `
type Status struct{}
type Spec struct {
	// +k8s:immutable
	// +kubebuilder:validation:XValidation:rule="self != 'x'"
	Name string `+"`json:\"name\"`\n}")
	}
	outcome := testkit.Generate(t, testkit.Module(t, sources))
	if len(outcome.Files) != copies || outcome.Problems.HasErrors() {
		t.Fatalf("%d files, problems: %v", len(outcome.Files), outcome.Problems)
	}
	for _, file := range outcome.Files {
		_, afterFirst, _ := strings.Cut(string(file.Content), "self == oldSelf")
		if !strings.Contains(afterFirst, "self != 'x'") {
			t.Errorf("%s has its rules in another order", file.Path)
		}
	}
}

func TestPanicsAreBlamedOnTheirSource(t *testing.T) {
	markers.Register(markers.Marker{Name: "panics", Build: func(markers.Site) ([]rule.Constraint, error) { panic("boom") }})
	for declarations, want := range map[string]string{
		"type Spec struct {\n// +cel:panics\nA int32 `json:\"a\"`\n}":             "internal error in crdcel, please report it: boom",
		"type Spec struct {\nA interface{} `json:\"a\"`\nB error `json:\"b\"`\n}": "controller-tools cannot handle",
	} {
		module := testkit.Module(t, map[string]string{"v1/types.go": testkit.Source("example.com", "", "", declarations+"\ntype Status struct{}")})
		// schemapatch runs the pipeline on the goroutine that controller-tools is on.
		manifest, err := yaml.Marshal(testkit.CRD(t, "a", ""))
		testkit.Must(t, err)
		testkit.Must(t, testkit.WriteFiles(module, map[string]string{"crds/a.yaml": strings.ReplaceAll(string(manifest), "a.example.com", "example.com")}))
		for _, generator := range []string{"crd", "schemapatch:manifests=" + filepath.Join(module, "crds")} {
			problems := testkit.GenerateWith(t, module, run.Request{Args: []string{generator}}).Problems
			if !strings.Contains(fmt.Sprint(problems), want) {
				t.Errorf("%s: got %.300v, want %q", generator, problems, want)
			}
		}
	}
}
