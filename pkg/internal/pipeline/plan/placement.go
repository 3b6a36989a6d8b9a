package plan

import (
	"context"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/equality"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// placement is a check, with what all of its encodings have in common.
type placement struct {
	*lower.Check
	floor kube.Floor
	// firstHost is the node that carries the check's rules if the budget allows. It is Lowest, or lies above that.
	firstHost *rule.Node
	// wantsRatchet says that the check should ratchet, and that the server has an old value at firstHost to compare with.
	wantsRatchet bool
	// verbatim says that the check is a hand-written rule that is emitted as it is.
	verbatim bool
	// sizeIsBound says that the check is a size which other rules need as a keyword, whatever that gives up.
	sizeIsBound bool
	comparison  equality.Check
}

func place(ctx context.Context, c *lower.Check, floor kube.Floor) *placement {
	p := &placement{Check: c, floor: floor, firstHost: c.Lowest}
	if c.Update == nil {
		p.wantsRatchet = c.Holds != nil && c.Ratchet && schema.AtomicListAbove(c.Lowest) == nil
		p.verbatim = c.Holds == nil || c.InSchema() && !p.wantsRatchet && c.NotBelow == nil
	}
	if p.wantsRatchet && !c.IsRepair() && !c.OnlyKeywords {
		p.firstHost = c.HostForGuard(ctx)
	}
	if !p.verbatim {
		p.comparison = c.Comparison(p.firstHost)
	}
	return p
}

// hosts returns the nodes that can carry the check's rules, the best first.
func (p *placement) hosts() []*rule.Node {
	if p.Update != nil || p.IsRepair() || p.firstHost != p.Subject || !p.Subject.IsField() {
		return []*rule.Node{p.firstHost}
	}
	// The struct is larger than its field, so the server expects fewer of it in a list.
	parent := lower.OffMetadata(p.Subject.Parent)
	if !schema.HasType(p.Subject) {
		return []*rule.Node{parent}
	}
	return []*rule.Node{p.firstHost, parent}
}
