package model

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"math/rand/v2"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// randomModule writes some of the random APIs into a module, and returns its folder and their designs by group.
func randomModule(t *testing.T, server testkit.Server, most int) (module string, designs map[string]design) {
	sources, indexes := map[string]string{}, chosenAPIs(t)
	designs = map[string]design{}
	for _, i := range indexes[:min(len(indexes), testkit.Rounds(most))] {
		group := fmt.Sprintf("api%d.example.com", i)
		designs[group] = random{rand.New(rand.NewPCG(*seed, uint64(i)))}.design(int(server.Kube()))
		sources[fmt.Sprintf("api%d/v1/types.go", i)], _ = designs[group].source("").file(group)
	}
	return testkit.Module(t, sources), designs
}

// removeAPIs deletes those APIs of a module that have an error, and reports whether there were any.
func removeAPIs(t *testing.T, module string, problems report.List) bool {
	for _, d := range problems {
		if !strings.HasPrefix(d.File, module+string(filepath.Separator)) {
			t.Fatalf("a problem of no single API: %s", d)
		}
		if d.Severity == diag.Error {
			t.Log(d)
			testkit.Must(t, os.RemoveAll(filepath.Dir(d.File)))
		}
	}
	return problems.HasErrors()
}

// isTooNew reports whether a CRD has a rule that the server's release refuses.
func isTooNew(crd pipeline.Result, server testkit.Server) bool {
	return slices.ContainsFunc(crd.Versions[0].Entries, func(e plan.Entry) bool { return e.Release > server.Kube() })
}
