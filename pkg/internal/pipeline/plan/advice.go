package plan

import (
	"maps"
	"math"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// advice is one set of bounds for a whole schema. With it, no diagnostic is left that bounds can cure.
type advice struct {
	resolve.Result
	bounds schema.Bounds
	// after is what the schema gets with them.
	after map[*placement]choice
	// isObjectCheap says that all rules together then stay within the server's limit for one object.
	isObjectCheap bool
	// given counts the diagnostics that have the whole set.
	given int
}

const (
	// suggestedItems is a MaxItems with which +cel:ratchetItems mostly fits.
	suggestedItems = 64
	// mostPasses is far more than it takes. Each pass only adds bounds, or lowers them.
	mostPasses = 12
)

// advise finds the bounds that an author would come to by following one diagnostic after another. Bounds make room for other
// encodings, and multiply the cost of other rules, so it plans the schema again after each pass.
func (d *diagnosis) advise() *advice {
	a, chosen := &advice{Result: d.Result, bounds: schema.Bounds{}, after: map[*placement]choice{}}, d.chosen
	more := schema.Bounds{}
	for _, list := range d.NeedMaxItems {
		more[list] = max(suggestedItems, d.prices.overlay.LeastSize(list))
	}
	for range mostPasses {
		if len(more) > 0 {
			maps.Copy(a.bounds, d.ForAllUses(more))
			maps.DeleteFunc(a.bounds, func(n *rule.Node, bound int64) bool {
				return ptr.Deref(d.prices.overlay.Bound(n), math.MaxInt64) <= bound
			})
			chosen = d.prices.with(a.bounds).choose(chosen.placements())
		}
		if more = d.nextBounds(d.prices.with(maps.Clone(a.bounds)), chosen); len(more) == 0 {
			break
		}
	}
	for _, c := range chosen.choices {
		c.fits = c.fits && !chosen.overBudget()
		a.after[c.placement] = c
	}
	total, _ := d.prices.with(a.bounds).objectCost(chosen)
	a.isObjectCheap = total <= compile.ObjectBudget
	return a
}

// nextBounds returns bounds that cure some of a selection's troubles. It first tries for all at once, because bounds that are
// as generous as one rule allows may be too loose for the next.
func (d *diagnosis) nextBounds(b budget, s selection) schema.Bounds {
	failed, lossy := s.failed(), d.unwaived(b.lossy(s))
	slow := slices.DeleteFunc(s.slow(), func(c choice) bool { return d.isWaived(c, diag.CodeCELCost) })
	isSound := func(c choice) bool { return c.fits && !c.weakened() }
	searches := []func() schema.Bounds{
		func() schema.Bounds { return b.suggestBounds(s, slices.Concat(failed, lossy), isSound).all() },
		func() schema.Bounds {
			return b.suggestBounds(s, failed, func(c choice) bool { return c.fits && !c.mayAbort() }).all()
		},
		func() schema.Bounds { return b.suggestBounds(s, failed, func(c choice) bool { return c.fits }).all() },
		func() schema.Bounds { return b.lowerForEach(slow) },
		func() schema.Bounds {
			if total, costliest := b.objectCost(s); total <= compile.ObjectBudget || d.isWaived(costliest, diag.CodeCELCost) {
				return nil
			}
			return b.lowerForObject(s)
		},
	}
	for _, search := range searches {
		if bounds := search(); len(bounds) > 0 {
			return bounds
		}
	}
	return nil
}

func (d *diagnosis) unwaived(lossy []choice) []choice {
	return slices.DeleteFunc(lossy, func(c choice) bool { return d.isWaived(c, c.lossCode()) })
}

// isWaived reports whether the author has accepted a warning, and so wants no bounds for it.
func (d *diagnosis) isWaived(c choice, code diag.Code) bool {
	return c.Decl.Waives(code) || c.PerItem != nil && d.Version.Decl(c.PerItem).Waives(code)
}

// mostWithWholeSet keeps the output from growing with the square of a schema's troubles.
const mostWithWholeSet = 20

// give puts the bounds into a diagnostic, after some words that lead in to them.
func (a *advice) give(d *diag.Diagnostic, leadIn string) {
	if a.given++; a.given > mostWithWholeSet {
		d.Fix = report.EarlierBounds
		return
	}
	lines, fix := []string{leadIn}, &diag.SuggestedFix{Tightens: true, AddsBounds: true}
	var tight []*rule.Node
	fixes := a.BoundFixes(a.bounds)
	for _, bound := range fixes {
		if lines = append(lines, bound.String()); bound.Bound < ordinary.of(bound.Node) {
			tight = append(tight, bound.Node)
		}
		if edit, exists := bound.Edit(); exists {
			fix.Edits = append(fix.Edits, edit)
		}
	}
	if len(tight) > 0 {
		lines = append(lines, "ordinary objects can exceed the bound on "+firstNames(tight)+"; if yours do, make the rules simpler instead")
	}
	if len(fix.Edits) == len(fixes) {
		lines, d.SuggestedFix = append(lines, "crdcel lint --fix --add-bounds writes them"), fix
	}
	d.Fix = strings.Join(lines, "\n")
}

// ordinary are sizes that ordinary objects reach.
var ordinary = scale{entries: 16, length: 63}
