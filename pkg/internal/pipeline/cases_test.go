package pipeline_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func TestCases(t *testing.T) {
	cases := testkit.Cases(t)
	sources := map[string]string{}
	for _, c := range cases {
		sources[c.File()] = c.Source
	}
	module := testkit.Module(t, sources)
	outcome := testkit.Generate(t, module)
	for _, d := range outcome.Problems {
		if !strings.HasPrefix(d.File, module) || d.Code == "load" {
			t.Fatalf("a problem of no single case: %s", d)
		}
	}
	server := testkit.Start(t)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			checkDiagnostics(t, c, filepath.Join(module, c.File()), outcome)
			if len(c.With("error")) == 0 {
				checkText(t, c, outcome)
				checkVerdicts(t, c, server, outcome)
			}
		})
	}
}

func checkDiagnostics(t *testing.T, c testkit.Case, file string, outcome run.Outcome) {
	lines := strings.Split(c.Source, "\n")
	unexpected := slices.DeleteFunc(slices.Clone(outcome.Problems), func(d diag.Diagnostic) bool { return d.File != file })
	for _, severity := range []diag.Severity{diag.Error, diag.Warning} {
		for _, want := range c.With(string(severity)) {
			anchor, pattern, _ := strings.Cut(want, " ~ ")
			i := slices.IndexFunc(unexpected, func(d diag.Diagnostic) bool {
				return d.Severity == severity && strings.Contains(lines[d.Line-1], anchor) &&
					regexp.MustCompile("(?s)"+pattern).MatchString(d.String()+"\n"+d.Fix)
			})
			if i < 0 {
				t.Errorf("missing %s: %s", severity, want)
				continue
			}
			unexpected = slices.Delete(unexpected, i, i+1)
		}
	}
	for _, d := range unexpected {
		t.Errorf("unexpected: %s\n%s\n%s", d, lines[d.Line-1], d.Fix)
	}
}

func checkText(t *testing.T, c testkit.Case, outcome run.Outcome) {
	var text string
	for _, file := range outcome.Files {
		if filepath.Base(file.Path) == c.Group()+"_things.yaml" {
			text = string(file.Content)
		}
	}
	// Long rules are folded.
	flat := strings.Join(strings.Fields(text), " ")
	for verb, want := range map[string]bool{"has": true, "lacks": false} {
		for _, pattern := range c.With(verb) {
			if text == "" || regexp.MustCompile(pattern).MatchString(flat) != want {
				t.Errorf("%s %s:\n%s", verb, pattern, text)
			}
		}
	}
}

func checkVerdicts(t *testing.T, c testkit.Case, server testkit.Server, outcome run.Outcome) {
	result := outcome.CRDs[slices.IndexFunc(outcome.CRDs, func(r pipeline.Result) bool { return r.Definition.Spec.Group == c.Group() })]
	for _, entry := range result.Versions[0].Entries {
		if entry.Release > server.Kube() {
			t.Skipf("the case is for Kubernetes %s and later", entry.Release)
		}
	}
	expectations := c.Expectations(t)
	for _, line := range c.With("crash") {
		expectations = append(expectations, testkit.Case{Lines: [][2]string{{"refuse", line}}}.Expectations(t)...)
	}
	crashes := len(expectations) - len(c.With("crash"))
	trials := make([]testkit.Trial, len(expectations))
	for i, e := range expectations {
		trials[i] = e.Trial
	}
	verdicts, err := server.Judge(t.Context(), result.Definition, trials)
	testkit.Must(t, err)
	for i, e := range expectations {
		if i < crashes && !e.Met(verdicts[i]) || i >= crashes && (!verdicts[i].Crashed() || !e.Message.MatchString(verdicts[i].Message)) {
			t.Errorf("%s\n    server: %s", e.Label, verdicts[i])
		}
	}
}

func TestEveryMarkerHasACase(t *testing.T) {
	cases := testkit.Cases(t)
	for _, m := range markers.All() {
		uses := regexp.MustCompile(`\+cel:(\w+:)*` + m.Name + `\b`)
		covered := slices.ContainsFunc(cases, func(c testkit.Case) bool {
			verdicts := map[bool]bool{}
			for _, e := range c.Expectations(t) {
				verdicts[e.Accept] = true
			}
			return uses.MatchString(c.Source) && verdicts[true] && verdicts[false]
		})
		if !covered {
			t.Errorf("no case in testdata/cases has +cel:%s with both accepted and refused objects", m.Name)
		}
	}
}

func TestCaseVerbsAreKnown(t *testing.T) {
	verbs := []string{"accept", "refuse", "stored", "crash", "error", "warning", "has", "lacks", "package", "kind", "saved"}
	for _, c := range testkit.Cases(t) {
		if len(c.Lines) == 0 {
			t.Errorf("%s expects nothing", c.Name)
		}
		for _, line := range c.Lines {
			if !slices.Contains(verbs, line[0]) {
				t.Errorf("%s: unknown verb %q", c.Name, line[0])
			}
		}
	}
}
