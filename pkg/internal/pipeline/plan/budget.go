package plan

import (
	"cmp"
	"iter"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/equality"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// budget prices encodings as the server would, under some bounds.
type budget struct {
	compiler *compile.Compiler
	overlay  schema.Bounded
	encoders map[*placement]*encoder
	items    equality.ItemComparisons
}

func newBudget(compiler *compile.Compiler, overlay schema.Bounded) budget {
	return budget{compiler: compiler, overlay: overlay, encoders: map[*placement]*encoder{}, items: equality.ItemComparisons{}}
}

func (b budget) with(bounds schema.Bounds) budget {
	return newBudget(b.compiler, b.overlay.With(bounds))
}

// encodings lists the ways to enforce a check, the best first.
func (b budget) encodings(p *placement) iter.Seq[encoding] {
	if b.encoders[p] == nil {
		b.encoders[p] = p.encoder(b.overlay, b.items)
	}
	return b.encoders[p].encodings
}

// price is what an encoding costs.
type price struct {
	total uint64
	// costliest is the cost of its costliest rule or messageExpression.
	costliest uint64
	// once is the most that one evaluation of a rule can cost.
	once uint64
	// fits says that all its rules compile, and that each is within the budget for one rule.
	fits bool
	// byMessage says that only a messageExpression is over that budget.
	byMessage    bool
	compileError string
	// fitsFrom is set if a hand-written rule fits only from that release on, and the user has not stated an older floor.
	fitsFrom kube.Release
}

func (b budget) price(p *placement, e encoding) price {
	if p.IsBroken() || e.unusable {
		return price{}
	}
	result := b.priceAt(p.Release, p, e)
	if !result.fits && !p.floor.Stated {
		if newer := b.releaseNeeded(p); newer > p.Release {
			result = b.priceAt(newer, p, e)
			result.fitsFrom = newer
		}
	}
	return result
}

func (b budget) target(release kube.Release, p *placement, e encoding) compile.Target {
	return compile.Target{Node: e.host, Release: release, CheckedOn: p.Release, Overlay: b.overlay}
}

// priceAt returns the worst price on a release and all later ones.
func (b budget) priceAt(release kube.Release, p *placement, e encoding) price {
	return priceOf(e, func(terms []celRule) compile.Result { return b.compiler.AnyOnward(b.target(release, p, e), terms) })
}

func priceOf(e encoding, estimate func(terms []celRule) compile.Result) price {
	var result price
	for i := range e.rules {
		compiled := estimate(e.parts(i))
		result.total = compile.Add(result.total, compiled.Total())
		result.costliest = max(result.costliest, compiled.Cost, compiled.MessageCost)
		result.once = max(result.once, compiled.OnceCost)
		result.byMessage = compiled.MessageCost > compile.RuleBudget && compiled.Cost <= compile.RuleBudget
		result.compileError = cmp.Or(result.compileError, compiled.Error, compiled.MessageError)
	}
	result.fits = result.compileError == "" && result.costliest <= compile.RuleBudget
	return result
}

// choiceOf prices an encoding, for what it can cost at run time too.
func (b budget) choiceOf(p *placement, e encoding) choice {
	c := choice{placement: p, encoding: e, price: b.price(p, e)}
	if c.fits && c.mayAbort() {
		c.once = b.runTimePrice(p, e).once
	}
	return c
}

// mayFit reports whether an encoding can fit and be cheaper than limit. It stops at the first rule that says no, and
// asks only the oldest release, so that most encodings are ruled out by a rule that they share.
func (b budget) mayFit(p *placement, e encoding, limit uint64) bool {
	if p.IsBroken() || e.unusable {
		return false
	}
	if p.CEL != nil && !p.floor.Stated {
		return true // It may be priced from a later release on.
	}
	var total uint64
	for i := range e.rules {
		for _, part := range e.parts(i) {
			compiled := b.compiler.Compile(b.target(p.Release, p, e), part)
			if total = compile.Add(total, compiled.Total()); !compiled.Fits() || total >= limit {
				return false
			}
		}
	}
	return true
}
