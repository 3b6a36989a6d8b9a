package prover

import (
	"slices"

	"github.com/google/cel-go/common/ast"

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
	rules  map[*rule.Node][]premise
	intact map[*rule.Node]bool
}

// premise is an old rule that sees under the new schema what it saw under the old one.
type premise struct {
	celexpr.Rule
	// inputs are the new nodes that it reads.
	inputs celexpr.Inputs
}

// NewPremises returns the constraints of the old schema, as far as they still say something about stored objects.
func NewPremises(s Stored) *Premises {
	p := &Premises{Stored: s, after: map[*rule.Node]*rule.Node{}, rules: map[*rule.Node][]premise{}, intact: map[*rule.Node]bool{}}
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
		if !old.IsTransition() {
			rules = append(rules, old.Rule)
		}
	}
	return rules
}

func (p *Premises) on(n *rule.Node) []premise {
	premises, known := p.rules[n]
	if known || !p.wasChecked(n) {
		return premises
	}
	for _, old := range celexpr.RulesOf(p.Before[n]) {
		if old.Tree == nil {
			continue
		}
		inputs, same := celexpr.Inputs{}, true
		for was, access := range old.Inputs() {
			is := p.after[was]
			inputs[is], same = access, same && p.wasChecked(is) && (access != celexpr.Whole || p.holdsTheSame(is))
		}
		if same {
			premises = append(premises, premise{old, inputs})
		}
	}
	p.rules[n] = premises
	return premises
}

// wasChecked reports whether each value that a stored object now has at a node was there when the object was checked.
func (p *Premises) wasChecked(n *rule.Node) bool {
	for step := n; step != nil; step = step.Parent {
		old := p.Before[step]
		if old == nil || old.Kind != step.Kind || old.Schema.Nullable != step.Schema.Nullable || p.DefaultsDifferently(step) {
			return false
		}
	}
	return n != nil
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
		return !p.wasChecked(below) || schema.KeepsUnknown(old) != schema.KeepsUnknown(below) || kube.IgnoresOrder(old) != kube.IgnoresOrder(below) ||
			slices.ContainsFunc(old.Fields, func(field *rule.Node) bool { return below.Field(field.Name) == nil })
	})
	return p.intact[n]
}

// RuleFollows reports whether a rule passes on every write that the old schema accepts.
func (p *Premises) RuleFollows(r celexpr.Rule) bool {
	if r.Tree == nil {
		return false
	}
	return p.addsAlternatives(r) || p.follows(r.Node, r.Inputs(), func(ev *evaluator, self value) formula { return ev.passesAt(r, self) })
}

// addsAlternatives reports whether a rule is an old one with more operands of ||, such as a guard. That holds however
// hard the old rule is to analyse.
func (p *Premises) addsAlternatives(r celexpr.Rule) bool {
	alternatives := celexpr.Disjuncts(r.Tree.Root())
	isLost := func(old ast.Expr) bool {
		return !slices.ContainsFunc(alternatives, func(e ast.Expr) bool { return celexpr.Same(e, old) })
	}
	if !slices.ContainsFunc(p.Rules(r.Node), func(old celexpr.Rule) bool { return !slices.ContainsFunc(celexpr.Disjuncts(old.Tree.Root()), isLost) }) {
		return false
	}
	ev := newEvaluator(p.Stored, r.Node, Edit{})
	ev.run(r)
	return ev.fatal == nil && !ev.exhausted()
}

// KeywordsFollow reports whether each value that the old schema accepts at a node passes some OpenAPI keywords.
func (p *Premises) KeywordsFollow(n *rule.Node, keywords *rule.Schema) bool {
	// Some keywords refuse null.
	if !p.wasChecked(n) || n.Schema.Nullable || n.Kind == rule.Opaque {
		return false
	}
	inputs := celexpr.Inputs{n: celexpr.Whole}
	if n.Elem != nil && onlyCounts(keywords) {
		inputs[n] = celexpr.Counted
	}
	return p.follows(n, inputs, func(ev *evaluator, self value) formula { return ev.meets(self, keywords, true) })
}

// follows reports whether a goal is true for each value of a node. It tries with the nearest premises first, because
// each further one can make the diagram too large.
func (p *Premises) follows(host *rule.Node, inputs celexpr.Inputs, goal func(*evaluator, value) formula) bool {
	root := host.Below(nil)[0]
	for _, reach := range []reach{keywordsOnly, sameInputs, sharedInput} {
		ev := newEvaluator(p.Stored, root, Edit{})
		ev.notes = newNotes()
		self := ev.descend(host)
		if self.node != host {
			return false // An entry on the way may be null.
		}
		exists := always
		for _, step := range ev.notes.places {
			exists = ev.and(exists, ev.notes.exists[step.key])
		}
		claim := goal(ev, self)
		if ev.fatal != nil || ev.exhausted() {
			return false
		}
		// Most goals follow from nothing, so the premises of a small one do not get all the work.
		ev.budget = min(ev.budget, 20*ev.spent+mostSteps/4)
		// These hold for the write in hand, and not for each entry that a variable may stand for.
		for _, old := range p.on(host) {
			if old.IsTransition() && reach.takes(old.inputs, inputs) {
				exists = ev.and(exists, ev.passesAt(old.Rule, self))
			}
		}
		if ev.proves(ev.implies(ev.and(ev.withFacts(p.known(ev, reach, inputs)), exists), claim)) {
			return true
		}
		if ev.exhausted() {
			break
		}
	}
	return false
}

// reach says which old rules a proof draws on.
type reach int

const (
	keywordsOnly reach = iota
	// sameInputs are the rules that read nothing that the goal does not.
	sameInputs
	// sharedInput are the rules that read something that the goal does.
	sharedInput
)

func (r reach) takes(premise, goal celexpr.Inputs) bool {
	shared, other := false, false
	for n, access := range premise {
		if access > celexpr.Crossed {
			read := goal.Reach(n, celexpr.Crossed)
			shared, other = shared || read, other || !read
		}
	}
	return shared && (r == sharedInput || r == sameInputs && !other)
}

// mostPremises bounds the old rules in one proof.
const mostPremises = 32

// known returns what the old schema says about the places that the evaluation has met, or meets meanwhile.
func (p *Premises) known(ev *evaluator, r reach, inputs celexpr.Inputs) formula {
	var onlyCompared []value
	known, taken := always, 0
	for i := 0; i < len(ev.notes.places) && !ev.exhausted(); i++ {
		place := ev.notes.places[i]
		if !p.wasChecked(place.node) {
			continue
		}
		holds, keywords := always, *p.Before[place.node].Schema
		if len(keywords.Enum) > 0 && ev.isOnlyCompared(place) {
			onlyCompared, keywords.Enum = append(onlyCompared, place), nil
		}
		if schema.IsScalar(place.kind) || p.keepsItsKeywords(place.node) {
			holds = ev.meets(place, &keywords, false)
		}
		for _, old := range p.on(place.node) {
			if !place.old && !old.IsTransition() && taken < mostPremises && r.takes(old.inputs, inputs) {
				taken, holds = taken+1, ev.and(holds, ev.passesAt(old.Rule, place))
			}
		}
		known = ev.and(known, ev.implies(ev.notes.exists[place.key], holds))
	}
	for _, place := range onlyCompared {
		known = ev.and(known, ev.implies(ev.notes.exists[place.key], ev.meetsEnumAsTested(place, p.Before[place.node].Schema.Enum)))
	}
	return known
}

// keepsItsKeywords reports whether the old keywords of a list, map or struct still hold for what it holds now.
func (p *Premises) keepsItsKeywords(n *rule.Node) bool {
	return n.Elem != nil && onlyCounts(p.Before[n].Schema) || p.holdsTheSame(n)
}

// onlyCounts reports whether the keywords of a list or map say nothing about its entries.
func onlyCounts(s *rule.Schema) bool { return len(s.Enum)+len(schema.JunctorParts(s)) == 0 }

// descend returns the value that stands for all at a node, from the root down.
func (ev *evaluator) descend(n *rule.Node) value {
	if n.Parent == nil {
		root := ev.place("self", n, false, always)
		ev.notes.add(root, always)
		return root
	}
	parent := ev.descend(n.Parent)
	if !n.IsField() {
		_, item := ev.anyEntry(parent)
		return item
	}
	field := ev.member(nil, parent, n.Name)
	field.optional, field.defined = false, always
	return field
}

// passesAt is true when a rule lets a value through, whatever the old value is, and whether or not there is one.
func (ev *evaluator) passesAt(r celexpr.Rule, self value) formula {
	if !r.IsTransition() {
		return ev.isTrue(ev.eval(r.Tree.Root(), scope{"self": self}))
	}
	old, hasOld := ev.place("oldSelf", self.node, true, always), ev.atom("has oldSelf")
	ev.notes.add(old, hasOld)
	if !r.OptionalOldSelf {
		return ev.implies(hasOld, ev.isTrue(ev.eval(r.Tree.Root(), scope{"self": self, "oldSelf": old})))
	}
	if !kube.SurvivesOptional(self.node) {
		old = ev.unknown("optional oldSelf", rule.Opaque, always)
	}
	old.optional, old.present = true, hasOld
	return ev.isTrue(ev.eval(r.Tree.Root(), scope{"self": self, "oldSelf": old}))
}
