package plan

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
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
	// guarded says that the check should ratchet, and that the server has an old value at lowest to compare with.
	guarded bool
	// verbatim says that the check is a hand-written rule that is emitted as it is.
	verbatim bool
	// zeroIsInvalid says that where Subject was absent, a Go client writes a zero value that fails the check.
	zeroIsInvalid bool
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
	p.guarded = c.Holds != nil && c.Ratchet && schema.AtomicListAbove(p.lowest) == nil
	p.verbatim = c.Holds == nil || c.InSchema() && !p.guarded

	n := c.Subject
	if zero := zeroJSON[n.Kind]; p.guarded && !c.IsRepair() && p.lowest == n && zero != "" && v.Origin(n).WritesZero && !n.AlwaysSet() {
		p.zeroIsInvalid = p.refuses([]byte(zero))
	}
	return p
}

// lowestHost returns the first node on a check's path from which the check cannot be handed down to the next.
func lowestHost(c *resolve.Check) *rule.Node {
	host := c.Subject
	for _, step := range slices.Backward(c.Path) {
		switch {
		case step.Kind == schema.Filter, step.Node == c.PerItem:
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

var zeroJSON = map[rule.Kind]string{
	rule.String: `""`, rule.Integer: "0", rule.Number: "0", rule.Boolean: "false",
	rule.IntOrString: "0", rule.Quantity: `"0"`, rule.Duration: `"0s"`,
}

// refuses reports whether the check fails on a value of its scalar subject, given as JSON.
func (p *placement) refuses(value []byte) bool {
	return compile.Refuses(compile.Target{Node: p.Subject, Release: p.Release}, p.Holds(self(p.Subject)).String(), value)
}

// hosts returns the nodes that can carry the check's rules, the best first.
func (p *placement) hosts() []*rule.Node {
	if p.Update != nil || p.IsRepair() || p.lowest != p.Subject || !p.Subject.IsField() {
		return []*rule.Node{p.lowest}
	}
	// Only the struct sees that a field was absent. It is also larger, so the server expects fewer of it in a list.
	parent := offMetadata(p.Subject.Parent)
	if p.zeroIsInvalid || !schema.HasType(p.Subject) {
		return []*rule.Node{parent}
	}
	return []*rule.Node{p.lowest, parent}
}

func self(n *rule.Node) rule.Value    { return rule.Bind(n, rule.Term("self")) }
func oldSelf(n *rule.Node) rule.Value { return rule.Bind(n, rule.Term("oldSelf")) }
