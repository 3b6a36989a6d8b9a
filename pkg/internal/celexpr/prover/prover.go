// Package prover decides from a rule's syntax tree how it comes out on objects that are already stored.
//
// It runs the rule on all such objects at once. Each test that it does not understand becomes an unknown truth, so it
// can miss a proof but not make one up.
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
	// Before holds, for each node at which a stored object can have a value, the node under which that was stored.
	Before map[*rule.Node]*rule.Node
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
	if ev.fatal != nil {
		return Outcome{Hazard: ev.fatal.String()}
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
	safe := follows(result.defined)
	if outcome.TooLarge = ev.exhausted(); !safe && !outcome.TooLarge {
		outcome.Hazard = ev.culprit(result)
	}
	return outcome
}

// alwaysStored reports whether a stored object, as the server now reads it, has a field wherever it has its parent.
func (s Stored) alwaysStored(field *rule.Node) bool {
	old := s.Before[field]
	return field.Schema.Default != nil && !field.Schema.Nullable || old != nil && old.Required && !old.Schema.Nullable && (field.Required || !s.underNewDefault(field.Parent))
}

// neverStored reports whether no stored object has a field.
func (s Stored) neverStored(field *rule.Node) bool {
	return s.Before[field] == nil && s.Before[field.Parent] != nil && !s.underNewDefault(field)
}

// WasUndeclared reports whether the values of a node were stored as unknown content.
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
