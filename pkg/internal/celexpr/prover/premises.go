package prover

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Premises are the constraints under which objects were stored. They are not safe for concurrent use.
type Premises struct {
	Stored
	// after is the reverse of Before.
	after map[*rule.Node]*rule.Node
	// rules and intact remember what on and holdsTheSame have found.
	rules      map[*rule.Node][]premise
	intact     map[*rule.Node]bool
	equalities map[*rule.Node]equality
	// spent is the work of all proofs so far.
	spent int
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
func NewPremises(s Stored) *Premises {
	p := &Premises{
		Stored: s, after: map[*rule.Node]*rule.Node{},
		rules: map[*rule.Node][]premise{}, intact: map[*rule.Node]bool{}, equalities: map[*rule.Node]equality{},
	}
	for n, old := range s.Before {
		if n.Name == old.Name {
			p.after[old] = n
		}
	}
	return p
}

// Rules returns the old rules that hold for each stored value of a new node.
func (p *Premises) Rules(n *rule.Node) []celexpr.Rule {
	var rules []celexpr.Rule
	for _, old := range p.on(n) {
		if !old.IsTransition() && !old.seesOldDefault {
			rules = append(rules, old.Rule)
		}
	}
	return rules
}

// within returns the old rules on a node, unless a proof takes none.
func (p *Premises) within(r reach, n *rule.Node) []premise {
	if r < sameInputs {
		return nil
	}
	return p.on(n)
}

func (p *Premises) on(n *rule.Node) []premise {
	premises, known := p.rules[n]
	if known || !p.wasChecked(n, n) {
		return premises
	}
	for _, old := range celexpr.RulesOf(p.Before[n]) {
		if old.Tree == nil {
			continue
		}
		kept, same := premise{Rule: old, inputs: celexpr.Inputs{}}, true
		for was, access := range old.Inputs() {
			is := p.after[was]
			if same = p.wasChecked(is, n) && (access != celexpr.Whole || p.holdsTheSame(is)); !same {
				break
			}
			kept.inputs[is], kept.seesOldDefault = access, kept.seesOldDefault || is != n && p.swapsConstant(is)
		}
		if same {
			premises = append(premises, kept)
		}
	}
	p.rules[n] = premises
	return premises
}

// wasChecked reports whether each value that a stored object now has at a node was there when the object was checked.
// The defaults at and above a constraint's host do not count: the server holds them to it when the CRD is installed.
func (p *Premises) wasChecked(n, host *rule.Node) bool {
	for step := n; step != nil; step = step.Parent {
		if !p.keepsType(step) || p.DefaultsDifferently(step) && !p.swapsConstant(step) && !schema.Contains(step, host) {
			return false
		}
	}
	return n != nil
}

func (p *Premises) keepsType(n *rule.Node) bool {
	old := p.Before[n]
	return old != nil && old.Kind == n.Kind && old.Schema.Nullable == n.Schema.Nullable
}

// holdsTheSame reports whether nothing comes or goes in a stored value when it is read under the new schema.
func (p *Premises) holdsTheSame(n *rule.Node) bool {
	if intact, known := p.intact[n]; known {
		return intact
	}
	p.intact[n] = !schema.Any(n, func(below *rule.Node) bool {
		old := p.Before[below]
		if old == nil {
			return below.Schema.Default != nil && p.Before[below.Parent] != nil
		}
		return !p.keepsType(below) || below != n && p.DefaultsDifferently(below) || schema.KeepsUnknown(old) != schema.KeepsUnknown(below) || kube.IgnoresOrder(old) != kube.IgnoresOrder(below) ||
			slices.ContainsFunc(old.Fields, func(field *rule.Node) bool { return below.Field(field.Name) == nil })
	})
	return p.intact[n]
}
