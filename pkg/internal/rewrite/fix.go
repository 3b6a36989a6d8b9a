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
const mostRounds = 5

// Fixed is what Fix did.
type Fixed struct {
	Sources Sources
	Count   int
	// Problems are those that are left.
	Problems report.List

	tightened bool
}

// Fix makes the edits that the diagnostics of a run suggest, inside the request's packages. It makes none unless the
// packages then generate.
func Fix(ctx context.Context, request run.Request, tighten bool) (Fixed, error) {
	outcome := run.Lint(ctx, request)
	fixed := Fixed{Problems: outcome.Problems, tightened: tighten}
	for range mostRounds {
		var fixes []*diag.SuggestedFix
		for _, d := range fixed.Problems {
			fix := d.SuggestedFix
			if fix != nil && (tighten || !fix.Tightens) && liesIn(fix, outcome.GoFiles) &&
				!slices.ContainsFunc(fixes, func(earlier *diag.SuggestedFix) bool { return shareALine(earlier, fix) }) {
				fixes = append(fixes, fix)
			}
		}
		if len(fixes) == 0 {
			break
		}
		result, err := Apply(ctx, request, fixes)
		if err != nil || len(result.Refused) == len(fixes) {
			return fixed, err
		}
		request.Overlay = result.Sources
		fixed.Sources, fixed.Count = result.Sources, fixed.Count+len(fixes)-len(result.Refused)
		fixed.Problems = result.Problems.Filter(report.Policy{Strict: request.Policy.Strict})
	}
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
	fmt.Fprintf(&out, "Fixed %d of %d problems.\n", f.Count, f.Count+len(f.Problems))
	if f.Problems.HasErrors() && f.Count == 0 {
		out.WriteString("No file is changed while there are errors.\n")
	}
	for _, d := range f.Problems {
		if d.SuggestedFix != nil && d.SuggestedFix.Tightens && !f.tightened {
			fmt.Fprintf(&out, "  %s: --tighten fixes this %s; the CRD then refuses more\n", report.Where(d.Position), d.Code)
		}
	}
	return out.String()
}
