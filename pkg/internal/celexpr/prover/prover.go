// Package prover decides from a rule's syntax tree how it comes out on objects that are already stored.
//
// It runs the rule once, on an object of which nothing is known but its schema. A test that depends on the object, such as
// has(self.a) or self.n > 3, becomes an unknown truth with a name. The result is a Boolean formula of those (logic.go).
// If the formula is true whatever the unknowns are, the rule passes on every object.
//
// Unknowns are not independent: self.n > 3 implies self.n > 2. So the evaluator notes each test that it meets (notes.go),
// and a proof may assume what those and the old schema imply. A test that is not understood stays a plain unknown. That
// can lose a proof, but cannot make one up.
package prover

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Stored is what is known about the stored objects.
type Stored struct {
	Floor kube.Release
	// Before holds, for each node at which a stored object can have a value, its counterpart in the old schema.
	Before map[*rule.Node]*rule.Node
	// cancelled is closed once nobody waits for a proof. All proofs then fail at once.
	cancelled <-chan struct{}
}

// Outcome is what was proved about a rule.
type Outcome struct {
	AlwaysPasses, AlwaysFails bool
	// TooLarge says that the work ran out.
	TooLarge bool
	// Hazard is the part of the rule that may raise an error, or "" if none can.
	Hazard string
}

// Prove runs a rule on every edit of the stored objects that pass some other rules on its node.
func (s Stored) Prove(r celexpr.Rule, edit Edit, passed ...celexpr.Rule) Outcome {
	ev := newEvaluator(s, r.Node, edit)
	result := ev.run(r)
	if ev.unabsorbedError != nil {
		return Outcome{Hazard: ev.unabsorbedError.String()}
	}
	hazards, premise := ev.hazards, always
	for _, other := range passed {
		premise = ev.and(premise, ev.isTrue(ev.run(other)))
	}
	ev.hazards = hazards
	if premise == never {
		premise = always // Anything would follow from it.
	}
	follows := func(f formula) bool { return ev.proves(ev.implies(premise, f)) }
	if follows(ev.isTrue(result)) {
		return Outcome{AlwaysPasses: true}
	}
	outcome := Outcome{AlwaysFails: follows(ev.isFalse(result))}
	safe := follows(result.succeeds)
	if outcome.TooLarge = ev.exhausted(); !safe && !outcome.TooLarge {
		outcome.Hazard = ev.likelyError(result)
	}
	return outcome
}

// alwaysPresent reports whether a stored object, as the server now reads it, has a field wherever it has its parent.
func (s Stored) alwaysPresent(field *rule.Node) bool {
	old := s.Before[field]
	isDefaulted := field.Schema.Default != nil && !field.Schema.Nullable
	wasRequired := old != nil && old.Required && !old.Schema.Nullable
	// If spec gains the default {} and spec.x is no longer required, an object that was stored without spec now lacks x.
	return isDefaulted || wasRequired && (field.Required || !s.underNewDefault(field.Parent))
}

// neverPresent reports whether no stored object has a field.
func (s Stored) neverPresent(field *rule.Node) bool {
	return s.Before[field] == nil && s.Before[field.Parent] != nil && !s.underNewDefault(field)
}

// WasUndeclared reports whether the values of a node were stored as unknown content. Before has a stand-in for such a
// node, which has no parent.
func (s Stored) WasUndeclared(n *rule.Node) bool {
	old := s.Before[n]
	return old != nil && old.Parent == nil && n.Parent != nil
}

// MayRepeatKeys reports whether a node is a map list that can have been stored with two items of the same key. The
// server then takes one of the two for the old value of both.
func (s Stored) MayRepeatKeys(list *rule.Node) bool {
	keys, old := list.Schema.XListMapKeys, s.Before[list]
	if len(keys) == 0 || old == nil {
		return false
	}
	isLost := func(key string) bool { return !slices.Contains(keys, key) }
	return len(old.Schema.XListMapKeys) == 0 || slices.ContainsFunc(old.Schema.XListMapKeys, isLost)
}

// RepeatedKeysAbove returns the outermost list that holds a node and may repeat keys, or nil.
func (s Stored) RepeatedKeysAbove(n *rule.Node) *rule.Node {
	above := n.Parent.Below(nil)
	if i := slices.IndexFunc(above, s.MayRepeatKeys); i >= 0 {
		return above[i]
	}
	return nil
}
