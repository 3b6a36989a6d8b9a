package plan

import (
	"cmp"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// budget prices encodings as the server would, under some bounds.
type budget struct {
	compiler *compile.Compiler
	overlay  schema.Overlay
}

func (b budget) with(bounds schema.Bounds) budget {
	return budget{compiler: b.compiler, overlay: b.overlay.With(bounds)}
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
	// rank is the encoding's place among those of the check.
	rank int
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
	result := b.priceAt(p.Release, e)
	if !result.fits && !p.floor.Stated {
		if newer := b.releaseNeeded(p); newer > p.Release {
			result = b.priceAt(newer, e)
			result.fitsFrom = newer
		}
	}
	return result
}

// priceAt returns the worst price on a release and all later ones.
func (b budget) priceAt(release kube.Release, e encoding) price {
	var result price
	for _, r := range e.rules {
		compiled := b.compiler.CompileOnward(compile.Target{Node: e.host, Release: release, Overlay: b.overlay}, r)
		result.total = compile.Add(result.total, compiled.Total())
		result.costliest = max(result.costliest, compiled.Cost, compiled.MessageCost)
		result.once = max(result.once, compiled.OnceCost)
		result.byMessage = compiled.MessageCost > compile.RuleBudget && compiled.Cost <= compile.RuleBudget
		result.compileError = cmp.Or(result.compileError, compiled.Error, compiled.MessageError)
	}
	result.fits = result.compileError == "" && result.costliest <= compile.RuleBudget
	return result
}

// first returns the best encoding that fits, is cheaper than limit and, if asked, gives nothing up.
func (b budget) first(p *placement, lossless bool, limit uint64) (choice, bool) {
	rank := -1
	for e := range p.encodings(b.overlay) {
		if rank++; lossless && !e.lossless() {
			continue
		}
		if priced := b.price(p, e); priced.fits && priced.total < limit {
			if priced.once > compile.RunBudget && !p.verbatim {
				priced.once = b.runTimePrice(p, e).once
			}
			return choice{placement: p, encoding: e, price: priced, rank: rank}, true
		}
	}
	return choice{}, false
}

// best returns the encoding for a check, were it alone. If none fits, it is the one that comes closest.
func (b budget) best(p *placement) choice {
	for _, lossless := range []bool{true, false} {
		if c, found := b.first(p, lossless, compile.SchemaBudget); found {
			return c
		}
	}
	var closest choice
	rank := 0
	for e := range p.encodings(b.overlay) {
		if c := (choice{placement: p, encoding: e, price: b.price(p, e), rank: rank}); rank == 0 || c.isCloserThan(closest) {
			closest = c
		}
		rank++
	}
	return closest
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
	s := selection{choices: each(checks, b.best)}
	for _, c := range s.choices {
		if c.fits {
			s.total += c.total
		}
	}
	// Make the costliest cheaper, one at a time: first in ways that lose nothing.
	for _, lossless := range []bool{true, false} {
		cheapest := map[*placement]bool{}
		for s.overBudget() {
			i := s.costliestBut(cheapest)
			// Weakening a cheap rule cannot be what makes the schema fit.
			if i < 0 || s.choices[i].total < compile.SchemaBudget/10_000 {
				break
			}
			old := s.choices[i]
			cheaper, found := b.first(old.placement, lossless, old.total-old.total/10)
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
	for i, c := range s.choices {
		if c.fits && !leftOut[c.placement] && (costliest < 0 || c.total > s.choices[costliest].total) {
			costliest = i
		}
	}
	return costliest
}
