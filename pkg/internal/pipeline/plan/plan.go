// Package plan decides how a CRD enforces each check within the server's cost budget. It changes nothing: its result says
// what to add to the schema. The CEL itself comes from package lower.
//
// An encoding is one way to enforce a check: keywords, a guarded rule, or a plain rule. The steps are:
//
//  1. placement.go finds the nodes that can carry a check.
//  2. encoder.go lists its encodings, the best first.
//  3. selection.go chooses the first that keeps every promise and fits the budget, or else the first that fits.
//  4. diagnostics.go reports what is given up, and advice.go finds the bounds that would restore it.
package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Plan is what to add to one version's schema.
type Plan struct {
	Floor   kube.Floor
	Entries []Entry
	// ForPolicies are the checks that no CRD can state.
	ForPolicies []*lower.Check
	// Keywords has the nodes that gain keywords, with all of them merged in.
	Keywords schema.Overlay
	// Notes tell of the changes to Keywords that no marker asks for.
	Notes []Note
	// Causes holds, for the nodes of Keywords, the checks that have changed them.
	Causes map[*rule.Node][]Cause

	plainMessages func(context.Context) map[*lower.Check][]string
}

// Checks returns all checks, also those that are left to policies.
func (p Plan) Checks() []*lower.Check {
	return append(lists.Map(p.Entries, func(e Entry) *lower.Check { return e.Check }), p.ForPolicies...)
}

// BoundsForPlainMessages returns, for the checks that fell back to keywords with a poor message, the markers that
// would make room for a rule. That takes a search, so it is done only when asked for.
func (p Plan) BoundsForPlainMessages(ctx context.Context) map[*lower.Check][]string {
	return p.plainMessages(ctx)
}

// Note is a change to a node's keywords that rules need.
type Note struct {
	Node *rule.Node
	What string
}

// Cause is a check that needs some keywords on a node. Where it takes a format off, they have that one.
type Cause struct {
	Check    *lower.Check
	Keywords rule.Schema
}

// Entry records what became of one check.
type Entry struct {
	Check *lower.Check
	// Host is the node that carries Rules or Keywords.
	Host     *rule.Node
	Rules    []apiextensionsv1.ValidationRule
	Keywords *rule.Schema
	// InPlace says that Rules is the rule that the schema already has on Host.
	InPlace bool
	// Meaning is the check in words, as a message about its field.
	Meaning string
	Cost    uint64
	// OverBudget says that the rules do not fit, or are among those that the schema has no room for. That is an error.
	OverBudget bool
	// Release is the oldest, from the floor upward, that takes the entry.
	Release kube.Release
	Promise
	// Loss says in words what the encoding gives up for the sake of its cost, or is "".
	Loss string
}

// Options say how to plan.
type Options struct {
	Compiler *compile.Compiler
	// HoistBounds allows repeating a bound outside allOf, where some rule does not fit without.
	HoistBounds bool
}

// Version plans the checks of one version. Once the context is cancelled it returns soon, with a plan that is of no use.
func Version(ctx context.Context, resolved resolve.Result, options Options) (Plan, report.List) {
	d := bestDraft(ctx, resolved, options)
	problems := diagnose(ctx, resolved, d)
	// The plan outlives the draft, and must not hold on to all that was tried.
	overlay, chosen := d.prices.overlay, d.chosen
	d.plainMessages = func(ctx context.Context) map[*lower.Check][]string {
		return boundsForPlainMessages(resolved, newBudget(options.Compiler.ForTrials(ctx), overlay), chosen)
	}
	d.addChosen()
	return d.Plan, slices.Concat(d.problems, problems)
}

// WithoutAdvice is Version without the diagnostics, whose advice takes a search. The entries tell what does not fit.
func WithoutAdvice(ctx context.Context, resolved resolve.Result, options Options) Plan {
	d := bestDraft(ctx, resolved, options)
	d.addChosen()
	return d.Plan
}

func bestDraft(ctx context.Context, resolved resolve.Result, options Options) *draft {
	options.Compiler = options.Compiler.ForTrials(ctx)
	var checks []*placement
	var forPolicies []*lower.Check
	for _, c := range resolved.Checks {
		if lowered := lower.New(resolved.Version, c); lowered.NeedsPolicy() {
			forPolicies = append(forPolicies, lowered)
		} else {
			checks = append(checks, place(ctx, lowered, resolved.Floor))
		}
	}
	sizes, perItem := sizesAsRules(checks)
	d := newDraft(resolved.Version, withSizesAsBounds(checks, perItem), options)
	// A size that is only a rule bounds nothing. Where other rules need the bound, the size gives way.
	if len(sizes) > len(perItem) {
		bounded := newDraft(resolved.Version, withSizesAsBounds(checks, sizes), options)
		if needed := d.sizesNeeded(bounded, sizes); len(needed) > 0 {
			d = newDraft(resolved.Version, withSizesAsBounds(checks, slices.Concat(perItem, needed)), options)
		}
	}
	d.Floor, d.ForPolicies = resolved.Floor, forPolicies
	return d
}

// addChosen adds the encodings that were chosen to the plan.
func (d *draft) addChosen() {
	toBlame := lists.Map(d.chosen.toBlame(), func(c choice) *placement { return c.placement })
	for _, c := range d.prices.withDetails(d.chosen).choices {
		d.add(c)
		d.Entries[len(d.Entries)-1].OverBudget = c.fails() || slices.Contains(toBlame, c.placement)
	}
}

// draft is a plan whose keywords are final, with the encodings that were chosen for the other checks.
type draft struct {
	Plan
	prices budget
	chosen selection
	// asBounds are the sizes that became keywords for the sake of other rules.
	asBounds []choice
	problems report.List
}

func newDraft(v *schema.Version, checks []*placement, options Options) *draft {
	d := &draft{Plan: Plan{Keywords: schema.Overlay{}, Causes: map[*rule.Node][]Cause{}}}
	// Keywords go first, because the bounds among them make rules cheaper.
	var toPrice []*placement
	for _, p := range checks {
		if p.Format != "" {
			d.setFormat(p, p.Subject.InSchema(), p.Format)
		}
		// An error about the length would hide the author's own message.
		if p.MaxLength > 0 && p.keywordsSuffice() && !p.OwnMessage {
			d.addKeywords(p, p.Subject, rule.Schema{MaxLength: new(p.MaxLength)})
		}
		switch asKeywords := (choice{placement: p, encoding: p.asKeywords()}); {
		case p.sizeIsBound:
			d.add(asKeywords)
			// A map of scalars then counts as one value, as a list of them always does.
			if p.isRewritten() || !schema.IsScalar(p.Subject.Elem.Kind) {
				d.asBounds = append(d.asBounds, asKeywords)
			}
		case p.Clear && p.keywordsSuffice() && asKeywords.keywords != nil:
			d.add(asKeywords)
		default:
			toPrice = append(toPrice, p)
		}
	}
	d.replaceByteFormat(v, toPrice)
	d.narrowTimes(v, toPrice)

	choose := func() {
		d.prices = newBudget(options.Compiler, schema.Bounded{Overlay: maps.Clone(d.Keywords)})
		d.chosen = d.prices.withClosest(d.prices.choose(toPrice))
	}
	if choose(); options.HoistBounds && !d.chosen.keepsAllPromises() && d.hoistBounds(v) {
		choose()
	}
	if !d.chosen.keepsAllPromises() && d.declareImpliedLengths() {
		choose()
	}
	d.chosen = d.prices.confirm(d.chosen)
	return d
}

func (d *draft) add(c choice) {
	if c.keywords != nil {
		d.addKeywords(c.placement, c.host, *c.keywords)
	}
	d.Entries = append(d.Entries, c.entry())
}

func (d *draft) addKeywords(p *placement, n *rule.Node, keywords rule.Schema) {
	if why := contradiction(n, *d.Keywords.Of(n), keywords); why != "" {
		d.problems.Errorf(p.Source.Pos, diag.CodeInvalidMarker, "%s, so no value is valid", why)
	}
	d.Keywords.Add(n, keywords)
	d.Causes[n] = append(d.Causes[n], Cause{p.Check, keywords})
}

func (d *draft) setFormat(p *placement, n *rule.Node, format string) {
	d.Causes[n] = append(d.Causes[n], Cause{p.Check, rule.Schema{Format: cmp.Or(format, d.Keywords.Of(n).Format)}})
	d.Keywords.SetFormat(n, format)
}

// contradiction says why no value of a node can satisfy both sets of keywords, or is "".
func contradiction(n *rule.Node, a, b rule.Schema) string {
	above := func(low, high *int64) bool { return low != nil && high != nil && *low > *high }
	switch s := schema.Merged(a, b); {
	case a.Enum != nil && b.Enum != nil && len(schema.Common(a.Enum, b.Enum)) == 0:
		return fmt.Sprintf("the other enum on %s has none of these values", n)
	case s.Minimum != nil && s.Maximum != nil && *s.Minimum > *s.Maximum && !s.XIntOrString,
		above(s.MinLength, s.MaxLength), above(s.MinItems, s.MaxItems), above(s.MinProperties, s.MaxProperties):
		return fmt.Sprintf("with the other markers on %s, the minimum is above the maximum", n)
	}
	return ""
}

func (c choice) entry() Entry {
	e := Entry{
		Check: c.Check, Host: c.host, Keywords: c.keywords, Meaning: c.Words(),
		Cost: c.total, Release: max(c.Release, c.fitsFrom), Promise: c.promise,
		InPlace: c.InSchema() && c.host == c.Subject && (c.verbatim || c.losesRatchet),
	}
	if !c.lossless() {
		e.Loss = c.loss()
	}
	switch {
	case e.InPlace:
		e.Rules = []celRule{*c.CEL}
	case !c.unusable:
		e.Rules = c.rules
	}
	return e
}

type celRule = apiextensionsv1.ValidationRule
