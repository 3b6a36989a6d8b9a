package equality

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/roundtrip"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// comparesByParts reports whether a node is compared field by field, entry by entry, or by its parsed value. The
// alternative is ==, and then it notes what that gives up.
func (b *Builder) comparesByParts(n *rule.Node, whole bool) bool {
	if n.Kind == rule.Struct && (!whole || n.Parent == nil || schema.IsMetadata(n)) {
		return true
	}
	if b.equalMissesOrder(n) {
		return true // At any cost: a guard that took a new order for the old one would let a new mistake in.
	}
	equalSeesOrder := b.check.IsInPolicy && schema.Any(n, kube.IgnoresOrder)
	if !schema.IsScalar(n.Kind) && (equalSeesOrder || len(b.avoidableFlaws(n)) > 0) && b.isFinerThan(OnlyEquals) {
		return true
	}
	equalIsTooStrict := !whole || b.goRewrites(n, whole)
	if equalIsTooStrict && (n.Kind == rule.Time || b.isFinerThan(b.asStoredFrom(n))) {
		return true
	}
	b.noteAsStored(n, whole)
	return false
}

// asStoredFrom returns the first precision at which a node is compared with ==, although Go may rewrite it.
func (b *Builder) asStoredFrom(n *rule.Node) Precision {
	switch {
	case n.Kind == rule.Struct:
		return StructsAsStored
	case n.Elem == nil:
		return ScalarsAsStored
	case b.options.Bounds.Bound(n) == nil:
		return UnboundedAsStored
	}
	return ContainersAsStored
}

// noteAsStored notes what is lost where a node is compared with ==.
func (b *Builder) noteAsStored(n *rule.Node, whole bool) {
	if !whole {
		note(&b.Widened, n)
	} else if b.goRewrites(n, whole) {
		note(&b.AsStored, n)
	}
	for below := range schema.Subtree(n) {
		if b.Rounded == nil && whole && roundtrip.Rounds(below) {
			b.Rounded = below
		}
	}
	for _, flaw := range b.avoidableFlaws(n) {
		note(&b.Flaws, flaw)
	}
}

func (b *Builder) flaws(n *rule.Node) []kube.Flaw {
	return kube.FlawsOf(n, b.options.Bounds.Overlay, b.check.Release)
}

// avoidableFlaws returns the flaws of == on a node that a comparison by parts avoids. Nothing avoids that of bytes.
func (b *Builder) avoidableFlaws(n *rule.Node) []kube.Flaw {
	return slices.DeleteFunc(b.flaws(n), func(f kube.Flaw) bool { return f.Kind == kube.Bytes })
}

// equalMissesOrder reports whether == on a node ignores an order that the check can depend on.
func (b *Builder) equalMissesOrder(n *rule.Node) bool {
	for list := range b.check.Ordered {
		if kube.IgnoresOrder(list) && schema.Contains(n, list) {
			return true
		}
	}
	return false
}

// equalIsSound reports whether == on a node neither fails, nor is true for values that have changed.
func (b *Builder) equalIsSound(n *rule.Node) bool {
	return !b.equalMissesOrder(n) && !slices.ContainsFunc(b.flaws(n), func(f kube.Flaw) bool { return !f.OnlyMisses() })
}

// GoRewrites reports whether a round trip through Go can change anything inside a set value.
func (b *Builder) GoRewrites(n *rule.Node) bool { return b.goRewrites(n, true) }

// goRewrites is GoRewrites for those parts of a value that are compared.
func (b *Builder) goRewrites(n *rule.Node, whole bool) bool {
	access := b.access(n, whole)
	whole = access == celexpr.Whole
	switch {
	case access == celexpr.Unread, access == celexpr.Counted:
		return false
	case n.Elem != nil:
		return b.goRewrites(n.Elem, whole)
	case n.Kind != rule.Struct:
		return whole && b.client.Respelling(n) != ""
	}
	return slices.ContainsFunc(b.comparedFields(n, whole), func(field *rule.Node) bool {
		return b.access(field, whole) != celexpr.Unread && b.client.ComesOrGoes(field) || b.goRewrites(field, whole)
	})
}
