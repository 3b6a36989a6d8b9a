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
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/lists"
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

// translation is a rule on its way to markers.
type translation struct {
	*Rule
	// use is the first of the rule's uses.
	use     use
	markers []proposal
	fix     *diag.SuggestedFix
}

// Packages migrates the packages of a request. With tighten, it also uses update markers that refuse more than the rule.
func Packages(ctx context.Context, request run.Request, tighten bool) (Result, error) {
	request.Policy.Strict = false
	workspace := run.NewWorkspace(request)
	before := workspace.Lint(ctx, nil)
	if before.Problems.HasErrors() {
		return Result{Problems: before.Problems}, nil
	}
	rules, last, err := round(ctx, workspace, before, tighten)
	result, after := Result{Rules: rules}, before
	// One rule's markers can decide which suit another. So those that are left are tried again, as a second run would.
	for err == nil && last != nil {
		after = last.Outcome
		rules, last, err = round(ctx, workspace, after, tighten)
		result.update(rules)
	}
	if err != nil {
		return result, err
	}
	refreshed, err := rewrite.Refresh(ctx, workspace, after)
	result.Sources, result.NewWarnings = refreshed.Sources, added(before.Problems, refreshed.Outcome.Problems)
	return result, err
}

// update takes over what a later round has made of the rules that were left. They are still in the same order.
func (r *Result) update(later []Rule) {
	for i, earlier := range r.Rules {
		if earlier.Left != "" && len(later) > 0 {
			if later[0].Left == "" {
				r.Rules[i] = Rule{Position: earlier.Position, Rule: earlier.Rule, Markers: later[0].Markers, isHidden: later[0].isHidden}
			}
			later = later[1:]
		}
	}
}

// round translates each rule of an outcome once. The edits are nil if it makes none.
func round(ctx context.Context, w *run.Workspace, before run.Outcome, tighten bool) ([]Rule, *rewrite.Result, error) {
	rules, translations, err := translateAll(ctx, before, tighten)
	if len(translations) == 0 || err != nil {
		return rules, nil, cmp.Or(err, ctx.Err())
	}
	fixes := fixesOf(translations)
	edits, err := rewrite.Apply(ctx, w, before, fixes, func(after run.Outcome) report.List { return sideEffects(before, after) })
	for _, t := range translations {
		t.isHidden = t.use.decl.Package.Setting(markers.KeepsStockMarkers) == nil
		if cause, refused := edits.Refused[t.fix]; refused {
			if t.Left, t.Detail = Refused, cause.Message; cause.Code == diag.CodeNoStockMarker {
				t.Left = ForImporters
			}
		}
	}
	if len(edits.Refused) == len(fixes) {
		return rules, nil, err
	}
	return rules, &edits, err
}

// translateAll returns each XValidation marker, and the translations that are to be made.
func translateAll(ctx context.Context, outcome run.Outcome, tighten bool) ([]Rule, []*translation, error) {
	isOther := func(v *schema.Validation) bool { return !xValidation.MatchString(v.Text) }
	sources := slices.DeleteFunc(slices.Clone(outcome.Validations), isOther)
	slices.SortFunc(sources, func(a, b *schema.Validation) int { return report.ComparePositions(a.Pos, b.Pos) })
	// Each generator of CRDs reads the packages for itself.
	sources = slices.CompactFunc(sources, func(a, b *schema.Validation) bool { return a.Pos == b.Pos })
	uses := usesOf(outcome.CRDs)
	rules, translations := make([]Rule, len(sources)), make([]*translation, len(sources))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, source := range sources {
		rules[i] = Rule{Position: source.Pos, Rule: source.Rule}
		translations[i] = &translation{Rule: &rules[i]}
		group.Go(report.Recovering(report.Where(source.Pos), func() error {
			report.Doing(ctx, "trying markers for rule %d of %d", i+1, len(sources))
			translations[i].find(ctx, uses[source.Pos], tighten)
			return nil
		}))
	}
	err := group.Wait()
	return rules, slices.DeleteFunc(translations, func(t *translation) bool { return t.Left != "" }), err
}

// find gives a translation its markers, or the reason to leave the rule.
func (t *translation) find(ctx context.Context, uses []use, tighten bool) {
	if len(uses) == 0 {
		t.Left = Unused
		return
	}
	if t.use = uses[0]; slices.ContainsFunc(uses, func(u use) bool { return u.Check == nil }) {
		t.Left = PartlyInForce
		return
	}
	written := t.use.CEL
	if written.MessageExpression != "" {
		t.Left = MessageExpression
		return
	}
	var chosen []meaning
	if t.use.Written != nil && !ptr.Deref(written.OptionalOldSelf, false) && !t.use.readsBytes() && !slices.ContainsFunc(uses, use.readsHost) {
		chosen = translate(ctx, uses)
	}
	if chosen == nil {
		t.Left = NoMarker
	}
	for _, m := range chosen {
		if m.reachesFurther && !tighten {
			t.Left = Tightens
		}
		t.Markers = append(t.Markers, m.String())
		if message := strings.TrimSpace(written.Message); message != "" {
			m.proposal = m.with(markers.Arguments{"message": word(message)})
		}
		t.markers = append(t.markers, m.proposal)
	}
}

// fixesOf gives each translation its fix, and returns those. The rules of a union share one.
func fixesOf(translations []*translation) (fixes []*diag.SuggestedFix) {
	byDecl := map[*schema.Decl][]*translation{}
	for _, t := range translations {
		t.fix, byDecl[t.use.decl] = &diag.SuggestedFix{}, append(byDecl[t.use.decl], t)
	}
	for _, ofStruct := range byDecl {
		union := joinUnion(ofStruct)
		for _, t := range union {
			t.fix = union[0].fix
		}
	}
	for _, t := range translations {
		var inPlace []string
		t.Markers = nil
		// Both halves of a member may have come from one rule.
		for _, p := range slices.CompactFunc(t.markers, func(a, b proposal) bool { return a.field == b.field && a.String() == b.String() }) {
			if t.Markers = append(t.Markers, p.String()); p.field == "" {
				inPlace = append(inPlace, p.String())
			} else {
				t.fix.Edits = lists.AppendNew(t.fix.Edits, report.Insert(t.use.ownField(t.use.start.Field(p.field)), p.String()))
			}
		}
		t.fix.Edits, fixes = append(t.fix.Edits, report.Replace(t.use.Source, inPlace...)), lists.AppendNew(fixes, t.fix)
	}
	return fixes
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
