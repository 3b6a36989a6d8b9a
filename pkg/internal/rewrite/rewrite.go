// Package rewrite edits the markers in Go sources. It works in memory, and keeps an edit only if the packages still
// generate with it.
package rewrite

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/run"
)

// Result is what came of some fixes.
type Result struct {
	Sources Sources
	// Problems are those of the edited sources.
	Problems report.List
	// Refused holds the fixes that were left out, each with the problem that it caused.
	Refused map[*diag.SuggestedFix]diag.Diagnostic
}

// Objections returns what is wrong with the outcome of edited sources, although they generate.
type Objections func(run.Outcome) report.List

// Apply makes those of the fixes with which the request's packages generate, lose no message, and meet no objection.
// No two of the fixes may overlap, and the request must not be strict. objections may be nil.
func Apply(ctx context.Context, request run.Request, fixes []*diag.SuggestedFix, objections Objections) (Result, error) {
	refused := map[*diag.SuggestedFix]diag.Diagnostic{}
	for {
		fixes = slices.DeleteFunc(slices.Clone(fixes), func(fix *diag.SuggestedFix) bool { _, left := refused[fix]; return left })
		all, err := try(ctx, request, fixes, objections)
		if err != nil || len(all.faults) == 0 || len(fixes) == 0 {
			return Result{Sources: all.sources, Problems: all.problems, Refused: refused}, err
		}
		before := len(refused)
		for _, d := range all.faults {
			if fix := all.authors.of(d); fix != nil {
				refused[fix] = d
			}
		}
		if len(refused) > before {
			continue
		}
		// The fault shows elsewhere, as when all rules together cost too much.
		cause := all.faults[0]
		first := sort.Search(len(fixes)-1, func(last int) bool {
			some, failure := try(ctx, request, fixes[:last+1], objections)
			if err = cmp.Or(err, failure); len(some.faults) > 0 {
				cause = some.faults[0]
			}
			return err != nil || len(some.faults) > 0
		})
		if err != nil {
			return Result{}, err
		}
		refused[fixes[first]] = cause
	}
}

// attempt is a run on edited sources.
type attempt struct {
	sources  Sources
	authors  authors
	problems report.List
	// faults are the problems that rule it out.
	faults report.List
}

func try(ctx context.Context, request run.Request, fixes []*diag.SuggestedFix, objections Objections) (a attempt, err error) {
	if a.sources, a.authors, err = Sources(request.Overlay).with(fixes); err != nil {
		return a, err
	}
	request.Overlay = a.sources
	outcome := run.Lint(ctx, request)
	a.problems = outcome.Problems
	a.faults = slices.DeleteFunc(slices.Clone(a.problems), func(d diag.Diagnostic) bool { return d.Severity != diag.Error })
	// A marker whose error is waived is left out, so no waiver covers a line that a fix has written.
	for _, d := range outcome.Unfiltered {
		if a.authors.of(d) != nil && (d.Severity == diag.Error || d.Code == diag.CodeMessageLost) {
			a.faults = append(a.faults, d)
		}
	}
	if len(a.faults) == 0 && objections != nil {
		a.faults = objections(outcome)
	}
	return a, ctx.Err()
}

func (a authors) of(d diag.Diagnostic) *diag.SuggestedFix {
	return a[diag.Position{File: d.File, Line: d.Line}]
}
