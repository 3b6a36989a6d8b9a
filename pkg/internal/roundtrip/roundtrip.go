// Package roundtrip says what becomes of a value when a Go client reads an object and writes it back, and the server then
// applies its defaults. No other package decides that.
package roundtrip

import (
	"fmt"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Client is a Go program that decodes objects into the types of one version, and encodes them again.
type Client struct {
	version *schema.Version
	// EmptyIsUnset takes an empty list or map for an absent one even where Go keeps the two apart, as it does without omitempty.
	EmptyIsUnset bool
}

// ClientOf returns the client of a version. For a CRD that was read from YAML, nothing is known of its fields.
func ClientOf(v *schema.Version) Client { return Client{version: v} }

func (c Client) field(n *rule.Node) schema.GoField { return c.version.Origin(n).Go }

// ReadsAbsentAsZero reports whether Go cannot tell an absent field from its zero. It is false for a struct with a
// MarshalJSON, whose zero is not known.
func (c Client) ReadsAbsentAsZero(n *rule.Node) bool {
	return c.field(n).IsValue && !c.field(n).EncodesItself
}

// HasOmitTag reports whether a field's tag has omitempty or omitzero.
func (c Client) HasOmitTag(n *rule.Node) bool { return c.field(n).OmitEmpty || c.field(n).OmitZero }

// WritesZero reports whether Go writes a field's zero, as something other than null. omitempty does not leave a struct out.
func (c Client) WritesZero(n *rule.Node) bool {
	f := c.field(n)
	return c.ReadsAbsentAsZero(n) && !f.ZeroIsNull && !f.OmitZero && (f.IsStruct || !f.OmitEmpty)
}

// AlwaysWrites reports whether Go writes a field wherever it writes the struct around it. One that is inlined through a
// pointer is written only together with its siblings.
func (c Client) AlwaysWrites(n *rule.Node) bool { return c.WritesZero(n) && !c.field(n).InPointer }

// OmitsZero reports whether Go drops a field that holds its ZeroJSON.
func (c Client) OmitsZero(n *rule.Node) bool {
	return c.ReadsAbsentAsZero(n) && c.HasOmitTag(n) && !c.WritesZero(n) && ZeroJSON(n) != ""
}

// MayOmitZero reports whether a field's tag, or omitzero on a struct around it, can leave its zero out.
func (c Client) MayOmitZero(n *rule.Node) bool {
	omitted := c.HasOmitTag(n) || c.writesZeroTimeAsNull(n)
	for above := n.Parent; !omitted && c.ReadsAbsentAsZero(above); above = above.Parent {
		omitted = !c.WritesZero(above)
	}
	return omitted
}

// ZeroIsUnset reports whether a field's zero and its absence are one value. With a default, the zero is a value of its own.
func (c Client) ZeroIsUnset(n *rule.Node) bool {
	return c.AbsenceHasValue(n) && n.Schema.Default == nil
}

// DropsZero reports whether a field that holds its zero is absent after a round trip.
func (c Client) DropsZero(n *rule.Node) bool { return c.ZeroIsUnset(n) && !c.WritesZero(n) }

// writesZeroTimeAsNull reports whether a node is one of metav1's times. They do that behind a pointer too.
func (c Client) writesZeroTimeAsNull(n *rule.Node) bool {
	return n.Kind == rule.Time && (c.DropsFraction(n) || n.GoType == "MicroTime")
}

// DropsFraction reports whether a node is a time that Go writes in whole seconds.
func (c Client) DropsFraction(n *rule.Node) bool {
	return n.Kind == rule.Time && c.field(n).WholeSeconds
}

// Rounds reports whether Go may write a number with fewer digits than it has read.
func Rounds(n *rule.Node) bool { return n.Kind == rule.Number && n.GoType == "float32" }

// isPlainText reports whether a node is a Go string that only its schema calls a duration. Its zero is "", and not "0s".
func (c Client) isPlainText(n *rule.Node) bool {
	return n.Kind == rule.Duration && !c.field(n).IsStruct
}

var zeroJSON = map[rule.Kind]string{
	rule.Boolean: "false", rule.Integer: "0", rule.Number: "0", rule.String: `""`, rule.List: "[]", rule.Map: "{}", rule.Struct: "{}",
}

// ZeroJSON returns a node's zero as a user would write it. It is "" for a kind that has several spellings.
func ZeroJSON(n *rule.Node) string { return zeroJSON[n.Kind] }

// ComesOrGoes reports whether a round trip can add a field or remove it.
func (c Client) ComesOrGoes(n *rule.Node) bool {
	return n.Schema.Nullable || c.AbsenceHasValue(n) && !n.AlwaysSet()
}

// Respelling says how Go writes a scalar otherwise than it has read it, or is "".
func (c Client) Respelling(n *rule.Node) string {
	switch {
	case n.Kind == rule.Quantity:
		return fmt.Sprintf("rewrites 2048Mi in %s as 2Gi", n)
	case n.Kind == rule.Duration && n.Schema.Format != "duration":
		return fmt.Sprintf("rewrites 2h in %s as 2h0m0s", n)
	case c.DropsFraction(n):
		return fmt.Sprintf("drops the fraction of a second in %s", n)
	}
	return ""
}
