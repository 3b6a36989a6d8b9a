package testkit

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/schema"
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
	settings := func(c Case) string { return fmt.Sprint(c.With("enable"), c.With("option")) }
	if like := func(c Case) bool { return settings(c) == settings(cases[0]) }; slices.ContainsFunc(cases, not(like)) {
		all := GenerateCases(t, slices.DeleteFunc(slices.Clone(cases), not(like)))
		maps.Copy(all, GenerateCases(t, slices.DeleteFunc(slices.Clone(cases), like)))
		return all
	}
	sources := map[string]string{}
	for _, c := range cases {
		sources[c.File()] = c.Source
	}
	module := Module(t, sources)
	enabled, err := report.ParseEnabled(cases[0].With("enable"))
	Must(t, err)
	generator := strings.Join(append([]string{"crd:allowDangerousTypes=true"}, cases[0].With("option")...), ",")
	outcome := GenerateWith(t, module, run.Request{Args: []string{generator}, Gates: schema.Gates{schema.AllGates: true}, Enabled: enabled})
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

func not(test func(Case) bool) func(Case) bool { return func(c Case) bool { return !test(c) } }

// SkipIfTooOld skips the test of a case that needs a newer server.
func (g Generated) SkipIfTooOld(t testing.TB, server Server) {
	t.Helper()
	if g.Versions[0].Floor.Release > server.Kube() && g.Policies() != nil {
		t.Skipf("the policies are for Kubernetes %s and later", g.Versions[0].Floor.Release)
	}
	for _, entry := range g.Versions[0].Entries {
		if entry.Release > server.Kube() {
			t.Skipf("the case is for Kubernetes %s and later", entry.Release)
		}
	}
}
