package plan

import (
	"context"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// placement is a check, with what all of its encodings have in common.
type placement struct {
	*resolve.Check
	version *schema.Version
	floor   kube.Floor
	// lowest is the lowest node from which a rule can see all that the check reads.
	lowest *rule.Node
	// wantsRatchet says that the check should ratchet, and that the server has an old value at lowest to compare with.
	wantsRatchet bool
	// verbatim says that the check is a hand-written rule that is emitted as it is.
	verbatim bool
	// sizeIsBound says that the check is a size which other rules need as a keyword, whatever that gives up.
	sizeIsBound bool
	// ordered holds the lists on whose order the check can depend. An update marker depends on none.
	ordered map[*rule.Node]bool
}

func place(c *resolve.Check, v *schema.Version, floor kube.Floor) *placement {
	p := &placement{Check: c, version: v, floor: floor, lowest: lowestHost(c)}
	if c.Update != nil {
		// A rule on the field would not run when an update removes the field, or a struct above it.
		for p.lowest.IsField() {
			p.lowest = p.lowest.Parent
		}
		return p
	}
	p.wantsRatchet = c.Holds != nil && c.Ratchet && schema.AtomicListAbove(p.lowest) == nil
	p.verbatim = c.Holds == nil || c.InSchema() && !p.wantsRatchet
	if p.wantsRatchet && !c.IsRepair() && !c.OnlyKeywords {
		p.lowest = p.aboveInvalidZero()
	}
	if !p.verbatim {
		p.ordered = celexpr.On(p.lowest).OrderedLists(celexpr.TreeOf(p.holds(self(p.lowest))))
	}
	return p
}

// aboveInvalidZero returns the host that sees it when Go turns an absent field into a zero that fails the check. The
// server takes that for a new value, and only a rule further up can tell that nothing has changed.
func (p *placement) aboveInvalidZero() *rule.Node {
	var outermost *rule.Node
	for n := p.lowest; n.IsField() && !schema.IsMetadata(n) && p.version.ArrivesWithSiblings(n); n = n.Parent {
		if !n.AlwaysSet() {
			outermost = n
		}
		if !p.version.Arrives(n) {
			break // It does not come with the zero of its struct.
		}
	}
	if outermost == nil {
		return p.lowest
	}
	if !p.refuses(p.lowest, p.version.ArrivalWithSiblings(p.lowest)) {
		return p.lowest
	}
	return offMetadata(outermost.Parent)
}

// lowestHost returns the first node on a check's path from which the check cannot be handed down to the next.
func lowestHost(c *resolve.Check) *rule.Node {
	host := c.Subject
	for _, step := range slices.Backward(c.Path) {
		switch {
		case step.Kind == schema.Filter, step.Node == c.PerItem && !c.OnlyKeywords:
			host = step.Node
		case step.Kind == schema.Keys, step.Kind == schema.SomeItem:
			host = step.Node.Parent
		}
	}
	return offMetadata(host)
}

// offMetadata moves a host off the object's metadata, which can carry nothing itself.
func offMetadata(n *rule.Node) *rule.Node {
	if schema.IsMetadata(n) {
		return n.Parent
	}
	return n
}

// refuses reports whether the check fails on a value, given as decoded JSON, of a node on its path.
func (p *placement) refuses(n *rule.Node, value any) bool {
	return admission.Fails(context.TODO(), celexpr.RuleOf(n, celexpr.TreeOf(p.holds(self(n)))), value)
}

// isHandWritten reports whether any of the check's CEL is the author's.
func (p *placement) isHandWritten() bool { return p.CEL != nil || len(p.Conditions) > 0 }

// hosts returns the nodes that can carry the check's rules, the best first.
func (p *placement) hosts() []*rule.Node {
	if p.Update != nil || p.IsRepair() || p.lowest != p.Subject || !p.Subject.IsField() {
		return []*rule.Node{p.lowest}
	}
	// The struct is larger than its field, so the server expects fewer of it in a list.
	parent := offMetadata(p.Subject.Parent)
	if !schema.HasType(p.Subject) {
		return []*rule.Node{parent}
	}
	return []*rule.Node{p.lowest, parent}
}

func self(n *rule.Node) rule.Value    { return rule.Bind(n, rule.Term("self")) }
func oldSelf(n *rule.Node) rule.Value { return rule.Bind(n, rule.Term("oldSelf")) }
