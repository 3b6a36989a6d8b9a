package markers

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/rule"
)

// agree is true when two values of one object are equal, or both unset. Quantities and durations compare by value.
func (s Site) agree(a, b rule.Value) rule.Expr {
	if s.zeroMayBeLeftOut(a.Node) {
		return rule.If(rule.And(a.Set, b.Set), s.equal(a.Known(), b.Known()), rule.And(rule.Not(s.IsSet(a)), rule.Not(s.IsSet(b))))
	}
	return rule.If(a.Set, rule.And(b.Set, s.equal(a.Known(), b.Known())), rule.Not(b.Set))
}

// equal is agree for values that are set.
func (s Site) equal(a, b rule.Value) rule.Expr {
	if a.Node.Kind == rule.Struct && slices.ContainsFunc(a.Node.Fields, s.defeatsEquals) {
		return rule.And(each(a.Node.Fields, func(field *rule.Node) rule.Expr { return s.agree(a.At(field), b.At(field)) })...)
	}
	if s.DropsFraction(a.Node) && s.DropsFraction(b.Node) {
		return rule.Compare(wholeSeconds(a.Expr), "==", wholeSeconds(b.Expr))
	}
	left, right := a.Expr, b.Expr
	if a.Node.Kind != b.Node.Kind {
		left, right = rule.Call("dyn", left), rule.Call("dyn", right)
	}
	if mayBeLong(a.Node) || mayBeLong(b.Node) || a.Node.Kind != b.Node.Kind {
		// The server prices == by the length of the outermost value, so this needs no bound.
		left, right = rule.ListOf(left), rule.ListOf(right)
	}
	same := rule.Compare(left, "==", right)
	switch a.Node.Kind {
	case rule.Quantity, rule.Duration:
		return rule.Or(same, rule.CompareValues(a, "==", b))
	default:
		return same
	}
}

// wholeSeconds is a time without the fraction that Go drops. Else a Go client's rewrite could make two times equal.
func wholeSeconds(time rule.Expr) rule.Expr { return rule.Call("int", time) }

// defeatsEquals reports whether == on the struct that holds a field is too strict: the field has several spellings, or
// may be a null, which older servers find unequal to itself.
func (s Site) defeatsEquals(field *rule.Node) bool {
	return field.Kind == rule.Quantity || field.Kind == rule.Duration || field.Schema.Nullable || s.zeroMayBeLeftOut(field) ||
		s.DropsFraction(field) || slices.ContainsFunc(field.Fields, s.defeatsEquals)
}

// mayBeLong reports whether == on a node can cost more than on two lists that hold it. A bound that is suggested for
// another rule must not make this one costlier.
func mayBeLong(n *rule.Node) bool {
	const breakEven = 64
	s := n.Schema
	isShort := s.MaxLength != nil && *s.MaxLength <= breakEven || s.Enum != nil
	return s.XIntOrString || s.Type == "string" && !isShort || n.Elem != nil || n.Kind == rule.Opaque
}
