// Package plan decides how each check is enforced. It changes nothing: its result says what to add to the schema.
//
// A check is first placed (placement.go): that gives the lowest node from which a rule can see all that the check
// reads. It then has a list of encodings (encodings.go), the best first: keywords, a guarded rule, a plain rule. The
// first that keeps every promise and fits the server's cost budget is chosen (budget.go), or else the first that
// fits. What is given up is reported (diagnostics.go), with bounds that would restore it (bounds.go).
//
// The CEL itself comes from predicate.go (what must hold), guard.go (when a stored object is let off), update.go (what
// may change) and equality.go (what counts as unchanged).
package plan

import (
	"maps"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Plan is what to add to one version's schema.
type Plan struct {
	Entries []Entry
	// Keywords has the nodes that gain keywords, with all of them merged in.
	Keywords schema.Overlay
	// Hoisted are the nodes whose bound is repeated outside allOf, where the cost estimator sees it.
	Hoisted []*rule.Node
}

// Entry records what became of one check.
type Entry struct {
	Check *resolve.Check
	// Host is the node that carries Rules or Keywords.
	Host     *rule.Node
	Rules    []apiextensionsv1.ValidationRule
	Keywords *rule.Schema
	// InPlace says that Rules is the rule that the schema already has on Host.
	InPlace bool
	// Meaning is the check in words, as a message about its field.
	Meaning string
	Cost    uint64
	// Release is the oldest, from the floor upward, that takes the entry.
	Release kube.Release
	Promise
}

// Options say how to plan.
type Options struct {
	Compiler *compile.Compiler
	// HoistBounds allows Plan.Hoisted, where some rule does not fit without.
	HoistBounds bool
}

// Version plans the checks of one version.
func Version(resolved resolve.Result, options Options) (Plan, report.List) {
	plan := Plan{Keywords: schema.Overlay{}}
	var problems report.List
	add := func(c choice) {
		if c.keywords != nil {
			plan.addKeywords(c.placement, c.host, *c.keywords, &problems)
		}
		plan.Entries = append(plan.Entries, c.entry())
	}

	// Keywords go first, because the bounds among them make rules cheaper.
	var toPrice []*placement
	for _, check := range resolved.Checks {
		p := place(check, resolved.Version, resolved.Floor)
		if p.MaxLength > 0 && p.keywordsSuffice() {
			plan.addKeywords(p, p.Subject, rule.Schema{MaxLength: new(p.MaxLength)}, &problems)
		}
		if keywords := p.asKeywords(); p.Clear && p.keywordsSuffice() && keywords.keywords != nil {
			add(choice{placement: p, encoding: keywords})
		} else {
			toPrice = append(toPrice, p)
		}
	}

	prices := budget{compiler: options.Compiler, overlay: maps.Clone(plan.Keywords)}
	chosen := prices.choose(toPrice)
	if options.HoistBounds && !chosen.keepsAllPromises() {
		if plan.Hoisted = hoistBounds(resolved.Version, plan.Keywords); plan.Hoisted != nil {
			prices.overlay = maps.Clone(plan.Keywords)
			chosen = prices.choose(toPrice)
		}
	}
	problems = append(problems, diagnose(resolved, prices, chosen)...)
	for _, c := range chosen.choices {
		add(c)
	}
	return plan, problems
}

func (plan Plan) addKeywords(p *placement, n *rule.Node, keywords rule.Schema, problems *report.List) {
	if before := plan.Keywords.Of(n); before.Enum != nil && keywords.Enum != nil && len(schema.Common(before.Enum, keywords.Enum)) == 0 {
		problems.Errorf(p.Source.Pos, diag.CodeInvalidMarker, "the other enum on %s has none of these values, so no value is valid", n)
	}
	plan.Keywords.Add(n, keywords)
	above := func(low, high *int64) bool { return low != nil && high != nil && *low > *high }
	if s := plan.Keywords.Of(n); s.Minimum != nil && s.Maximum != nil && *s.Minimum > *s.Maximum && !s.XIntOrString ||
		above(s.MinLength, s.MaxLength) || above(s.MinItems, s.MaxItems) || above(s.MinProperties, s.MaxProperties) {
		problems.Errorf(p.Source.Pos, diag.CodeInvalidMarker, "with the other markers on %s, the minimum is above the maximum, so no value is valid", n)
	}
}

// hoistBounds adds to an overlay the bounds that allOf hides from the cost estimator, and returns their nodes.
func hoistBounds(v *schema.Version, overlay schema.Overlay) []*rule.Node {
	var hoisted []*rule.Node
	for n := range v.Nodes() {
		before := overlay.Bound(n)
		for _, part := range overlay.Of(n).AllOf {
			overlay.Add(n, rule.Schema{MaxLength: part.MaxLength, MaxItems: part.MaxItems, MaxProperties: part.MaxProperties})
		}
		if overlay.Bound(n) != before {
			hoisted = append(hoisted, n)
		}
	}
	return hoisted
}

func (c choice) entry() Entry {
	e := Entry{
		Check: c.Check, Host: c.host, Keywords: c.keywords, Meaning: c.meaning(),
		Cost: c.total, Release: max(c.Release, c.fitsFrom), Promise: c.promise,
		InPlace: c.InSchema() && c.host == c.Subject && (c.verbatim || c.unguarded),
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

func each[In, Out any](items []In, convert func(In) Out) []Out {
	out := make([]Out, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
