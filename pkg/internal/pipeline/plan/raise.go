package plan

import (
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/equality"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// raise returns a trial's bounds, each doubled in turn for as long as encodings that are as good fit. One tight place must not
// make all bounds tiny. A bound that the author declared is lowered no further than it must be.
func (s *boundSearch) raise(t trial, nodes []*rule.Node) schema.Bounds {
	r := &raiser{budget: s.budget, bounds: maps.Clone(t.bounds), chosen: t.chosen, affects: map[*rule.Node][]int{}}
	r.chosen.choices = slices.Clone(t.chosen.choices)
	for i, c := range t.chosen.choices {
		for _, n := range c.costInputs(s.overlay) {
			r.affects[n] = append(r.affects[n], i)
		}
	}
	queue := slices.DeleteFunc(slices.Clone(nodes), func(n *rule.Node) bool { return t.bounds[n] == 0 })
	for ; len(queue) > 0 && r.estimated < mostEstimated; queue = queue[1:] {
		n := queue[0]
		declared, next := s.overlay.Bound(n), 2*r.bounds[n]
		if declared != nil {
			next = min(next, *declared)
		}
		if next == r.bounds[n] || next > scales[0].of(n) {
			continue
		}
		if r.try(n, next) {
			queue = append(queue, n)
		} else if declared != nil {
			r.bisect(n, next)
		}
	}
	maps.DeleteFunc(r.bounds, func(n *rule.Node, bound int64) bool { return ptr.Equal(s.overlay.Bound(n), &bound) })
	return r.bounds
}

// raiser changes one bound at a time, and estimates only the choices that it affects.
type raiser struct {
	budget
	bounds schema.Bounds
	chosen selection
	// affects holds the indexes of the choices toward whose cost a node counts.
	affects map[*rule.Node][]int
	// estimated is the length of all the rules that it has priced.
	estimated int
}

// mostEstimated limits the time for raising, in a way that gives the same answer on every machine.
const mostEstimated = 50 * equality.LongestRule

// try keeps a bound if every choice that fitted still does.
func (r *raiser) try(n *rule.Node, bound int64) bool {
	raised, total := r.with(r.bounds).with(schema.Bounds{n: bound}), r.chosen.total
	repriced := map[int]choice{}
	for _, i := range r.affects[n] {
		before := r.chosen.choices[i]
		if !before.fits {
			continue
		}
		for _, priced := range before.rules {
			r.estimated += len(priced.Rule)
		}
		after := raised.choiceOf(before.placement, before.encoding)
		if !after.fits && !before.weakened() {
			// Another encoding may be as good, and cheaper for a longer list.
			if other := raised.best(before.placement); !other.weakened() {
				after = other
			}
		}
		if total += after.total - before.total; !after.fits || total > compile.SchemaBudget || after.mayAbort() && !before.mayAbort() {
			return false
		}
		repriced[i] = after
	}
	for i, c := range repriced {
		r.chosen.choices[i] = c
	}
	r.bounds[n], r.chosen.total = bound, total
	return true
}

// bisect raises a bound to the highest that fits, given one that does not.
func (r *raiser) bisect(n *rule.Node, tooHigh int64) {
	for r.bounds[n]+1 < tooHigh {
		if middle := (r.bounds[n] + tooHigh) / 2; !r.try(n, middle) {
			tooHigh = middle
		}
	}
}
