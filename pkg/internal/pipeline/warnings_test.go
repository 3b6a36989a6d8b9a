package pipeline_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// What crdcel generates without a word must also pass its lint of YAML, which knows nothing of the markers.
func TestGeneratedRulesPassLint(t *testing.T) {
	sources := map[string]string{}
	for _, c := range testkit.Cases(t) {
		if len(c.With("error"))+len(c.With("warning"))+len(c.With("option")) == 0 && !slices.ContainsFunc(c.With("package"), func(line string) bool { return strings.Contains(line, "minKubeVersion") }) {
			sources[c.File()] = c.Source
		}
	}
	outcome := testkit.Generate(t, testkit.Module(t, sources), "*")
	if len(outcome.Files) != len(sources) {
		t.Fatalf("%d CRDs from %d cases", len(outcome.Files), len(sources))
	}
	processor := &pipeline.Processor{AsWritten: true}
	for _, file := range outcome.Files {
		crds, problems := manifest.ParseCRDs(file.Path, file.Content)
		for _, d := range append(problems, processor.CRD(t.Context(), crds[0]).Problems...) {
			t.Error(d)
		}
	}
}
