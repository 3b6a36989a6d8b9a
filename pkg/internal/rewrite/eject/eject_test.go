package eject_test

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/rewrite"
	"github.com/crdcel/crdcel/pkg/internal/rewrite/eject"
	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// project is a module with the cases that have objects to judge.
type project struct {
	folder string
	// cases holds them by the paths of their sources.
	cases map[string]testkit.Case
}

func newProject(t *testing.T, edit func(source string) string) project {
	sources, cases := map[string]string{}, map[string]testkit.Case{}
	for _, c := range testkit.Cases(t) {
		if len(c.Expectations(t)) > 0 && c.With("error") == nil && c.With("option") == nil && strings.Contains(c.Source, "+cel:") {
			sources[c.File()], cases[c.File()] = edit(c.Source), c
		}
	}
	p := project{folder: testkit.Module(t, sources), cases: map[string]testkit.Case{}}
	for file, c := range cases {
		p.cases[filepath.Join(p.folder, file)] = c
	}
	return p
}

func (p project) request() run.Request {
	return run.Request{Args: []string{"crd:allowDangerousTypes=true", "output:none", "paths=" + filepath.Join(p.folder, "...")}}
}

// drop takes out the cases of which some problems say that stock markers cannot say it all.
func (p project) drop(t *testing.T, problems report.List, severity diag.Severity) {
	known := len(p.cases)
	for _, d := range problems {
		if _, isCase := p.cases[d.File]; isCase && d.Code == diag.CodeNoStockMarker && d.Severity == severity {
			t.Logf("%s\n%s", d, d.Fix)
			delete(p.cases, d.File)
			testkit.Must(t, os.Remove(d.File))
		}
	}
	if len(p.cases) == known {
		t.Fatalf("problems of no case: %v", problems)
	}
}

// judge has a server judge the expectations of each case by the CRD that controller-gen makes of some edited sources.
func (p project) judge(t *testing.T, sources rewrite.Sources, holds func(testkit.Expectation, testkit.Verdict) bool) {
	workspace := run.NewWorkspace(p.request())
	ours := workspace.Generate(t.Context(), nil).CRDs
	theirs, problems := workspace.Stock(t.Context(), run.Overlay(sources))
	if len(problems) > 0 || len(theirs) != len(p.cases) {
		t.Fatalf("controller-gen gives %d CRDs for %d cases: %v", len(theirs), len(p.cases), problems)
	}
	server := servers.Start(t)
	for path, c := range p.cases {
		own := ours[slices.IndexFunc(ours, func(r pipeline.Result) bool { return r.Definition.Spec.Group == c.Group() })]
		stock := theirs[slices.IndexFunc(theirs, func(crd *schema.CRD) bool { return crd.Definition.Name == own.Definition.Name })]
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			testkit.Generated{Result: own}.SkipIfTooOld(t, server)
			for n := range own.Versions[0].Nodes() {
				if got := stock.Versions[0].Counterpart(n).Schema.Description; got != n.Schema.Description {
					t.Errorf("%s has the description %q", n, got)
				}
			}
			expectations := c.Expectations(t)
			var trials []testkit.Trial
			for _, e := range expectations {
				trials = append(trials, e.Trial)
			}
			verdicts, err := server.Judge(context.WithoutCancel(t.Context()), stock.Definition, trials)
			if err != nil {
				t.Fatalf("%v\n%s", err, sources[path])
			}
			for i, e := range expectations {
				if !holds(e, verdicts[i]) {
					t.Errorf("%s\n    server: %s", e.Label, verdicts[i])
				}
			}
			if t.Failed() {
				t.Logf("%s", sources[path])
			}
		})
	}
}

// isMet is Expectation.Met with the two differences that the manual states. A keyword that has become a rule speaks in the
// marker's words, and a time that fails its pattern is also reported by the rules that read it.
func isMet(e testkit.Expectation, got testkit.Verdict) bool {
	if !e.Accept && strings.HasPrefix(e.Message.String(), "should be") {
		e.Message = regexp.MustCompile(e.Message.String() + "|must be")
	}
	if i := slices.IndexFunc(got.Causes, func(c metav1.StatusCause) bool { return strings.Contains(c.Message, `T[:\d]{8}`) }); i >= 0 {
		got.Message, got.Causes = got.Causes[i].Message, got.Causes[i:i+1]
	}
	return e.Met(got)
}

func TestEjectedCasesKeepTheirVerdicts(t *testing.T) {
	p := newProject(t, func(source string) string { return source })
	all := len(p.cases)
	for {
		result, err := eject.Packages(t.Context(), p.request(), false)
		testkit.Must(t, err)
		if result.Problems.HasErrors() {
			p.drop(t, result.Problems, diag.Error)
			continue
		}
		if t.Logf("%d of %d cases are carried over whole", len(p.cases), all); len(p.cases)*100 < all*85 {
			t.Error("that is too few")
		}
		for path, source := range result.Sources {
			if strings.Contains(string(source), "// +cel:") {
				t.Errorf("%s still has a marker:\n%s", path, source)
			}
		}
		p.judge(t, result.Sources, isMet)
		return
	}
}

func TestStockMarkersJudgeNewObjectsAlike(t *testing.T) {
	p := newProject(t, func(source string) string {
		return strings.Replace(source, "// +groupName", "// +cel:stockMarkers\n// +groupName", 1)
	})
	workspace := run.NewWorkspace(p.request())
	before := workspace.Generate(t.Context(), nil)
	after, err := rewrite.Refresh(t.Context(), workspace, before)
	testkit.Must(t, err)
	for i, crd := range after.Outcome.CRDs[:len(before.CRDs)] {
		if !reflect.DeepEqual(crd.Definition, before.CRDs[i].Definition) {
			t.Errorf("the stock markers have changed %s", crd.Definition.Name)
		}
	}
	for _, d := range after.Outcome.Problems {
		if d.Code == diag.CodeStaleStockMarkers {
			t.Errorf("%s\n%s", d, after.Sources[d.File])
		}
	}
	for path, source := range after.Sources {
		if original, _ := os.ReadFile(path); bytes.Count(source, []byte("oldSelf")) > bytes.Count(original, []byte("oldSelf")) {
			t.Errorf("a stock marker would be refused in an atomic list:\n%s", source)
		}
	}
	p.drop(t, after.Outcome.Problems, diag.Warning)
	maps.DeleteFunc(after.Sources, func(path string, _ []byte) bool { return p.cases[path].Name == "" })
	t.Logf("importers get all of %d cases", len(p.cases))
	p.judge(t, after.Sources, func(e testkit.Expectation, got testkit.Verdict) bool {
		return e.Old != nil || e.Accept == got.Accepted
	})
}
