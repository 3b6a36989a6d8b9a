package prover

import (
	"encoding/json"
	"reflect"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// underNewDefault reports whether a value at a node may come from a default that the old schema did not have.
func (s Stored) underNewDefault(n *rule.Node) bool {
	for ; n != nil; n = n.Parent {
		if n.Schema.Default != nil && s.DefaultsDifferently(n) {
			return true
		}
	}
	return false
}

// DefaultsDifferently reports whether an object that the old schema accepted can now get another default, or none.
func (s Stored) DefaultsDifferently(n *rule.Node) bool {
	old := s.Before[n]
	if old == nil {
		return n.Schema.Default != nil
	}
	alwaysGiven := old.Required && old.Schema.Default == nil && (!old.Schema.Nullable || n.Schema.Nullable)
	return !alwaysGiven && !reflect.DeepEqual(old.Schema.Default, n.Schema.Default)
}

// changesScalarDefault reports whether a field's default changes, and a proof can follow both the old one and the new one.
func (s Stored) changesScalarDefault(field *rule.Node) bool {
	isPlain := func(n *rule.Node) bool {
		_, understood := defaultOf(n)
		return n.Kind == field.Kind && !n.Schema.Nullable && (understood || n.Schema.Default == nil && schema.IsScalar(n.Kind))
	}
	old := s.Before[field]
	return field.IsField() && s.DefaultsDifferently(field) && isPlain(field) && (old == nil || isPlain(old))
}

// defaultOf returns the default of a string, an integer or a Boolean.
func defaultOf(n *rule.Node) (constant value, understood bool) {
	var name string
	var number int64
	switch d := n.Schema.Default; {
	case d == nil:
	case n.Kind == rule.String && json.Unmarshal(d.Raw, &name) == nil:
		return text(name), true
	case n.Kind == rule.Integer && json.Unmarshal(d.Raw, &number) == nil:
		return integer(number), true
	case n.Kind == rule.Boolean:
		return boolean(string(d.Raw), always, truth(string(d.Raw) == "true")), true
	}
	return value{}, false
}

// withChangedDefault returns a field whose default changes: the value that was given, or else the default that the rule in hand
// sees.
func (ev *evaluator) withChangedDefault(container, given value) value {
	n := given.node
	isGiven := ev.unknownTruth("given " + given.key)
	if ev.Before[n] == nil && ev.Before[n.Parent] != nil && !ev.underNewDefault(n.Parent) {
		isGiven = never
	}
	ev.noteValue(container, given, isGiven)
	if ev.inOldRule && ev.Before[n] != nil {
		n = ev.Before[n]
	}
	constant, hasDefault := defaultOf(n)
	if !hasDefault {
		return ev.asOptional(container, given, isGiven)
	}
	givenOrDefault := ev.conditional(callKey("defaulted", given, constant), given.succeeds, choice{isGiven, given, constant})
	return ev.asOptional(container, givenOrDefault, always)
}
