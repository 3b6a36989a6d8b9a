package markers

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/rule"
)

// agree is true when two values of one object are equal, or both unset. Quantities and durations compare by value.
func agree(a, b rule.Value) rule.Expr {
	return rule.If(a.Set, rule.And(b.Set, equal(a.Known(), b.Known())), rule.Not(b.Set))
}

// equal is agree for values that are set.
func equal(a, b rule.Value) rule.Expr {
	if a.Node.Kind == rule.Struct && slices.ContainsFunc(a.Node.Fields, defeatsEquals) {
		return rule.And(each(a.Node.Fields, func(field *rule.Node) rule.Expr { return agree(a.At(field), b.At(field)) })...)
	}
	left, right := a.Expr, b.Expr
	if a.Node.Kind != b.Node.Kind {
		left, right = rule.Call("dyn", left), rule.Call("dyn", right)
	}
	if hasNoKnownSize(a.Node) || hasNoKnownSize(b.Node) || a.Node.Kind != b.Node.Kind {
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

// defeatsEquals reports whether == on the struct that holds a field is too strict: the field has several spellings, or
// may be a null, which older servers find unequal to itself.
func defeatsEquals(field *rule.Node) bool {
	return field.Kind == rule.Quantity || field.Kind == rule.Duration || field.Schema.Nullable ||
		slices.ContainsFunc(field.Fields, defeatsEquals)
}

func hasNoKnownSize(n *rule.Node) bool {
	s := n.Schema
	return s.XIntOrString || s.Type == "string" && s.MaxLength == nil && s.Enum == nil || n.Elem != nil || n.Kind == rule.Opaque
}
