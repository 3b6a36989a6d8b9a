package run_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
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
