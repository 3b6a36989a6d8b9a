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
	// Outcome is that of the edited sources.
	Outcome run.Outcome
	// Refused holds the fixes that were left out, each with the problem that it caused.
	Refused map[*diag.SuggestedFix]diag.Diagnostic
}

// Objections returns what is wrong with the outcome of edited sources, although they generate.
type Objections func(run.Outcome) report.List

// Apply makes those of the fixes with which the packages generate, lose no message, bring no ignored marker into force,
// and meet no objection. before is the outcome that the fixes are for. No two of them may overlap, and the workspace must
// not be strict. objections may be nil.
func Apply(ctx context.Context, w *run.Workspace, before run.Outcome, fixes []*diag.SuggestedFix, objections Objections) (Result, error) {
	e := editor{workspace: w, before: before, objections: objections}
	refused := map[*diag.SuggestedFix]diag.Diagnostic{}
	for {
		fixes = slices.DeleteFunc(slices.Clone(fixes), func(fix *diag.SuggestedFix) bool { _, left := refused[fix]; return left })
		all, err := e.try(ctx, fixes)
		if err != nil || len(all.faults) == 0 || len(fixes) == 0 {
			return Result{Sources: all.sources, Outcome: all.outcome, Refused: refused}, err
		}
		known := len(refused)
		for _, d := range all.faults {
			if fix := all.authors.of(d); fix != nil {
				refused[fix] = d
			}
		}
		if len(refused) > known {
			continue
		}
		// The fault shows elsewhere, as when all rules together cost too much.
		cause := all.faults[0]
		first := sort.Search(len(fixes)-1, func(last int) bool {
			some, failure := e.try(ctx, fixes[:last+1])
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

// Refresh brings the stock markers up to date that the packages of an outcome keep for their importers.
func Refresh(ctx context.Context, w *run.Workspace, outcome run.Outcome) (Result, error) {
	var fixes []*diag.SuggestedFix
	for _, d := range outcome.Problems {
		if d.Code == diag.CodeStaleStockMarkers {
			fixes = append(fixes, d.SuggestedFix)
		}
	}
	if fixes == nil {
		return Result{Sources: Sources(outcome.Overlay), Outcome: outcome}, nil
	}
	return Apply(ctx, w, outcome, fixes, nil)
}

// attempt is a run on edited sources.
type attempt struct {
	sources Sources
	authors authors
	outcome run.Outcome
	// faults are the problems that rule it out.
	faults report.List
}

// editor tries fixes on the packages of a workspace.
type editor struct {
	workspace  *run.Workspace
	before     run.Outcome
	objections Objections
}

func (e editor) try(ctx context.Context, fixes []*diag.SuggestedFix) (a attempt, err error) {
	if a.sources, a.authors, err = Sources(e.before.Overlay).with(fixes); err != nil {
		return a, err
	}
	a.outcome = e.workspace.Lint(ctx, run.Overlay(a.sources))
	a.faults = slices.DeleteFunc(slices.Clone(a.outcome.Problems), func(d diag.Diagnostic) bool { return d.Severity != diag.Error })
	// A marker whose error is waived is left out, so no waiver covers a line that a fix has written.
	for _, d := range a.outcome.Unfiltered {
		isSame := func(old diag.Diagnostic) bool {
			return old.File == d.File && old.Code == d.Code && old.Message == d.Message
		}
		losesMessage := d.Code == diag.CodeMessageLost && !slices.ContainsFunc(e.before.Unfiltered, isSame)
		if a.authors.of(d) != nil && (d.Severity == diag.Error || losesMessage) {
			a.faults = append(a.faults, d)
		}
	}
	if len(a.faults) == 0 {
		a.faults = awoken(e.before, a.outcome, fixes)
	}
	if len(a.faults) == 0 && e.objections != nil {
		a.faults = e.objections(a.outcome)
	}
	return a, ctx.Err()
}

// awoken reports the markers that stood on no declaration, and that fixes to other lines have attached to one. Only the two
// nearest blocks of comments count, so taking out one of those brings the third into force.
func awoken(before, after run.Outcome, fixes []*diag.SuggestedFix) (problems report.List) {
	left := map[[2]string]int{}
	for _, m := range after.Unattached {
		left[[2]string{m.Pos.File, m.Text}]++
	}
	for _, m := range before.Unattached {
		itself := &diag.SuggestedFix{Edits: []diag.TextEdit{{Start: m.Pos, End: m.End()}}}
		if slices.ContainsFunc(fixes, func(fix *diag.SuggestedFix) bool { return shareALine(fix, itself) }) {
			continue
		}
		key := [2]string{m.Pos.File, m.Text}
		if left[key]--; left[key] < 0 {
			problems.Errorf(diag.Position{}, diag.CodeMisplacedMarker,
				"the marker at %s has no effect, and would come into force; remove it, or move it to its declaration", report.Where(m.Pos))
		}
	}
	slices.SortFunc(problems, func(a, b diag.Diagnostic) int { return cmp.Compare(a.Message, b.Message) })
	return problems
}

func (a authors) of(d diag.Diagnostic) *diag.SuggestedFix {
	return a[diag.Position{File: d.File, Line: d.Line}]
}
