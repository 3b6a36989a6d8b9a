package plan

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/verify"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// place settles the host of a constraint on values, and whether it is guarded.
func (p *planner) place(b *binding, ratchets bool) {
	if list := p.liftedList(b.Subject); list != nil && ratchets && !slices.Contains(b.some, list) {
		b.lifted, b.host = list, higher(b.host, list)
	}
	b.host = aboveMetadata(b.host)
	b.guarded = ratchets && schema.AtomicListAbove(b.host) == nil

	n := b.Subject
	if zero := zeroJSON[n.Kind]; b.guarded && b.host == n && zero != "" && p.Version.Origin(n).WritesZero && !n.AlwaysSet() {
		b.zeroIsInvalid = verify.Refuses(verify.Target{Node: n, Kube: b.kube}, b.Holds(self(n)).String(), []byte(zero))
	}
}

var zeroJSON = map[rule.Kind]string{
	rule.String: `""`, rule.Integer: "0", rule.Number: "0", rule.Boolean: "false",
	rule.IntOrString: "0", rule.Quantity: `"0"`, rule.Duration: `"0s"`,
}

// placeUpdate hosts a constraint on changes where no update can remove it together with its field.
func (p *planner) placeUpdate(b *binding) *binding {
	name := "+cel:" + b.marker.Use.Marker.Name
	if list := schema.AtomicListAbove(b.Subject); list != nil {
		verify.ReportUncorrelatable(p.Version, b.marker, name, list, p.problems)
		return nil
	}
	if b.marker.Is("immutable") && p.Version.UnderStatus(b.Subject) {
		p.problems.Errorf(b.marker.Pos, diag.CodeInvalidMarker, "%s: %s cannot be fixed at creation, because the server drops status on create", name, b.Subject).
			Fix = "use +cel:writeOnce"
		return nil
	}
	b.host = entryOf(b.host)
	return b
}

// entryOf returns the nearest list item or map value that is or holds n, or else the root.
func entryOf(n *rule.Node) *rule.Node {
	for n.IsField() {
		n = n.Parent
	}
	return n
}

// higher returns the one of two nodes that holds the other.
func higher(a, b *rule.Node) *rule.Node {
	if len(a.Below(nil)) <= len(b.Below(nil)) {
		return a
	}
	return b
}

// aboveMetadata moves a host off the object's metadata, which can carry nothing itself.
func aboveMetadata(n *rule.Node) *rule.Node {
	if n.Name == "metadata" && n.Parent.Parent == nil {
		return n.Parent
	}
	return n
}
