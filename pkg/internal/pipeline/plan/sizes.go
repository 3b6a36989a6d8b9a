package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// hoistBounds repeats the bounds that allOf hides from the cost estimator, and reports whether there were any.
func (d *draft) hoistBounds(v *schema.Version) bool {
	notes := len(d.Notes)
	for n := range v.Nodes() {
		before := d.Keywords.Bound(n)
		for _, part := range d.Keywords.Of(n).AllOf {
			d.Keywords.Add(n, rule.Schema{MaxLength: part.MaxLength, MaxItems: part.MaxItems, MaxProperties: part.MaxProperties})
		}
		if d.Keywords.Bound(n) != before {
			d.Notes = append(d.Notes, Note{n, "repeated the bound outside allOf, where the cost estimator sees it"})
		}
	}
	return len(d.Notes) > notes
}

// sizesAsRules returns the maximum sizes that become guarded rules, and not keywords, because what they limit can change
// and keep its size. perItem are those of them on a list with +cel:ratchetItems, which needs the keyword in any case.
func sizesAsRules(checks []*placement) (sizes, perItem []*lower.Check) {
	for _, p := range checks {
		if !p.Clear || p.Keywords == nil || cmp.Or(p.Keywords.MaxItems, p.Keywords.MaxProperties, p.Keywords.MaxLength) == nil {
			continue
		}
		if p.keywordsFitSubject() && p.wantsRatchet && p.serverForgivesValue(kube.Keyword) && p.keywordSeesMore() {
			sizes = append(sizes, p.Check)
			if slices.ContainsFunc(checks, func(other *placement) bool { return other.PerItem == p.Subject }) {
				perItem = append(perItem, p.Check)
			}
		}
	}
	return sizes, perItem
}

// withSizesAsBounds returns copies of the checks, in which some sizes must become keywords.
func withSizesAsBounds(checks []*placement, sizes []*lower.Check) []*placement {
	return lists.Map(checks, func(p *placement) *placement {
		changed := *p
		changed.sizeIsBound = slices.Contains(sizes, p.Check)
		return &changed
	})
}

// sizesNeeded returns those of some maximum sizes that must be keywords, because as rules they give the cost estimator no
// bound. They are rules in d, and keywords in bounded. One is needed if a check whose cost depends on it does worse in d.
// If d is over the budget, all are.
func (d *draft) sizesNeeded(bounded *draft, sizes []*lower.Check) []*lower.Check {
	if d.chosen.overBudget() {
		return sizes
	}
	withBounds := map[*lower.Check]choice{}
	for _, c := range bounded.chosen.choices {
		withBounds[c.Check] = c
	}
	isNeeded := map[*rule.Node]bool{}
	for _, c := range d.chosen.choices {
		other, priced := withBounds[c.Check]
		fellBackToKeywords := c.keywords != nil && other.keywords == nil
		isWeaker := c.weakened() && (!priced || !other.weakened() || c.rank > other.rank)
		if c.fails() || fellBackToKeywords || isWeaker {
			for _, n := range c.costInputs(d.prices.overlay) {
				isNeeded[n] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(sizes), func(size *lower.Check) bool { return !isNeeded[size.Subject] })
}

// declareImpliedLengths adds the maxLength that a check implies, where a check does badly for want of it. It reports whether
// it has added any. The server may not forgive a longer value there, which is why they are not all added at once.
func (d *draft) declareImpliedLengths() bool {
	isWanted := map[*rule.Node]bool{}
	for _, c := range d.chosen.choices {
		if c.fails() || c.weakened() || d.chosen.overBudget() {
			for _, n := range c.costInputs(d.prices.overlay) {
				isWanted[n] = true
			}
		}
	}
	notes := len(d.Notes)
	for _, c := range d.chosen.choices {
		if c.MaxLength > 0 && c.IsUnconditional() && isWanted[c.Subject] && d.Keywords.Bound(c.Subject) == nil {
			d.addKeywords(c.placement, c.Subject, rule.Schema{MaxLength: new(c.MaxLength)})
			d.Notes = append(d.Notes, Note{c.Subject, fmt.Sprintf("declared the maxLength %d that %s implies", c.MaxLength, c.Marker.Name())})
		}
	}
	return len(d.Notes) > notes
}
