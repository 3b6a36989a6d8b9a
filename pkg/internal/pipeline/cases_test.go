package pipeline_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func TestCases(t *testing.T) { checkCases(t, testkit.Cases(t)) }

func checkCases(t *testing.T, cases []testkit.Case) {
	server := servers.Start(t)
	for name, c := range testkit.GenerateCases(t, cases) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.MustHaveLoaded(t)
			checkDiagnostics(t, c)
			if len(c.With("error")) == 0 {
				checkText(t, c)
				checkVerdicts(t, c, server)
			}
		})
	}
}

func TestACaseThatDoesNotLoadSpoilsNoOther(t *testing.T) {
	all := testkit.GenerateCases(t, []testkit.Case{
		testkit.NewCase("broken", "", `A Missing 'json:"a"'`),
		testkit.NewCase("fine", "", "// +cel:rule=\"self.b\"\n"+`A int32 'json:"a"'`),
	})
	if fine := all["fine"]; len(fine.Diagnostics) != 1 || fine.Diagnostics[0].Code != diag.CodeCELCompile || all["broken"].YAML != "" {
		t.Errorf("got %v", fine.Diagnostics)
	}
}

func checkDiagnostics(t *testing.T, c testkit.Generated) {
	lines := strings.Split(c.Source, "\n")
	unexpected := slices.Clone(c.Diagnostics)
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

func checkText(t *testing.T, c testkit.Generated) {
	text := c.YAML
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

func checkVerdicts(t *testing.T, c testkit.Generated, server testkit.Server) {
	c.SkipIfTooOld(t, server)
	expectations := c.Expectations(t)
	for _, line := range c.With("crash") {
		expectations = append(expectations, testkit.Case{Lines: [][2]string{{"refuse", line}}}.Expectations(t)...)
	}
	crashes := len(expectations) - len(c.With("crash"))
	trials := make([]testkit.Trial, len(expectations))
	for i, e := range expectations {
		trials[i] = e.Trial
	}
	verdicts, err := testkit.WithPolicies(t, server, c.Policies()).Judge(t.Context(), c.Definition, trials)
	testkit.Must(t, err)
	validate := testkit.JSONSchemaOf(t, c.Result)
	for i, e := range expectations {
		if err := validate(e.New); e.Old == nil && verdicts[i].Accepted && err != nil {
			t.Errorf("%s\n    JSON Schema: %v", e.Label, err)
		}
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
				verdicts[e.Accept && !e.Warn] = true
			}
			return uses.MatchString(c.Source) && verdicts[true] && verdicts[false]
		})
		if !covered {
			t.Errorf("no case in testdata/cases has +cel:%s with both accepted and refused objects", m.Name)
		}
	}
}

func TestCasesAreWellFormed(t *testing.T) {
	verbs := []string{"accept", "warn", "refuse", "stored", "crash", "error", "warning", "has", "lacks", "package", "kind", "saved", "enable", "option", "then"}
	for _, c := range testkit.Cases(t) {
		if len(c.Lines) == 0 {
			t.Errorf("%s expects nothing", c.Name)
		}
		for _, line := range c.Lines {
			if !slices.Contains(verbs, line[0]) {
				t.Errorf("%s: unknown verb %q", c.Name, line[0])
			}
			if line[0] == "refuse" && !strings.Contains(line[1], " @ ") && !strings.Contains(line[1], " ~ ") {
				t.Errorf("%s: refuse %s says neither where nor why", c.Name, line[1])
			}
		}
	}
}
