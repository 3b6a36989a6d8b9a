package plan

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/lists"
)

// choice is a check with the encoding that was chosen for it.
type choice struct {
	*placement
	encoding
	price
}

// fails reports whether no encoding fits. A hand-written rule that does not compile has been reported already.
func (c choice) fails() bool { return !c.fits && !c.IsBroken() }

// weakened reports whether the encoding fits, but gives up a promise or can refuse a valid object.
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
	return lists.Map(s.choices, func(c choice) *placement { return c.placement })
}

func (s selection) overBudget() bool { return s.total > compile.SchemaBudget }

func (s selection) keepsAllPromises() bool {
	return !s.overBudget() && !slices.ContainsFunc(s.choices, func(c choice) bool { return c.fails() || c.weakened() })
}

// firstThatFits returns the best of the allowed encodings that fits, and is cheaper than limit.
func (b budget) firstThatFits(p *placement, limit uint64, allowed func(encoding) bool) (choice, bool) {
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
		if c, found := b.firstThatFits(p, compile.SchemaBudget, allowed); found {
			return c
		}
	}
	return choice{placement: p}
}

// withClosest gives each check for which nothing fits the encoding that comes closest.
func (b budget) withClosest(s selection) selection {
	return newSelection(lists.Map(s.choices, func(chosen choice) choice {
		if chosen.fits {
			return chosen
		}
		var closest choice
		for e := range b.encodings(chosen.placement) {
			c := choice{placement: chosen.placement, encoding: e, price: b.price(chosen.placement, e)}
			if closest.placement == nil || c.isCloserThan(closest) {
				closest = c
			}
		}
		return closest
	}))
}

// isCloserThan reports whether c is the better one to name in an error about cost. The other ranks higher, and so wins
// unless it cannot be written, does not compile, or costs twice as much.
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
	s := newSelection(lists.Map(checks, b.best))
	// Make the costliest cheaper, one at a time: first in ways that lose nothing.
	for _, allowed := range preferences {
		cannotShrink := map[*placement]bool{}
		for s.overBudget() {
			i := s.costliestBut(cannotShrink)
			// Weakening a cheap rule cannot be what makes the schema fit.
			if i < 0 || s.choices[i].total < compile.SchemaBudget/10_000 {
				break
			}
			old := s.choices[i]
			cheaper, found := b.firstThatFits(old.placement, old.total-old.total/10, allowed) // A smaller gain is not worth it.
			cannotShrink[old.placement] = !found
			if found {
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
