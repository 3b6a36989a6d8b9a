package run_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

const (
	ownTypes = "type Status struct{}\ntype Spec struct {\n// +cel:range:min=1\nA *int32 `json:\"a,omitempty\"`\nB shared.B `json:\"b\"`\n}"
	// The marker has a continuation line, and so is folded in each run.
	sharedTypes = "package shared\n\n// +cel:rule=\"self != 'x' && \\\n// self != 'y'\"\ntype B string\n"
)

// project is a module whose API imports a package that is not in paths=.
type project struct {
	request     run.Request
	own, shared string
	source      string
}

func newProject(t *testing.T) project {
	source := strings.Replace(testkit.Source("example.com", "", "", ownTypes), "import (", "import (\n\t\"example.com/api/shared\"", 1)
	module := testkit.Module(t, map[string]string{"v1/types.go": source, "shared/types.go": sharedTypes})
	return project{
		request: run.Request{Args: []string{"crd", "object", "paths=" + filepath.Join(module, "v1"), "output:dir=out"}},
		own:     filepath.Join(module, "v1", "types.go"), shared: filepath.Join(module, "shared", "types.go"), source: source,
	}
}

func shown(o run.Outcome) string {
	text := fmt.Sprint(o.Problems)
	for _, file := range o.Files {
		text += string(file.Content)
	}
	return text
}

func TestOverlaysGiveWhatSavedFilesWould(t *testing.T) {
	p := newProject(t)
	edit := func(pairs ...string) []byte { return []byte(strings.NewReplacer(pairs...).Replace(p.source)) }
	workspace := run.NewWorkspace(p.request)
	for _, step := range []struct {
		name    string
		overlay run.Overlay
		want    string
	}{
		{"no edit", nil, "self != 'y'"},
		{"a marker", run.Overlay{p.own: edit("min=1", "min=7")}, "minimum: 7"},
		{"a wrong marker", run.Overlay{p.own: edit("min=1", "mni=1")}, "did you mean min"},
		{"a type", run.Overlay{p.own: edit("A *int32", "A *int64")}, "format: int64"},
		{"a type with no schema", run.Overlay{p.own: edit("A *int32", "A chan int")}, "JSON cannot hold"},
		{"an imported package", run.Overlay{p.shared: []byte(strings.Replace(sharedTypes, "'y'", "'z'", 1))}, "self != 'z'"},
		{"a mistake there", run.Overlay{p.shared: []byte(strings.Replace(sharedTypes, "self != 'y'", "slef", 1))}, "did you mean self"},
		{"a new import", run.Overlay{p.own: edit("A *int32", "A resource.Quantity", "import (", "import (\n\t\"k8s.io/apimachinery/pkg/api/resource\"")}, "isQuantity"},
		{"the edits undone", nil, "self != 'y'"},
	} {
		// The second run finds the packages as the first has left them.
		first, got := workspace.Generate(t.Context(), step.overlay), workspace.Generate(t.Context(), step.overlay)
		for path, content := range step.overlay {
			testkit.Must(t, os.WriteFile(path, content, 0o666))
		}
		saved := run.NewWorkspace(p.request).Generate(t.Context(), nil)
		testkit.Must(t, testkit.WriteFiles("", map[string]string{p.own: p.source, p.shared: sharedTypes}))
		if !strings.Contains(shown(got), step.want) || shown(first) != shown(saved) || shown(got) != shown(saved) ||
			!reflect.DeepEqual(got.Problems, saved.Problems) {
			t.Errorf("%s: want %q; with an overlay:\n%s\nsaved:\n%s", step.name, step.want, shown(got), shown(saved))
		}
	}
}

func TestAnOverlayThatDoesNotParseHasItsLine(t *testing.T) {
	p := newProject(t)
	problems := run.NewWorkspace(p.request).Generate(t.Context(), run.Overlay{p.shared: []byte(sharedTypes + "type {")}).Problems
	if len(problems) == 0 || !strings.Contains(fmt.Sprint(problems), p.shared+":6:") {
		t.Errorf("got %v", problems)
	}
}

func TestPackagesAreListedOnce(t *testing.T) {
	p := newProject(t)
	workspace := run.NewWorkspace(p.request)
	first := workspace.Generate(t.Context(), nil)
	t.Setenv("PATH", "")
	if again := workspace.Generate(t.Context(), nil); len(again.Files) == 0 || shown(again) != shown(first) {
		t.Errorf("without the go command: %v", again.Problems)
	}
}

func TestACancelledRunSpoilsNoOther(t *testing.T) {
	p := newProject(t)
	workspace, want := run.NewWorkspace(p.request), shown(run.NewWorkspace(p.request).Generate(t.Context(), nil))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, when := range []string{"before the packages are listed", "after that"} {
		if outcome := workspace.Generate(cancelled, nil); !outcome.Problems.HasErrors() {
			t.Errorf("cancelled %s, the run has no error", when)
		}
		if got := shown(workspace.Generate(t.Context(), nil)); got != want {
			t.Errorf("cancelled %s, the next run gives:\n%s", when, got)
		}
	}
}
