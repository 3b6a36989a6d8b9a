package plan

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// runTimePrice returns the most that an encoding's rules can cost on a valid object.
//
// The server's estimate lets whatever has no bound fill a whole request, which no real object does. So there, modest
// sizes stand in, and only the bounds that the author declared can put a rule over the server's limit.
func (b budget) runTimePrice(p *placement, e encoding) price {
	if p.Pairwise && p.PerItem == nil {
		return b.price(p, e) // Comparing every two items soon does reach the estimate.
	}
	// Older estimators do not know the length of every kind of value, and newer ones mix lengths up.
	at := budget{compiler: b.compiler, overlay: Modestly(b.overlay)}.target(kube.Libraries, p, e)
	return priceOf(e, func(terms []celRule) compile.Result { return b.compiler.Any(at, terms) })
}

// Modestly gives all that has no bound the size that it has in an ordinary object.
func Modestly(overlay schema.Bounded) schema.Bounded {
	return overlay.Assuming(scale{entries: 4, length: 64}.of)
}

// slow returns the choices that may be aborted, the costliest first.
func (s selection) slow() []choice {
	slow := slices.DeleteFunc(slices.Clone(s.choices), func(c choice) bool { return !c.fits || !c.mayAbort() })
	slices.SortStableFunc(slow, func(a, b choice) int { return cmp.Compare(b.once, a.once) })
	return slow
}

// lowerForEach returns smaller bounds at which some choices cannot be aborted, as far as it finds any.
func (b budget) lowerForEach(slow []choice) schema.Bounds {
	lowered := schema.Bounds{}
	for _, c := range slow {
		if trial := maps.Clone(lowered); b.lowerFor(c, trial) {
			lowered = trial
		}
	}
	return lowered
}

// lowerFor lowers bounds until a choice cannot be aborted. It reports whether it got there.
func (b budget) lowerFor(c choice, lowered schema.Bounds) bool {
	once := func(trial budget) uint64 { return trial.runTimePrice(c.placement, c.encoding).once }
	for once(b.with(lowered)) > compile.RunBudget {
		halved := b.with(lowered).halveOne(c, once)
		if halved == nil {
			return false
		}
		maps.Copy(lowered, halved)
	}
	return true
}

// halveOne returns the bound of a choice whose halving lowers a cost most, or nil if none does. A saving counts for more
// where there is more to spare. Else an outer list would go down to one item, and leave hundreds to the lists inside it.
func (b budget) halveOne(c choice, cost func(budget) uint64) schema.Bounds {
	var best schema.Bounds
	before, bestGain := float64(cost(b)), 0.0
	for _, n := range c.costInputs(b.overlay) {
		bound := b.overlay.Bound(n)
		if bound == nil && c.Pairwise && n == c.Subject {
			bound = new(2 * scales[0].entries)
		}
		if bound == nil || *bound < 2 {
			continue
		}
		trial := schema.Bounds{n: powerOfTwoBelow(*bound)}
		if gain := (before - float64(cost(b.with(trial)))) * float64(*bound) / float64(ordinary.of(n)); gain > bestGain {
			best, bestGain = trial, gain
		}
	}
	return best
}

// objectCost returns the most that the generated rules together can cost on a valid object, and the costliest of them.
func (b budget) objectCost(s selection) (total uint64, costliest choice) {
	var most uint64
	for _, c := range s.choices {
		if !c.fits || c.verbatim {
			continue
		}
		// Pricing again is slow, and a cheap rule cannot be what passes the limit.
		cost := c.total
		if s.total > compile.ObjectBudget && cost > compile.ObjectBudget/1000 {
			cost = min(cost, b.runTimePrice(c.placement, c.encoding).total)
		}
		if total += cost; cost > most {
			most, costliest = cost, c
		}
	}
	return total, costliest
}

// lowerForObject returns bounds at which the generated rules together cannot be aborted, or nil.
func (b budget) lowerForObject(s selection) schema.Bounds {
	lowered := schema.Bounds{}
	for {
		total, c := b.with(lowered).objectCost(s)
		if total <= compile.ObjectBudget {
			return lowered
		}
		halved := b.with(lowered).halveOne(c, func(trial budget) uint64 { return trial.runTimePrice(c.placement, c.encoding).total })
		if halved == nil {
			return nil
		}
		maps.Copy(lowered, halved)
	}
}

func powerOfTwoBelow(n int64) int64 { return 1 << (bits.Len64(uint64(n-1)) - 1) }
