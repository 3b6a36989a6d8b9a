package testkit

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

// Generated is what crdcel made of one case.
type Generated struct {
	Case
	pipeline.Result
	// Diagnostics are those that the user would see.
	Diagnostics report.List
	YAML        string
	loadError   *diag.Diagnostic
}

// MustHaveLoaded ends the test of a case whose source crdcel could not read.
func (g Generated) MustHaveLoaded(t testing.TB) {
	t.Helper()
	if g.loadError != nil {
		t.Fatal(g.loadError)
	}
}

// GenerateCases runs crdcel on cases, and returns the outcomes by name. A case that does not load spoils a whole run, so
// then each half is run by itself.
func GenerateCases(t testing.TB, cases []Case) map[string]Generated {
	t.Helper()
	sources := map[string]string{}
	for _, c := range cases {
		sources[c.File()] = c.Source
	}
	module := Module(t, sources)
	outcome := Generate(t, module, "*")
	switch i := slices.IndexFunc(outcome.Problems, func(d diag.Diagnostic) bool { return d.Code == diag.CodeLoad || d.File == "" }); {
	case i >= 0 && len(cases) == 1:
		return map[string]Generated{cases[0].Name: {Case: cases[0], loadError: &outcome.Problems[i]}}
	case i >= 0:
		all := GenerateCases(t, cases[:len(cases)/2])
		maps.Copy(all, GenerateCases(t, cases[len(cases)/2:]))
		return all
	}
	all, unclaimed := map[string]Generated{}, slices.Clone(outcome.Problems)
	for _, c := range cases {
		g := Generated{Case: c}
		isOwn := func(d diag.Diagnostic) bool { return d.File == filepath.Join(module, c.File()) }
		g.Diagnostics = slices.DeleteFunc(slices.Clone(outcome.Problems), func(d diag.Diagnostic) bool { return !isOwn(d) })
		unclaimed = slices.DeleteFunc(unclaimed, isOwn)
		// The files are in the order of the CRDs.
		if i := slices.IndexFunc(outcome.CRDs, func(r pipeline.Result) bool { return r.Definition.Spec.Group == c.Group() }); i >= 0 {
			g.Result, g.YAML = outcome.CRDs[i], string(outcome.Files[i].Content)
		}
		all[c.Name] = g
	}
	for _, d := range unclaimed {
		t.Errorf("a problem of no single case: %s", d)
	}
	return all
}

// SkipIfTooOld skips the test of a case that needs a newer server.
func (g Generated) SkipIfTooOld(t testing.TB, server Server) {
	t.Helper()
	for _, entry := range g.Versions[0].Entries {
		if entry.Release > server.Kube() {
			t.Skipf("the case is for Kubernetes %s and later", entry.Release)
		}
	}
}
