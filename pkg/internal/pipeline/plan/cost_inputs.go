package plan

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// costInputs returns the lists, maps and strings whose size may count toward a check's cost.
func (p *placement) costInputs(overlay schema.Bounded) []*rule.Node {
	inputs := p.Inputs()
	if p.PerItem != nil {
		inputs[p.PerItem] = celexpr.Whole
	}
	return p.sized(inputs, overlay)
}

// worthBounding returns the cost inputs for which to suggest bounds. Of too many, those are the ones that the check
// itself reads, or else only the lists and maps on the way to it.
func (p *placement) worthBounding(overlay schema.Bounded) []*rule.Node {
	if nodes := p.costInputs(overlay); len(nodes) <= mostCostInputs {
		return nodes
	}
	if nodes := p.sized(p.Inputs(), overlay); len(nodes) <= mostCostInputs {
		return nodes
	}
	return p.sized(nil, overlay)
}

// mostCostInputs is more bounds than anyone would add for the sake of one rule.
const mostCostInputs = 32

// sized returns the nodes that can have a bound, of those on the way to the subject and of some inputs.
func (p *placement) sized(inputs celexpr.Inputs, overlay schema.Bounded) []*rule.Node {
	nodes := p.Subject.InSchema().Below(nil)
	for n := range schema.Subtree(p.firstHost) {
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
