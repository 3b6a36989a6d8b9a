package pipeline_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// By default, a server also puts a write to the policies of the other versions.
func TestAWriteIsJudgedByItsOwnVersion(t *testing.T) {
	source := func(version, kind, bound string) string {
		text := testkit.Source("versions.example.com", "", kind, fmt.Sprintf(
			"type Spec struct {\n// +cel:range:max=%s,warn=true\nSize int32 `json:\"size,omitempty\"`\n}\ntype Status struct{}", bound))
		return strings.Replace(text, "package v1", "package "+version, 1)
	}
	outcome := testkit.Generate(t, testkit.Module(t, map[string]string{
		"v1/types.go": source("v1", "", "99"),
		"v2/types.go": source("v2", "// +kubebuilder:storageversion\n// +cel:required:path=metadata.labels,key=team", "9"),
	}))
	if outcome.Problems.HasErrors() {
		t.Fatal(outcome.Problems)
	}
	crd := outcome.CRDs[0]
	ofSize := func(size int) testkit.Trial {
		return testkit.Trial{New: map[string]any{"spec": map[string]any{"size": size}}}
	}
	server := testkit.WithPolicies(t, servers.Start(t), crd.Policies())
	verdicts, err := server.Judge(t.Context(), crd.Definition, []testkit.Trial{ofSize(10), ofSize(100)})
	testkit.Must(t, err)
	if got, want := fmt.Sprint(verdicts), "[accepted accepted with the warnings [spec.size: must be at most 99]]"; got != want {
		t.Errorf("through v1, got %s, want %s", got, want)
	}
}
