package rewrite

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func TestApplyLeavesOutTheFixesThatDoHarm(t *testing.T) {
	c := testkit.NewCase("a", "", `
	// +kubebuilder:default=22
	Port *int32 'json:"port,omitempty"'
	Size *int32 'json:"size,omitempty"'
	Hosts []string 'json:"hosts,omitempty"'`)
	module := testkit.Module(t, map[string]string{c.File(): c.Source})
	path := filepath.Join(module, c.File())
	add := func(field, marker string) *diag.SuggestedFix {
		line := slices.IndexFunc(strings.Split(c.Source, "\n"), func(line string) bool { return strings.HasPrefix(line, "\t"+field+" ") })
		decl := &schema.Decl{Start: diag.Position{File: path, Line: line + 1, Column: 2}}
		return &diag.SuggestedFix{Edits: []diag.TextEdit{report.Insert(decl, marker)}}
	}
	harm := map[*diag.SuggestedFix]diag.Code{
		// This one is reported at the default, and so has to be searched for.
		add("Port", "+cel:notIn=22"):                                    diag.CodeInvalidDefault,
		add("Size", "+cel:prefix=a"):                                    diag.CodeInvalidMarker,
		add("Hosts", "+cel:items:pattern=`^[a-z]+$`,message=\"short\""): diag.CodeMessageLost,
	}
	fixes := slices.Concat([]*diag.SuggestedFix{add("Port", "+cel:range:min=1")}, slices.Collect(maps.Keys(harm)), []*diag.SuggestedFix{add("Size", "+cel:notIn=3")})

	request := run.Request{Args: []string{"crd", "paths=" + filepath.Join(module, "..."), "output:none"}}
	request.Policy.Ignore = []diag.Code{diag.CodeInvalidMarker}
	workspace := run.NewWorkspace(request)
	result, err := Apply(t.Context(), workspace, workspace.Lint(t.Context(), nil), fixes, nil)
	testkit.Must(t, err)
	if !maps.EqualFunc(harm, result.Refused, func(want diag.Code, got diag.Diagnostic) bool { return got.Code == want }) {
		t.Errorf("refused: %v", result.Refused)
	}
	want := strings.NewReplacer("\tPort ", "\t// +cel:range:min=1\n\tPort ", "\tSize ", "\t// +cel:notIn=3\n\tSize ").Replace(c.Source)
	if got := string(result.Sources[path]); got != want || len(result.Outcome.Problems) > 0 {
		t.Errorf("got %v and\n%s", result.Outcome.Problems, got)
	}
}
