package plan

import (
	"maps"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// scale is a bound for lists and maps, and one for strings.
type scale struct{ entries, length int64 }

func (s scale) of(n *rule.Node) int64 {
	if n.Elem != nil {
		return s.entries
	}
	return s.length
}

// scales are tried in turn, the most generous first.
var scales = []scale{
	{256, 1024}, {128, 256}, {64, 256}, {32, 256}, {32, 64}, {16, 256}, {16, 64}, {8, 64}, {4, 64}, {2, 32}, {1, 16},
}

// leastFormattedLength is as far as a declared length is lowered where a format or pattern may need some of it.
const leastFormattedLength = 128

// boundSearch looks for bounds under which some checks get a good encoding. Planning the whole schema is slow, so it
// does that for a few scales and for its answer. In between, it keeps the encodings and only estimates their cost.
type boundSearch struct {
	budget
	all []*placement
	// wanted holds the checks that the bounds are for, with the nodes whose bounds may change for them.
	wanted map[*placement][]*rule.Node
	// isGood reports whether a choice is what is wanted.
	isGood func(choice) bool
}

// suggestions holds the bounds that would help each check.
type suggestions map[*placement]schema.Bounds

func (s suggestions) all() schema.Bounds {
	all := schema.Bounds{}
	for _, some := range s {
		maps.Copy(all, some)
	}
	return all
}

// trial is the outcome of planning the whole schema with some bounds.
type trial struct {
	bounds schema.Bounds
	chosen selection
	// good are the wanted checks that got a good encoding. There are none if the bounds break another check.
	good []choice
}

// suggestBounds returns the bounds with which some checks get a good encoding. A check that none help is left out. All
// come from one set that has been tried, so that an author who follows every fix gets a schema that fits.
func (b budget) suggestBounds(s selection, checks []choice, isGood func(choice) bool) suggestions {
	if len(checks) == 0 {
		return nil
	}
	search := &boundSearch{budget: b, all: s.placements(), wanted: map[*placement][]*rule.Node{}, isGood: isGood}
	counts := map[*rule.Node]bool{}
	for _, c := range checks {
		inputs := c.worthBounding(b.overlay)
		search.wanted[c.placement] = inputs
		for _, n := range inputs {
			counts[n] = true
		}
	}
	nodes := slices.DeleteFunc(slices.Collect(checks[0].Version.Nodes()), func(n *rule.Node) bool { return !counts[n] })
	found := search.tryScales(nodes)
	// The estimates can be wrong, because other bounds can give other encodings.
	for _, bounds := range []schema.Bounds{search.raise(found, nodes), found.bounds} {
		needed := search.needed(found.good, bounds)
		if all := needed.all(); maps.Equal(all, found.bounds) || len(search.try(all).good) >= len(found.good) {
			return needed
		}
	}
	suggested := suggestions{}
	for _, c := range found.good {
		suggested[c.placement] = only(found.bounds, search.wanted[c.placement])
	}
	return suggested
}

func only(bounds schema.Bounds, nodes []*rule.Node) schema.Bounds {
	some := schema.Bounds{}
	for _, n := range nodes {
		if bound, has := bounds[n]; has {
			some[n] = bound
		}
	}
	return some
}

// try plans the whole schema with some bounds.
func (s *boundSearch) try(bounds schema.Bounds) trial {
	t := trial{bounds: bounds, chosen: s.with(bounds).choose(s.all)}
	for _, c := range t.chosen.choices {
		switch _, isWanted := s.wanted[c.placement]; {
		case t.chosen.overBudget(), !isWanted && c.fails():
			return trial{}
		case isWanted && s.isGood(c):
			t.good = append(t.good, c)
		}
	}
	return t
}

// tryScales bounds the nodes that have no bound. While that leaves checks without a good encoding, it also lowers the
// bounds of lists and maps, and then those of strings.
func (s *boundSearch) tryScales(nodes []*rule.Node) trial {
	var best trial
	var tightest schema.Bounds
	for _, mayLower := range []func(*rule.Node) bool{
		func(*rule.Node) bool { return false },
		func(n *rule.Node) bool { return n.Elem != nil },
		func(*rule.Node) bool { return true },
	} {
		candidates := lists.Map(scales, func(sc scale) schema.Bounds { return s.scaled(nodes, sc, mayLower) })
		candidates = slices.DeleteFunc(slices.CompactFunc(candidates, maps.Equal), func(bounds schema.Bounds) bool { return len(bounds) == 0 })
		if len(candidates) == 0 || len(best.good) == len(s.wanted) || maps.Equal(tightest, candidates[len(candidates)-1]) {
			continue
		}
		tightest = candidates[len(candidates)-1]
		if t := s.mostGenerous(candidates, len(best.good)); len(t.good) > len(best.good) {
			best = t
		}
	}
	return best
}

// scaled gives a scale's bounds to the nodes that have none, and to those with a higher one that may be lowered.
func (s *boundSearch) scaled(nodes []*rule.Node, sc scale, mayLower func(*rule.Node) bool) schema.Bounds {
	bounds := schema.Bounds{}
	for _, n := range nodes {
		bound, has := max(sc.of(n), s.overlay.LeastSize(n)), s.overlay.Bound(n)
		if keywords := s.overlay.Of(n); has != nil && keywords.Format+keywords.Pattern != "" {
			bound = max(bound, leastFormattedLength)
		}
		if has == nil || *has > bound && mayLower(n) {
			bounds[n] = bound
		}
	}
	return bounds
}

// mostGenerous returns the trial of the loosest candidate that helps as many checks as the tightest, which is the last.
// It does not search if the tightest helps no more than toBeat.
func (s *boundSearch) mostGenerous(candidates []schema.Bounds, toBeat int) trial {
	best := s.try(candidates[len(candidates)-1])
	if len(best.good) <= toBeat {
		return best
	}
	// The most generous often does, so the bisection starts there.
	for low, high, next := 0, len(candidates)-1, 0; low < high; next = (low + high) / 2 {
		if t := s.try(candidates[next]); len(t.good) >= len(best.good) {
			best, high = t, next
		} else {
			low = next + 1
		}
	}
	return best
}

// needed returns for each choice those of the bounds that make a difference to it.
func (s *boundSearch) needed(choices []choice, bounds schema.Bounds) suggestions {
	needed := suggestions{}
	for _, c := range choices {
		kept := only(bounds, s.wanted[c.placement])
		want := s.with(kept).price(c.placement, c.encoding).total
		for _, n := range s.wanted[c.placement] {
			bound, tried := kept[n]
			if delete(kept, n); tried && (s.with(kept).price(c.placement, c.encoding).total != want) {
				kept[n] = bound
			}
		}
		needed[c.placement] = kept
	}
	return needed
}
