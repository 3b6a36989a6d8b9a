package rewrite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/run"
)

// mostRounds bounds Fix. A mended marker can have a fault of its own, and of two fixes on one line the second must wait.
const mostRounds = 25

// Fixed is what Fix did.
type Fixed struct {
	Sources Sources
	Count   int
	// Problems are those that are left.
	Problems report.List

	// blocked says that there is an error which no edit mends.
	tightened, blocked bool
}

// Fix makes the edits that the diagnostics of a run suggest, inside the request's packages. It makes none unless the
// packages then generate.
func Fix(ctx context.Context, request run.Request, tighten bool) (Fixed, error) {
	strict := report.Policy{Strict: request.Policy.Strict}
	request.Policy.Strict = false
	workspace := run.NewWorkspace(request)
	outcome := workspace.Lint(ctx, nil)
	fixed := Fixed{tightened: tighten}
	for range mostRounds {
		var fixes []*diag.SuggestedFix
		for _, d := range outcome.Problems {
			switch fix := d.SuggestedFix; {
			case fix == nil, fix.Tightens && !tighten, !liesIn(fix, outcome.GoFiles):
				fixed.blocked = fixed.blocked || d.Severity == diag.Error
			case !slices.ContainsFunc(fixes, func(earlier *diag.SuggestedFix) bool { return shareALine(earlier, fix) }):
				fixes = append(fixes, fix)
			}
		}
		if len(fixes) == 0 || fixed.blocked {
			break
		}
		result, err := Apply(ctx, workspace, outcome, fixes, nil)
		if err != nil {
			return fixed, err
		}
		if len(result.Refused) == len(fixes) {
			break
		}
		outcome = result.Outcome
		fixed.Sources, fixed.Count = result.Sources, fixed.Count+len(fixes)-len(result.Refused)
	}
	fixed.Problems = outcome.Problems.Filter(strict)
	return fixed, nil
}

func liesIn(fix *diag.SuggestedFix, files []string) bool {
	return !slices.ContainsFunc(fix.Edits, func(edit diag.TextEdit) bool { return !slices.Contains(files, edit.Start.File) })
}

func shareALine(a, b *diag.SuggestedFix) bool {
	return slices.ContainsFunc(a.Edits, func(x diag.TextEdit) bool {
		return slices.ContainsFunc(b.Edits, func(y diag.TextEdit) bool {
			return x.Start.File == y.Start.File && x.Start.Line <= y.End.Line && y.Start.Line <= x.End.Line
		})
	})
}

// Text returns the counts, and the places of the fixes that were not made because they refuse more.
func (f Fixed) Text() string {
	var out strings.Builder
	fmt.Fprintf(&out, "Problems fixed: %d of %d.\n", f.Count, f.Count+len(f.Problems))
	if f.blocked {
		out.WriteString("No file is changed while there are errors.\n")
	}
	for _, d := range f.Problems {
		if d.SuggestedFix != nil && d.SuggestedFix.Tightens && !f.tightened {
			fmt.Fprintf(&out, "  %s: --tighten fixes this %s, and so changes what the CRD accepts\n", report.Where(d.Position), d.Code)
		}
	}
	return out.String()
}
