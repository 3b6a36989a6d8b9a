// Package migrate turns XValidation markers into named ones that accept the same new objects.
//
// From the inputs and constants of a rule, each marker proposes some uses of itself. A proposal is resolved as if it
// stood in the source, and kept only if the prover shows that it is equivalent to the rule, or if the two agree on
// every combination of values that matters.
package migrate

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/rewrite"
	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Result is a migration that has not been written.
type Result struct {
	Sources rewrite.Sources
	Rules   []Rule
	// Problems are the errors that stopped it.
	Problems report.List
	// NewWarnings counts, by code, how many more the edited sources get.
	NewWarnings map[diag.Code]int
}

// Options say which rules to migrate.
type Options struct {
	// Tighten also uses the update markers that refuse more than their rule.
	Tighten bool
	// Only picks the rules whose text or message it matches. If it is nil, all are picked.
	Only *regexp.Regexp
}

// migration is the work on the packages of one request.
type migration struct {
	Options
	workspace *run.Workspace
}

// Packages migrates the packages of a request.
func Packages(ctx context.Context, request run.Request, options Options) (Result, error) {
	request.Policy.Strict = false
	m := migration{options, run.NewWorkspace(request)}
	before := m.workspace.Lint(ctx, nil)
	if before.Problems.HasErrors() {
		return Result{Problems: before.Problems}, nil
	}
	var result Result
	for _, source := range m.sourcesIn(before) {
		result.Rules = append(result.Rules, Rule{Position: source.Pos, Rule: source.Rule, Left: untried})
	}
	// One rule's markers can decide which suit another. So those that were refused are tried again, as a second run would.
	after := before
	for {
		edited, err := m.round(ctx, after, result.Rules)
		if err != nil {
			return result, err
		}
		if edited == nil {
			break
		}
		after = *edited
	}
	refreshed, err := rewrite.Refresh(ctx, m.workspace, after)
	result.Sources, result.NewWarnings = refreshed.Sources, added(before.Problems, refreshed.Outcome.Problems)
	return result, err
}

// sourcesIn returns the XValidation markers that are picked, in the order of the source.
func (m migration) sourcesIn(outcome run.Outcome) []*schema.Validation {
	sources := slices.DeleteFunc(slices.Clone(outcome.Validations), func(v *schema.Validation) bool {
		return !xValidation.MatchString(v.Text) || m.Only != nil && !m.Only.MatchString(v.Rule) && !m.Only.MatchString(v.Message)
	})
	slices.SortFunc(sources, func(a, b *schema.Validation) int { return report.ComparePositions(a.Pos, b.Pos) })
	// Each generator of CRDs reads the packages for itself.
	return slices.CompactFunc(sources, func(a, b *schema.Validation) bool { return a.Pos == b.Pos })
}

// round translates the rules that an outcome still has, and notes in them what came of it. It returns the outcome of its edits,
// or nil if it makes none.
func (m migration) round(ctx context.Context, before run.Outcome, rules []Rule) (*run.Outcome, error) {
	translations, err := m.translateAll(ctx, before, rules)
	if len(translations) == 0 || err != nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	join(translations)
	apply := func() (rewrite.Result, error) {
		return rewrite.Apply(ctx, m.workspace, before, fixesOf(translations), func(after run.Outcome) report.List {
			return sideEffects(before, after)
		})
	}
	edits, err := apply()
	if err == nil && dropCostlyGuards(translations, edits) {
		edits, err = apply()
	}
	if err != nil {
		return nil, err
	}
	var edited *run.Outcome
	entries := entriesByMarker(edits.Outcome)
	for _, t := range translations {
		t.isHidden = t.use.decl.Package.Setting(markers.KeepsStockMarkers) == nil
		if cause, refused := edits.Refused[t.fix]; refused {
			t.Left, t.Detail = reasonFor(cause), cause.Message
			t.isFinal = cause.Code == diag.CodeCELCost && cause.Severity == diag.Warning
		} else {
			t.ChangedErrors, edited = t.changedErrors(entries), &edits.Outcome
		}
	}
	return edited, nil
}

// translateAll returns the translations that are to be made. The rules that are left are those of the outcome, in the same order.
func (m migration) translateAll(ctx context.Context, outcome run.Outcome, rules []Rule) ([]*translation, error) {
	sources, uses := m.sourcesIn(outcome), usesOf(outcome.CRDs)
	var translations []*translation
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range rules {
		if rules[i].Left == "" {
			continue
		}
		source, t := sources[0], &translation{Rule: &rules[i]}
		if sources = sources[1:]; t.isFinal {
			continue
		}
		*t.Rule, translations = Rule{Position: t.Position, Rule: t.Rule.Rule}, append(translations, t)
		group.Go(report.Recovering(report.Where(source.Pos), func() error {
			report.Doing(ctx, "trying markers for rule %d of %d", i+1, len(rules))
			t.find(ctx, uses[source.Pos], m.Tighten)
			return nil
		}))
	}
	err := group.Wait()
	return slices.DeleteFunc(translations, func(t *translation) bool { return t.Left != "" }), err
}

func added(before, after report.List) map[diag.Code]int {
	counts := map[diag.Code]int{}
	for _, d := range after {
		counts[d.Code]++
	}
	for _, d := range before {
		counts[d.Code]--
	}
	maps.DeleteFunc(counts, func(_ diag.Code, count int) bool { return count <= 0 })
	return counts
}
