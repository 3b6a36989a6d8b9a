package plan

import (
	"cmp"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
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

// sizesAsRules returns the upper bounds that would be keywords, could a Go client not rewrite what they bound. Of
// those, perItem are on lists with +cel:ratchetItems, which cannot do without.
func sizesAsRules(checks []*placement) (sizes, perItem []*resolve.Check) {
	for _, p := range checks {
		if !p.Clear || p.Keywords == nil || cmp.Or(p.Keywords.MaxItems, p.Keywords.MaxProperties, p.Keywords.MaxLength) == nil {
			continue
		}
		if p.keywordsCanStand() && p.wantsRatchet && p.serverForgivesValue(kube.Keyword) && p.isRewritten() {
			sizes = append(sizes, p.Check)
			if slices.ContainsFunc(checks, func(other *placement) bool { return other.PerItem == p.Subject }) {
				perItem = append(perItem, p.Check)
			}
		}
	}
	return sizes, perItem
}

func withSizesAsBounds(checks []*placement, sizes []*resolve.Check) []*placement {
	return each(checks, func(p *placement) *placement {
		changed := *p
		changed.sizeIsBound = slices.Contains(sizes, p.Check)
		return &changed
	})
}

// sizesNeeded returns the sizes that count toward the cost of a check which fares worse than with all of them as bounds.
func (d *draft) sizesNeeded(bounded *draft, sizes []*resolve.Check) []*resolve.Check {
	if d.chosen.overBudget() {
		return sizes
	}
	withBounds := map[*resolve.Check]choice{}
	for _, c := range bounded.chosen.choices {
		withBounds[c.Check] = c
	}
	counts := map[*rule.Node]bool{}
	for _, c := range d.chosen.choices {
		other, priced := withBounds[c.Check]
		if c.fails() || c.keywords != nil && other.keywords == nil || c.weakened() && (!priced || !other.weakened() || c.rank > other.rank) {
			for _, n := range c.costInputs(d.prices.overlay) {
				counts[n] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(sizes), func(size *resolve.Check) bool { return !counts[size.Subject] })
}
