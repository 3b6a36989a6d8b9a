package plan

import (
	"cmp"
	"iter"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// budget prices encodings as the server would, under some bounds.
type budget struct {
	compiler *compile.Compiler
	overlay  schema.Bounded
	encoders map[*placement]*encoder
	items    itemComparisons
}

func newBudget(compiler *compile.Compiler, overlay schema.Bounded) budget {
	return budget{compiler: compiler, overlay: overlay, encoders: map[*placement]*encoder{}, items: itemComparisons{}}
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

// choice is a check with the encoding that was chosen for it.
type choice struct {
	*placement
	encoding
	price
}

// fails reports whether no encoding fits. A hand-written rule that does not compile has been reported already.
func (c choice) fails() bool { return !c.fits && !c.IsBroken() }

func (c choice) weakened() bool { return c.losesPromise() || c.fits && c.mayAbort() }

func (c choice) losesPromise() bool { return c.fits && !c.lossless() && !c.IsRepair() }

// mayAbort reports whether the server may give up on a valid object, because checking it takes too long.
func (c choice) mayAbort() bool { return !c.verbatim && c.once > compile.RunBudget }

// selection is a choice for every check.
type selection struct {
	choices []choice
	// total is the cost of those that fit.
	total uint64
}

func newSelection(choices []choice) selection {
	s := selection{choices: choices}
	for _, c := range choices {
		if c.fits {
			s.total += c.total
		}
	}
	return s
}

func (s selection) placements() []*placement {
	return each(s.choices, func(c choice) *placement { return c.placement })
}

func (s selection) overBudget() bool { return s.total > compile.SchemaBudget }

func (s selection) keepsAllPromises() bool {
	return !s.overBudget() && !slices.ContainsFunc(s.choices, func(c choice) bool { return c.fails() || c.weakened() })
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
	var result price
	for i := range e.rules {
		compiled := b.compiler.AnyOnward(b.target(release, p, e), e.parts(i))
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

// first returns the best of the allowed encodings that fits, and is cheaper than limit.
func (b budget) first(p *placement, limit uint64, allowed func(encoding) bool) (choice, bool) {
	for e := range b.encodings(p) {
		if !allowed(e) || !b.mayFit(p, e, limit) {
			continue
		}
		if c := b.choiceOf(p, e); c.fits && c.total < limit {
			return c, true
		}
	}
	return choice{}, false
}

// preferences say which encodings to look at: first those that give nothing up, and then all.
var preferences = []func(encoding) bool{encoding.lossless, func(encoding) bool { return true }}

// best returns the encoding for a check, were it alone. If none fits, the choice has no encoding.
func (b budget) best(p *placement) choice {
	for _, allowed := range preferences {
		if c, found := b.first(p, compile.SchemaBudget, allowed); found {
			return c
		}
	}
	return choice{placement: p}
}

// withClosest gives each check for which nothing fits the encoding that comes closest.
func (b budget) withClosest(s selection) selection {
	return newSelection(each(s.choices, func(chosen choice) choice {
		if chosen.fits {
			return chosen
		}
		var closest choice
		for e := range b.encodings(chosen.placement) {
			if c := (choice{placement: chosen.placement, encoding: e, price: b.price(chosen.placement, e)}); closest.placement == nil || c.isCloserThan(closest) {
				closest = c
			}
		}
		return closest
	}))
}

// isCloserThan reports whether c tells more about why nothing fits than an encoding that ranks higher.
func (c choice) isCloserThan(other choice) bool {
	switch {
	case c.unusable:
		return false
	case c.compileError != "":
		return other.unusable
	}
	return other.unusable || other.compileError != "" || c.costliest < other.costliest/2
}

// choose picks an encoding for each check, so that each rule fits its budget and, if possible, all fit the schema's.
func (b budget) choose(checks []*placement) selection {
	s := newSelection(each(checks, b.best))
	// Make the costliest cheaper, one at a time: first in ways that lose nothing.
	for _, allowed := range preferences {
		cheapest := map[*placement]bool{}
		for s.overBudget() {
			i := s.costliestBut(cheapest)
			// Weakening a cheap rule cannot be what makes the schema fit.
			if i < 0 || s.choices[i].total < compile.SchemaBudget/10_000 {
				break
			}
			old := s.choices[i]
			cheaper, found := b.first(old.placement, old.total-old.total/10, allowed)
			if cheapest[old.placement] = !found; found {
				s.choices[i], s.total = cheaper, s.total-old.total+cheaper.total
			}
		}
	}
	return s
}

// costliestBut returns the index of the costliest choice that fits and is not left out, or -1.
func (s selection) costliestBut(leftOut map[*placement]bool) int {
	costliest := -1
	for i := range s.choices {
		if c := &s.choices[i]; c.fits && (costliest < 0 || c.total > s.choices[costliest].total) && !leftOut[c.placement] {
			costliest = i
		}
	}
	return costliest
}
