package lint

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/rule"
)

// neighbours returns the other rules on a rule's node that may refuse, with a proper message, an object that lacks a field.
type neighbours func(absent *rule.Node) []celexpr.Rule

// readers says which of the written rules on one node read what.
type readers struct {
	rulesOf  map[*rule.Node][]int
	inputsOf [][]*rule.Node
}

func (v plannedVersion) readersOn(host *rule.Node) readers {
	if known, found := v.readers[host]; found {
		return known
	}
	r := readers{rulesOf: map[*rule.Node][]int{}}
	for i, w := range v.written[host] {
		inputs := w.Inputs()
		delete(inputs, host)
		r.inputsOf = append(r.inputsOf, inputs.Sorted())
		for n := range inputs {
			r.rulesOf[n] = append(r.rulesOf[n], i)
		}
	}
	v.readers[host] = r
	return r
}

// mostNeighbours keeps the time for all rules of a node from growing with their square.
const mostNeighbours = 16

// beside returns a rule's neighbours. Of too many, it takes those that read the absent field, then those that share an
// input with them, and so on. Those that share another input with the rule come last.
func (v plannedVersion) beside(w written) neighbours {
	return func(absent *rule.Node) []celexpr.Rule {
		if w.isCondition {
			return nil
		}
		var others []celexpr.Rule
		for _, i := range v.nearest(w, absent) {
			if other := v.written[w.Node][i]; other.Text != w.Text && (w.IsTransition() || !other.IsTransition()) {
				others = append(others, other.Rule)
			}
		}
		return others
	}
}

func (v plannedVersion) nearest(w written, absent *rule.Node) []int {
	var taken []int
	all := v.written[w.Node]
	if len(all) <= mostNeighbours {
		for i := range all {
			taken = append(taken, i)
		}
		return taken
	}
	r := v.readersOn(w.Node)
	own := slices.IndexFunc(all, func(other written) bool { return other.Text == w.Text })
	for _, queue := range [][]*rule.Node{{absent}, slices.Clone(r.inputsOf[own])} {
		for ; len(queue) > 0; queue = queue[1:] {
			for _, i := range r.rulesOf[queue[0]] {
				if len(taken) == mostNeighbours {
					return taken
				}
				if i != own && !slices.Contains(taken, i) {
					taken, queue = append(taken, i), append(queue, r.inputsOf[i]...)
				}
			}
		}
	}
	return taken
}
