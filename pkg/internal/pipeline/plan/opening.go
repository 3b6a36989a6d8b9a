package plan

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// opens reports whether a node is compared by its parts or its meaning, and not with ==. If it should be, and the
// precision does not allow that, the shortfall is noted.
func (e *equality) opens(n *rule.Node, whole bool) bool {
	if n.Kind == rule.Struct && (!whole || n.Parent == nil || schema.IsMetadata(n)) {
		return true
	}
	// A guard that took a new order for the old one would let a new mistake in, whatever that saves.
	if e.missesOrder(n) || !schema.IsScalar(n.Kind) && len(e.flaws(n)) > 0 && e.precision.above(onlyEquals) {
		return true
	}
	if (!whole || e.rewritten(n, whole)) && (n.Kind == rule.Time || e.precision.above(e.closedAt(n))) {
		return true
	}
	e.noteAsStored(n, whole)
	return false
}

// closedAt returns the precision from which a node is compared with ==, although Go may rewrite it.
func (e *equality) closedAt(n *rule.Node) precision {
	switch {
	case n.Kind == rule.Struct:
		return notInStructs
	case n.Elem == nil:
		return noParsing
	case e.overlay.Bound(n) == nil:
		return notInUnbounded
	}
	return notInContainers
}

// noteAsStored notes what is lost where a node is compared with ==.
func (e *equality) noteAsStored(n *rule.Node, whole bool) {
	if !whole {
		note(&e.widened, n)
	} else if e.rewritten(n, whole) {
		note(&e.approximated, n)
	}
	for _, flaw := range e.flaws(n) {
		note(&e.flawed, flaw)
	}
}

// flaws returns those of == on a node that opening it can avoid. Nothing can for bytes.
func (e *equality) flaws(n *rule.Node) []kube.Flaw {
	return slices.DeleteFunc(kube.FlawsOf(n, e.overlay.Overlay, e.release), func(f kube.Flaw) bool { return f.Kind == kube.Bytes })
}

// missesOrder reports whether == on a node ignores an order that the check can depend on.
func (e *equality) missesOrder(n *rule.Node) bool {
	for list := range e.ordered {
		if kube.IgnoresOrder(list) && schema.Contains(n, list) {
			return true
		}
	}
	return false
}

// equalMeansSame reports whether == on a node neither fails, nor is true for values that have changed.
func (e *equality) equalMeansSame(n *rule.Node) bool {
	return !e.missesOrder(n) && !slices.ContainsFunc(kube.FlawsOf(n, e.overlay.Overlay, e.release), func(f kube.Flaw) bool { return !f.OnlyMisses() })
}

// rewritten reports whether a round trip through Go can change anything that is read inside a set value.
func (e *equality) rewritten(n *rule.Node, whole bool) bool {
	access := e.access(n, whole)
	whole = access == celexpr.Whole
	switch {
	case access == celexpr.Unread, access == celexpr.Counted:
		return false
	case n.Elem != nil:
		return e.rewritten(n.Elem, whole)
	case n.Kind == rule.Quantity, n.Kind == rule.Duration:
		return whole && n.Schema.Format != "duration"
	case n.Kind == rule.Time:
		return whole && e.version.Origin(n).WholeSeconds
	}
	return slices.ContainsFunc(e.compared(n, whole), func(field *rule.Node) bool {
		comesOrGoes := field.Schema.Nullable || e.zeroable(field) && !field.AlwaysSet()
		return e.access(field, whole) != celexpr.Unread && comesOrGoes || e.rewritten(field, whole)
	})
}
