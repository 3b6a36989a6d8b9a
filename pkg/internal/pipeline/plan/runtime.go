package plan

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// runTimeCost returns the most that one evaluation of an encoding's rules can cost on a valid object.
//
// The server's estimate lets whatever has no bound fill a whole request, which no real object does. So there, modest
// sizes stand in, and only the bounds that the author declared can put a rule over the server's limit.
func (b budget) runTimeCost(p *placement, e encoding) uint64 {
	if p.Pairwise && p.PerItem == nil {
		return b.price(p, e).once // Comparing every two items soon does reach the estimate.
	}
	modest, assumed := scale{entries: 4, length: 64}, schema.Bounds{}
	for n := range schema.Subtree(e.host) {
		if b.overlay.Bound(n) == nil && n.Kind != rule.Struct {
			assumed[n] = modest.of(n)
		}
	}
	// Only the newest estimator knows the length of every kind of value.
	return b.with(assumed).priceAt(kube.Newest, e).once
}

// slow returns the choices that may be aborted, the costliest first.
func (s selection) slow() []choice {
	slow := slices.DeleteFunc(slices.Clone(s.choices), func(c choice) bool { return !c.fits || !c.mayAbort() })
	slices.SortStableFunc(slow, func(a, b choice) int { return cmp.Compare(b.once, a.once) })
	return slow
}

// lowerBounds returns, for the choices that may be aborted, bounds at which none can be.
func lowerBounds(b budget, chosen selection) map[*placement]schema.Bounds {
	lowered := schema.Bounds{}
	// Lower bounds make room for more precise encodings, which may need lower bounds still.
	for s := chosen; len(s.slow()) > 0; s = b.with(lowered).choose(s.placements()) {
		before := maps.Clone(lowered)
		for _, c := range s.slow() {
			if !b.lowerFor(c, lowered) {
				return nil
			}
		}
		if maps.Equal(before, lowered) {
			return nil
		}
	}
	suggested := map[*placement]schema.Bounds{}
	for _, c := range chosen.slow() {
		inputs := c.costInputs(b.overlay)
		suggested[c.placement] = maps.Clone(lowered)
		maps.DeleteFunc(suggested[c.placement], func(n *rule.Node, _ int64) bool { return !slices.Contains(inputs, n) })
	}
	return suggested
}

// lowerFor halves whichever bound helps a choice most, until it cannot be aborted. It reports whether it got there.
func (b budget) lowerFor(c choice, lowered schema.Bounds) bool {
	inputs := c.costInputs(b.overlay)
	for cost := b.with(lowered).runTimeCost(c.placement, c.encoding); cost > compile.RunBudget; {
		var best schema.Bounds
		current := b.with(lowered)
		for _, n := range inputs {
			bound := current.overlay.Bound(n)
			if bound == nil && c.Pairwise && n == c.Subject {
				bound = new(2 * scales[0].entries)
			}
			if bound == nil || *bound < 2 || !schema.Contains(c.host, n) {
				continue
			}
			trial := schema.Bounds{n: powerOfTwoBelow(*bound)}
			if trialCost := current.with(trial).runTimeCost(c.placement, c.encoding); trialCost < cost {
				best, cost = trial, trialCost
			}
		}
		if best == nil {
			return false
		}
		maps.Copy(lowered, best)
	}
	return true
}

func powerOfTwoBelow(n int64) int64 { return 1 << (bits.Len64(uint64(n-1)) - 1) }
