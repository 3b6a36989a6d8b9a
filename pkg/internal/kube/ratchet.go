package kube

import (
	"cmp"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Mechanism is how a schema states a constraint.
type Mechanism int

// The mechanisms.
const (
	Keyword Mechanism = iota
	// Rule is CEL that does not mention oldSelf, and raises no error. The server forgives no other.
	Rule
)

// Ratcheting is what servers forgive by themselves when a stored object breaks a constraint.
type Ratcheting struct {
	// Unit is the value that must be unchanged: the constraint's node, or the atomic list that holds it.
	Unit *rule.Node
	// InList says that Unit is such a list.
	InList bool
	// Never says why the server does not forgive even an unchanged Unit. It is empty if the server does.
	Never string
	// OnStatusWrites says that a write to /status checks the constraint too.
	OnStatusWrites bool
}

// RatchetingOf returns what servers forgive for a constraint on a node.
func RatchetingOf(v *schema.Version, n *rule.Node, by Mechanism) Ratcheting {
	list := schema.AtomicListAbove(n)
	r := Ratcheting{
		Unit: cmp.Or(list, n), InList: list != nil,
		// A write to /status runs all rules, but only the keywords of the status.
		OnStatusWrites: v.HasStatus() && (by == Rule || v.UnderStatus(n)),
	}
	switch {
	case r.Unit.Parent == nil:
		r.Never = "the server forgives nothing at the root"
	case !correlates(r.Unit):
		r.Never = "the server forgives nothing on a value that holds unknown fields"
	}
	return r
}

// BlocksStatusWrites reports whether some server from the floor upward refuses status writes that it would forgive
// elsewhere.
func (r Ratcheting) BlocksStatusWrites(floor Release) bool {
	return r.Never == "" && r.OnStatusWrites && !floor.Has(StatusRatcheting)
}

// correlates reports whether the server can find a value unchanged. It cannot match fields that have no schema, except
// in a list that it compares as a whole.
func correlates(n *rule.Node) bool {
	switch {
	case schema.IsAtomicList(n):
		return true
	case n.Elem != nil:
		return correlates(n.Elem)
	case schema.IsMetadata(n), n.Schema.XEmbeddedResource, schema.KeepsUnknown(n) && !schema.IsScalar(n.Kind):
		return false
	}
	return !slices.ContainsFunc(n.Fields, func(field *rule.Node) bool { return !correlates(field) })
}
