package prover

import (
	"context"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Premises are the constraints under which objects were stored. They are not safe for concurrent use.
type Premises struct {
	Stored
	// after is the reverse of Before.
	after map[*rule.Node]*rule.Node
	// rules, intact and proved remember what oldRulesOn, readsAsBefore and plainFollows have found.
	proved     map[ruleAt]bool
	rules      map[*rule.Node]premisesByInput
	intact     map[*rule.Node]bool
	equalities map[*rule.Node]equality
	// spent is the work of all proofs so far.
	spent int
}

type ruleAt struct {
	node *rule.Node
	rule syntax.Key
}

// premise is an old rule that sees under the new schema what it saw under the old one.
type premise struct {
	celexpr.Rule
	// inputs are the new nodes that it reads.
	inputs celexpr.Inputs
	// seesOldDefault says that this is so only for an evaluator that keeps the two defaults of an input apart.
	seesOldDefault bool
}

// NewPremises returns the constraints of the old schema, as far as they still say something about stored objects.
func NewPremises(ctx context.Context, s Stored) *Premises {
	s.cancelled = ctx.Done()
	p := &Premises{
		Stored: s, after: map[*rule.Node]*rule.Node{}, proved: map[ruleAt]bool{},
		rules: map[*rule.Node]premisesByInput{}, intact: map[*rule.Node]bool{}, equalities: map[*rule.Node]equality{},
	}
	for n, old := range s.Before {
		if n.Name == old.Name {
			p.after[old] = n
		}
	}
	return p
}

// RulesBeside returns the old rules that hold for each stored value of a new rule's node, and share an input with it.
func (p *Premises) RulesBeside(r celexpr.Rule) []celexpr.Rule {
	var rules []celexpr.Rule
	for _, old := range p.oldRulesOn(r.Node).sharing(r.Inputs()) {
		if !old.IsTransition() && !old.seesOldDefault {
			rules = append(rules, old.Rule)
		}
	}
	return rules
}

// assumedRules returns the old rules on a node that a proof about some inputs takes.
func (p *Premises) assumedRules(r assumptions, n *rule.Node, inputs celexpr.Inputs) []*premise {
	if r < sameInputs {
		return nil
	}
	readsTooMuch := func(old *premise) bool { return r == sameInputs && old.readsMoreThan(inputs) }
	return slices.DeleteFunc(p.oldRulesOn(n).sharing(inputs), readsTooMuch)
}

func (old *premise) readsMoreThan(inputs celexpr.Inputs) bool {
	for n, access := range old.inputs {
		if access > celexpr.Crossed && !inputs.Reach(n, celexpr.Crossed) {
			return true
		}
	}
	return false
}

// premisesByInput holds the old rules of one node under each node that they read.
type premisesByInput map[*rule.Node][]*premise

// sharing returns the rules that read some of the inputs, in the order of the schema.
func (index premisesByInput) sharing(inputs celexpr.Inputs) []*premise {
	var found []*premise
	for input, access := range inputs {
		reached := input.Below(nil)
		if access == celexpr.Whole && len(index) > 0 {
			reached = slices.AppendSeq(reached, schema.Subtree(input))
		}
		for _, n := range reached {
			found = append(found, index[n]...)
		}
	}
	slices.SortFunc(found, func(a, b *premise) int { return a.Index - b.Index })
	return slices.Compact(found)
}

// oldRulesOn returns the old rules of a node that still say something: all that they read is read as before.
func (p *Premises) oldRulesOn(n *rule.Node) premisesByInput {
	premises, known := p.rules[n]
	if known || !p.wasChecked(n, n) {
		return premises
	}
	premises = premisesByInput{}
	for _, old := range celexpr.RulesOf(p.Before[n]) {
		if old.Tree == nil || old.IsTransition() && p.RepeatedKeysAbove(n) != nil {
			continue
		}
		kept, same := &premise{Rule: old, inputs: celexpr.Inputs{}}, true
		for was, access := range old.Inputs() {
			is := p.after[was]
			if same = p.wasChecked(is, n) && p.keepsEntries(is) && (access != celexpr.Whole || p.readsAsBefore(is)); !same {
				break
			}
			kept.inputs[is], kept.seesOldDefault = access, kept.seesOldDefault || is != n && p.changesScalarDefault(is)
		}
		for input, access := range kept.inputs {
			if same && access > celexpr.Crossed {
				premises[input] = append(premises[input], kept)
			}
		}
	}
	p.rules[n] = premises
	return premises
}

// wasChecked reports whether each value that a stored object now has at a node was there when the object was checked.
// The defaults at and above a constraint's host do not count: the server holds them to it when the CRD is installed.
func (p *Premises) wasChecked(n, host *rule.Node) bool {
	for step := n; step != nil; step = step.Parent {
		if !p.keepsType(step) || p.DefaultsDifferently(step) && !p.changesScalarDefault(step) && !schema.Contains(step, host) {
			return false
		}
	}
	return n != nil
}

func (p *Premises) keepsType(n *rule.Node) bool {
	old := p.Before[n]
	return old != nil && old.Kind == n.Kind && old.Schema.Nullable == n.Schema.Nullable
}

// keepsEntries reports whether a map has the keys that it had. A null counts as an entry only while it is allowed.
func (p *Premises) keepsEntries(n *rule.Node) bool {
	return n.Kind != rule.Map || p.Before[n].Elem.Schema.Nullable == n.Elem.Schema.Nullable
}

// readsAsBefore reports whether a stored value reads and compares under the new schema as it did under the old one.
func (p *Premises) readsAsBefore(n *rule.Node) bool {
	if intact, known := p.intact[n]; known {
		return intact
	}
	differs := func(below *rule.Node) bool {
		old := p.Before[below]
		if old == nil {
			return below.Schema.Default != nil && p.Before[below.Parent] != nil
		}
		isRemoved := func(field *rule.Node) bool { return below.Field(field.Name) == nil }
		readsOtherwise := !p.keepsType(below) || p.WasUndeclared(below) || below != n && p.DefaultsDifferently(below)
		holdsOtherFields := slices.ContainsFunc(old.Fields, isRemoved) || schema.KeepsUnknown(old) != schema.KeepsUnknown(below)
		return readsOtherwise || holdsOtherFields || kube.IgnoresOrder(old) != kube.IgnoresOrder(below) || p.MayRepeatKeys(below)
	}
	p.intact[n] = !schema.Any(n, differs) && len(schema.Losses(p.Before[n], n)) == 0
	return p.intact[n]
}
