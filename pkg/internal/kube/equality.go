package kube

import (
	"fmt"
	"slices"

	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Flaw is a way in which the server's == goes wrong at some node.
type Flaw struct {
	Node *rule.Node
	Kind FlawKind
}

// FlawKind says what goes wrong.
type FlawKind int

// The kinds of flaw, from the mildest to the worst. == with either of the first two is never true by mistake.
const (
	// HoldsNull is a struct with a nullable field. While that is null, the struct does not equal itself.
	HoldsNull FlawKind = iota
	// ParsedSet is a set of times, bytes or floats, which may not equal itself.
	ParsedSet
	// EscapedKey is a map list with a key that needs escaping. == takes that key to be absent.
	EscapedKey
	// UnknownBesideTyped is a struct that keeps unknown fields. == lets one of them stand in for a typed field.
	UnknownBesideTyped
	// Bytes is a string of the format byte. Any read fails if its base64 holds + or /.
	Bytes
	// SetOfStructs is a set whose items are no scalars. == fails; before SetEquality, in a way that even || does not absorb.
	SetOfStructs
)

// FlawsOf returns the flaws of == at and below a node, on some server from the floor upward.
func FlawsOf(n *rule.Node, overlay schema.Overlay, floor Release) []Flaw {
	var flaws []Flaw
	for below := range schema.Subtree(n) {
		add := func(kind FlawKind, applies bool) {
			if applies {
				flaws = append(flaws, Flaw{below, kind})
			}
		}
		add(HoldsNull, !floor.Has(NullEquality) && slices.ContainsFunc(below.Fields, func(f *rule.Node) bool { return f.Schema.Nullable }))
		isParsedSet := schema.IsSet(below) && (schema.IsDecoded(overlay.Of(below.Elem).Format) || below.Elem.Kind == rule.Number)
		add(ParsedSet, isParsedSet && !floor.Has(SetEquality))
		add(EscapedKey, slices.ContainsFunc(below.Schema.XListMapKeys, needsEscaping))
		add(UnknownBesideTyped, HoldsUnknown(below) && len(below.Fields) > 0)
		add(Bytes, IsUnreadable(below, overlay))
		add(SetOfStructs, schema.IsSet(below) && !schema.IsScalar(below.Elem.Kind))
	}
	return flaws
}

func needsEscaping(name string) bool {
	escaped, escapable := apiservercel.Escape(name)
	return escapable && escaped != name
}

// OnlyMisses reports whether the flaw can make == false for equal values, and do nothing worse.
func (f Flaw) OnlyMisses() bool { return f.Kind <= ParsedSet && !f.Fails() }

// Fails reports whether the flaw can make == raise an error.
func (f Flaw) Fails() bool {
	return f.Kind == Bytes || f.Kind == SetOfStructs || f.Kind == ParsedSet && f.Node.Elem.Kind == rule.Bytes
}

// String says what goes wrong, and on which releases.
func (f Flaw) String() string {
	switch f.Kind {
	case HoldsNull:
		return fmt.Sprintf("before %s, %s does not equal itself while it holds a null", NullEquality.Since, f.Node)
	case ParsedSet:
		return fmt.Sprintf("before %s, the set %s may not equal itself", SetEquality.Since, f.Node)
	case EscapedKey:
		return fmt.Sprintf("%s may not equal itself, because one of its keys needs escaping", f.Node)
	case UnknownBesideTyped:
		return fmt.Sprintf("== can take an unknown field of %s for a typed one", f.Node)
	case Bytes:
		return fmt.Sprintf("reading %s fails if its base64 holds + or /", f.Node)
	default:
		return fmt.Sprintf("== fails on %s, a set whose items are no scalars", f.Node)
	}
}

// IsUnreadable reports whether any read of n can fail, has() too.
func IsUnreadable(n *rule.Node, overlay schema.Overlay) bool {
	return n.Kind == rule.Bytes && overlay.Of(n).Format == "byte"
}

// HoldsUnknown reports whether n is a struct with content that == cannot compare: it counts the unknown keys, and
// compares only those that both sides have. A value with no type at all is compared exactly.
func HoldsUnknown(n *rule.Node) bool {
	return n.Kind == rule.Struct && (schema.KeepsUnknown(n) || n.Schema.XEmbeddedResource) && !schema.InTooDeep(n)
}

// IgnoresOrder reports whether n is a list that == compares without its order.
func IgnoresOrder(n *rule.Node) bool {
	return schema.IsSet(n) || n.Kind == rule.List && !schema.IsAtomicList(n)
}

// EqualsItself reports whether == is true for an unchanged value of n, on every server from the floor upward.
func EqualsItself(n *rule.Node, floor Release) bool {
	// The root and its metadata hold more than their schema says, and that changes with each update.
	if n.Parent == nil && n.Kind == rule.Struct || schema.IsMetadata(n) {
		return false
	}
	return !slices.ContainsFunc(FlawsOf(n, nil, floor), func(f Flaw) bool { return f.Kind != UnknownBesideTyped && f.Kind != Bytes })
}

// SurvivesOptional reports whether oldSelf.value() is the value that a plain oldSelf would be. Up to 1.36 it has lost
// its schema, so that times compare unequal and escaped names look absent.
func SurvivesOptional(n *rule.Node) bool {
	return slices.Contains([]rule.Kind{rule.String, rule.Integer, rule.Boolean, rule.IntOrString}, n.Kind)
}
