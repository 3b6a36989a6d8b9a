package plan

import (
	"maps"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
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

// mostCostInputs is more bounds than anyone would add for the sake of one rule.
const mostCostInputs = 32

// costInputs returns the lists, maps and strings whose size may count toward a check's cost.
func (p *placement) costInputs(overlay schema.Overlay) []*rule.Node {
	inputs := celexpr.Inputs{p.Subject: celexpr.Whole}
	switch {
	case p.PerItem != nil:
		inputs = celexpr.Inputs{p.PerItem: celexpr.Whole}
	case p.Holds != nil:
		inputs = inputsOf(p.holds(self(p.lowest)), p.lowest)
	case p.Written != nil:
		inputs = celexpr.On(p.Subject).Inputs(p.Written.Root())
	}
	if p.CEL != nil && p.CEL.MessageExpression != "" {
		inputs.Add(inputsOf(rule.Source(p.CEL.MessageExpression, ""), p.Subject))
	}
	for _, condition := range p.Conditions {
		inputs.Add(condition.Inputs())
	}
	if p.Outer != nil {
		inputs.Add(inputsOf(p.holds(self(p.lowest)), p.lowest))
	}
	nodes := p.Subject.Below(nil)
	for n := range schema.Subtree(p.lowest) {
		switch inputs[n] {
		case celexpr.Whole:
			nodes = slices.AppendSeq(nodes, schema.Subtree(n))
		case celexpr.Counted, celexpr.Iterated:
			nodes = append(nodes, n)
		default:
		}
	}
	seen := map[*rule.Node]bool{}
	return slices.DeleteFunc(nodes, func(n *rule.Node) bool {
		sized := n.Elem != nil || n.Schema.Type == "string" && n.Kind != rule.Time && len(overlay.Of(n).Enum) == 0 || n.Schema.XIntOrString
		repeated := seen[n]
		seen[n] = true
		// No marker bounds the bytes inside an imported type, and a generated rule needs no bound on them.
		return !sized || repeated || schema.IsKey(n) || n.Kind == rule.Bytes && p.CEL == nil
	})
}

// boundSearch tries bounds out on the whole schema.
type boundSearch struct {
	budget
	all []*placement
	// wanted holds the checks that the bounds are for, with their cost inputs.
	wanted map[*placement][]*rule.Node
	// isGood reports whether a choice is what is wanted.
	isGood func(choice) bool

	// bounds are the best so far, and good the wanted choices that they give.
	bounds schema.Bounds
	good   []choice
}

// suggestBounds returns, for those of some checks that bounds can give a good encoding, the bounds that each depends
// on. They all come from one set, so that following every fix gives a schema that fits.
func suggestBounds(b budget, s selection, checks []choice, isGood func(choice) bool) map[*placement]schema.Bounds {
	if len(checks) == 0 {
		return nil
	}
	search := &boundSearch{
		budget: b, all: s.placements(),
		wanted: map[*placement][]*rule.Node{}, isGood: isGood,
	}
	counts, reachable := map[*rule.Node]bool{}, 0
	for _, c := range checks {
		search.wanted[c.placement] = nil
		if inputs := c.costInputs(b.overlay); len(inputs) <= mostCostInputs {
			search.wanted[c.placement] = inputs
			reachable++
			for _, n := range inputs {
				counts[n] = true
			}
		}
	}
	nodes := slices.DeleteFunc(slices.Collect(checks[0].version.Nodes()), func(n *rule.Node) bool { return !counts[n] })
	search.tryScales(nodes, reachable)
	search.raise(nodes)

	suggested := map[*placement]schema.Bounds{}
	for _, c := range search.good {
		suggested[c.placement] = search.neededBy(c)
	}
	return suggested
}

// tryScales bounds the nodes that have no bound, and failing that also lowers those of lists and maps, until enough
// checks are good.
func (s *boundSearch) tryScales(nodes []*rule.Node, enough int) {
	for _, lowering := range []bool{false, true} {
		for _, sc := range scales {
			trial := schema.Bounds{}
			for _, n := range nodes {
				if has := s.overlay.Bound(n); has == nil || lowering && *has > sc.of(n) && n.Elem != nil {
					trial[n] = sc.of(n)
				}
			}
			if len(trial) > 0 && len(s.good) < enough {
				s.try(trial, len(s.good)+1)
			}
		}
	}
}

// raise doubles each bound in turn, for as long as that fits. One tight place must not make all bounds tiny.
func (s *boundSearch) raise(nodes []*rule.Node) {
	const mostTrials = 64
	queue := slices.DeleteFunc(slices.Clone(nodes), func(n *rule.Node) bool { return s.bounds[n] == 0 })
	for trials := 0; len(queue) > 0 && trials < mostTrials; queue = queue[1:] {
		n, raised := queue[0], maps.Clone(s.bounds)
		if raised[n] *= 2; raised[n] > scales[0].of(n) {
			continue
		}
		if has := s.overlay.Bound(n); has != nil && raised[n] >= *has {
			delete(raised, n)
		}
		if trials++; s.try(raised, len(s.good)) && raised[n] > 0 {
			queue = append(queue, n)
		}
	}
}

// try keeps bounds that make at least some number of checks good, and break no other.
func (s *boundSearch) try(bounds schema.Bounds, least int) bool {
	chosen := s.with(bounds).choose(s.all)
	var good []choice
	for _, c := range chosen.choices {
		switch _, isWanted := s.wanted[c.placement]; {
		case chosen.overBudget(), !isWanted && c.fails():
			return false
		case isWanted && s.isGood(c):
			good = append(good, c)
		}
	}
	if len(good) >= least {
		s.bounds, s.good = bounds, good
	}
	return len(good) >= least
}

// neededBy returns those of the bounds that make a difference to a choice.
func (s *boundSearch) neededBy(c choice) schema.Bounds {
	kept, needed := maps.Clone(s.bounds), schema.Bounds{}
	for _, n := range s.wanted[c.placement] {
		bound, tried := kept[n]
		if !tried {
			continue
		}
		delete(kept, n)
		if without := s.with(kept).best(c.placement); without.rank != c.rank || without.total != c.total || !without.fits {
			kept[n], needed[n] = bound, bound
		}
	}
	return needed
}
