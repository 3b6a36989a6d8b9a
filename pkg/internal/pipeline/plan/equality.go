package plan

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// precision is how far an equality follows a round trip through Go. Each step gives up what costs most.
type precision int

const (
	everywhere precision = iota
	notInUnbounded
	notInContainers
	noParsing
	notInStructs
)

// equality builds the expressions that say whether values are unchanged. Controllers rewrite what they read, so 2048Mi
// must equal 2Gi, and a field's zero value its absence.
type equality struct {
	version   *schema.Version
	release   kube.Release
	overlay   schema.Overlay
	precision precision
	// preferCheap prefers the cheaper spelling to the shorter one.
	preferCheap bool

	// read limits the comparison to a rule's inputs.
	read celexpr.Inputs
	// approximated collects the nodes that were compared as stored, although Go may rewrite them.
	approximated []*rule.Node
	// needsBound says that the result is unusable, for want of a maxItems.
	needsBound bool
}

// whole is true when two values are equal throughout.
func (e *equality) whole(a, b rule.Value) rule.Expr { return e.same(a, b, true) }

// inputs is true when two values agree on all that an expression over self reads.
func (e *equality) inputs(expr rule.Expr, a, b rule.Value) rule.Expr {
	e.read = inputsOf(expr, a.Node)
	return e.same(a, b, false)
}

func (e *equality) access(n *rule.Node, whole bool) celexpr.Access {
	switch {
	case n.IsField() && n.Parent.Parent == nil && (n.Name == "apiVersion" || n.Name == "kind"),
		n.Name == "name" && schema.IsMetadata(n.Parent):
		return celexpr.Unread // These never change.
	case whole, n.Elem != nil && e.read[n] == celexpr.Iterated && e.access(n.Elem, false) == celexpr.Whole:
		return celexpr.Whole
	}
	return e.read[n]
}

func (e *equality) same(a, b rule.Value, whole bool) rule.Expr {
	n := a.Node
	access := e.access(n, whole)
	whole = access == celexpr.Whole
	switch {
	case access == celexpr.Unread:
		return rule.True
	case n.Kind == rule.Struct && e.opens(n, whole):
		terms := []rule.Expr{rule.True}
		if access == celexpr.Tested {
			terms[0] = e.samePresence(a, b)
		} else if whole && !e.zeroable(n) {
			terms[0] = rule.Iff(a.Set, b.Set)
		}
		for _, field := range n.Fields {
			terms = append(terms, e.same(storedField(a, field), storedField(b, field), whole))
		}
		return rule.And(terms...)
	case access <= celexpr.Tested:
		return e.samePresence(a, b)
	case n.Kind != rule.Struct && e.opens(n, whole):
		return e.whereSet(a, b, rule.Or(e.equal(a, b), e.sameContent(a.Known(), b.Known(), whole)))
	}
	return e.sameAsStored(a, b)
}

func (e *equality) samePresence(a, b rule.Value) rule.Expr {
	if !e.zeroable(a.Node) {
		return rule.Iff(a.Set, b.Set)
	}
	return rule.If(a.Set, rule.Or(b.Set, e.isZero(a)), e.blank(b))
}

// whereSet applies a comparison of two set values to values that may be unset.
func (e *equality) whereSet(a, b rule.Value, comparison rule.Expr) rule.Expr {
	return rule.If(rule.And(a.Set, b.Set), comparison, rule.And(e.blank(a), e.blank(b)))
}

func (e *equality) sameContent(a, b rule.Value, whole bool) rule.Expr {
	n := a.Node
	sameSize := rule.Compare(rule.Call("size", a.Expr), "==", rule.Call("size", b.Expr))
	switch n.Kind {
	case rule.Map:
		return rule.And(sameSize, forEach(a, n.Elem, func(value rule.Value, key rule.Expr) rule.Expr {
			return rule.And(rule.Compare(key, "in", b.Expr), e.same(value, rule.Bind(n.Elem, b.Expr.Index(key)), whole))
		}))
	case rule.List:
		if e.access(n.Elem, whole) == celexpr.Unread {
			return sameSize
		}
		return wrapped(e.canonical(a, whole), e.canonical(b, whole))
	case rule.Time:
		return rule.Compare(rule.Call("int", a.Expr), "==", rule.Call("int", b.Expr))
	default:
		return rule.CompareValues(a, "==", b)
	}
}

// sameAsStored compares values that may be unset, with no regard for what Go does inside them.
func (e *equality) sameAsStored(a, b rule.Value) rule.Expr {
	n := a.Node
	_, hasLiteral := zeroLiteral(n)
	fixedSize := n.Kind == rule.Integer || n.Kind == rule.Number
	switch {
	case a.Set.Is(rule.True) && b.Set.Is(rule.True):
		return e.equal(a, b)
	case e.zeroable(n) && n.Kind == rule.Boolean && n.Schema.Default == nil && !isOptionalChain(a):
		return rule.Iff(a.NonZero(), b.NonZero())
	case e.zeroable(n) && hasLiteral && (fixedSize || n.Kind == rule.Boolean):
		return rule.Compare(e.orZero(a), "==", e.orZero(b))
	case e.zeroable(n) && !hasLiteral, e.preferCheap && !e.isExpensive(n), a.Set.Is(rule.True), b.Set.Is(rule.True):
		return e.whereSet(a, b, e.equal(a, b))
	}
	return wrapped(e.orZero(a), e.orZero(b))
}

// orZero returns a value that is safe to read: itself, itself or its zero, or else an optional.
func (e *equality) orZero(v rule.Value) rule.Expr {
	if v.Set.Is(rule.True) {
		return v.Expr
	}
	if zero, hasLiteral := zeroLiteral(v.Node); hasLiteral && e.zeroable(v.Node) {
		return v.Optional.Method("orValue", zero)
	}
	return v.Optional
}

// equal is == on two set values.
func (e *equality) equal(a, b rule.Value) rule.Expr {
	if e.preferCheap && e.isExpensive(a.Node) || !schema.HasType(a.Node) {
		return wrapped(a.Expr, b.Expr)
	}
	return rule.Compare(a.Expr, "==", b.Expr)
}

// wrapped compares two values inside lists of one item, which the server prices by that length and not by theirs.
func wrapped(a, b rule.Expr) rule.Expr { return rule.Compare(rule.ListOf(a), "==", rule.ListOf(b)) }

// isExpensive reports whether the server charges more for == on a node than for wrapped.
func (e *equality) isExpensive(n *rule.Node) bool {
	const breakEven = 64
	switch bound := e.overlay.Bound(n); n.Kind {
	case rule.Integer, rule.Number, rule.Boolean, rule.Time, rule.Struct:
		return false
	case rule.IntOrString, rule.Quantity, rule.Opaque:
		return true
	default:
		return bound == nil && len(e.overlay.Of(n).Enum) == 0 || bound != nil && *bound > breakEven
	}
}

// opens reports whether a node is compared by its parts or its meaning, and not as it is stored.
func (e *equality) opens(n *rule.Node, whole bool) bool {
	if n.Kind == rule.Struct && (!whole || n.Parent == nil || schema.IsMetadata(n)) {
		return true
	}
	rewritten := e.rewritten(n, whole)
	allowed := e.precision < noParsing || n.Kind == rule.Time
	switch {
	case whole && !rewritten:
		return false
	case n.Kind == rule.Struct:
		allowed = e.precision < notInStructs
	case n.Elem != nil:
		allowed = e.precision == everywhere || e.precision == notInUnbounded && e.overlay.Bound(n) != nil
	}
	if !allowed && rewritten {
		e.approximate(n)
	}
	return allowed
}

func (e *equality) approximate(n *rule.Node) {
	if !slices.Contains(e.approximated, n) {
		e.approximated = append(e.approximated, n)
	}
}

// rewritten reports whether a round trip can change anything that is read inside a set value.
func (e *equality) rewritten(n *rule.Node, whole bool) bool {
	access := e.access(n, whole)
	whole = access == celexpr.Whole
	switch {
	case access == celexpr.Unread, keepsUnknown(n) && whole:
		return false
	case n.Elem != nil:
		return e.rewritten(n.Elem, whole)
	case n.Kind == rule.Quantity, n.Kind == rule.Duration:
		return whole && n.Schema.Format != "duration"
	case n.Kind == rule.Time:
		return whole && e.version.Origin(n).WholeSeconds
	}
	return slices.ContainsFunc(n.Fields, func(field *rule.Node) bool {
		// Up to 1.33, a struct that holds a null is not equal to itself.
		optional := field.Schema.Nullable || e.zeroable(field) && !field.AlwaysSet()
		return e.access(field, whole) != celexpr.Unread && optional || e.rewritten(field, whole)
	})
}

// contains is true when a list holds an item that equals the given one.
func (e *equality) contains(list, item rule.Value) rule.Expr {
	if !e.opens(item.Node, true) {
		return rule.Compare(item.Expr, "in", list.Expr)
	}
	return list.Expr.Macro("exists", "o", func(other rule.Expr) rule.Expr { return e.whole(item, rule.Bind(item.Node, other)) })
}
