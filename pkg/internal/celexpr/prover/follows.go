package prover

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// RuleFollows reports whether a rule passes on every write that the old schema accepts. agree says whether an old rule
// and another on its node are known to be the same, which the prover cannot see of rules that compare items in pairs.
func (p *Premises) RuleFollows(r celexpr.Rule, agree func(old, other celexpr.Rule) bool) bool {
	if r.Tree == nil {
		return false
	}
	// A guard only makes a proof larger, unless it is an old rule about updates that lets the write through.
	if plain := r.Unguarded(); plain != nil {
		if p.addsAlternatives(r) || p.plainFollows(celexpr.RuleOf(r.Node, plain), agree) {
			ev := newEvaluator(p.Stored, r.Node, Edit{})
			ev.run(r)
			return ev.unabsorbedError == nil && !ev.exhausted()
		}
		isTransition := func(old *premise) bool { return old.IsTransition() }
		if !r.IsTransition() || !slices.ContainsFunc(p.oldRulesOn(r.Node).sharing(r.Inputs()), isTransition) {
			return false
		}
	}
	return p.passesAlways(r)
}

// plainFollows is RuleFollows for a rule that does not read oldSelf. The halves of a guard pair share the answer.
func (p *Premises) plainFollows(r celexpr.Rule, agree func(old, other celexpr.Rule) bool) bool {
	key := ruleAt{r.Node, r.Tree.Key()}
	if _, known := p.proved[key]; !known {
		agrees := func(old celexpr.Rule) bool {
			return old.ComparesPairs() && agree(old, celexpr.RuleOf(old.Node, r.Tree))
		}
		p.proved[key] = r.ComparesPairs() && p.readsAsBefore(r.Node) && slices.ContainsFunc(p.RulesBeside(r), agrees) || p.passesAlways(r)
	}
	return p.proved[key]
}

func (p *Premises) passesAlways(r celexpr.Rule) bool {
	return p.follows(r.Node, r.Inputs(), growingAssumptions, func(ev *evaluator, self value) formula { return ev.passesAt(r, self) })
}

// addsAlternatives reports whether a rule is an old one with more operands of ||, such as a guard. That holds however
// hard the old rule is to analyse.
func (p *Premises) addsAlternatives(r celexpr.Rule) bool {
	alternatives := r.Tree.Disjuncts()
	isLost := func(old *syntax.Expr) bool {
		return !slices.ContainsFunc(alternatives, func(e *syntax.Expr) bool { return e.Is(old) })
	}
	return slices.ContainsFunc(p.RulesBeside(r), func(old celexpr.Rule) bool {
		return !slices.ContainsFunc(old.Tree.Disjuncts(), isLost)
	})
}

// KeywordsFollow reports whether each value that the old schema accepts at a node passes some OpenAPI keywords.
func (p *Premises) KeywordsFollow(n *rule.Node, keywords *rule.Schema) bool {
	// Some keywords refuse null.
	if !p.wasChecked(n, n) || n.Schema.Nullable && (!schema.IsScalar(n.Kind) || !isShallow(keywords)) || schema.IsUntyped(n) {
		return false
	}
	inputs := celexpr.Inputs{n: celexpr.Whole}
	if n.Elem != nil && isShallow(keywords) {
		inputs[n] = celexpr.Counted
	}
	return p.follows(n, inputs, growingAssumptions, func(ev *evaluator, self value) formula { return ev.meets(self, keywords, true) })
}

// follows reports whether the old schema implies a goal for each value of a host. False means that it was not proved.
// inputs are what the goal reads. It tries the levels in turn, because each further assumption makes the proof slower.
func (p *Premises) follows(host *rule.Node, inputs celexpr.Inputs, levels []assumptions, goal func(*evaluator, value) formula) bool {
	root := host.Below(nil)[0]
	for _, level := range levels {
		ev := newEvaluator(p.Stored, root, Edit{})
		ev.notes, ev.equalities = newNotes(), p.equalities
		defer func() { p.spent += ev.spent + ev.steps }()
		self := ev.anyValueAt(host)
		if self.node != host {
			return false // An entry on the way may be null.
		}
		exists := always
		for _, step := range ev.notes.values {
			exists = ev.and(exists, ev.notes.exists[step.key])
		}
		claim := goal(ev, self)
		if ev.unabsorbedError != nil || ev.exhausted() {
			return false
		}
		if claim == always {
			return true
		}
		// Most goals follow from nothing, so the premises of a small one do not get all the work.
		ev.budget = min(ev.budget, 20*ev.spent+mostSteps/4)
		// Old transition rules held for this write to the host. They say nothing of the other entries that a macro runs over.
		for _, old := range p.assumedRules(level, host, inputs) {
			if old.IsTransition() {
				exists = ev.and(exists, ev.passedOldRule(old, self))
			}
		}
		if ev.proves(ev.implies(ev.and(ev.withImpliedFacts(p.oldConstraints(ev, host, level, inputs)), exists), claim)) {
			return true
		}
		if ev.exhausted() {
			break
		}
	}
	return false
}

// assumptions says how much of the old schema a proof draws on. Each takes more than the one before it.
type assumptions int

const (
	// typesOnly takes no keyword either, but for those that make a field always be set.
	typesOnly assumptions = iota
	keywordsButEnums
	keywordsOnly
	// sameInputs are the rules that read nothing that the goal does not.
	sameInputs
	// sharedInput are the rules that read something that the goal does.
	sharedInput
)

var growingAssumptions = []assumptions{keywordsOnly, sameInputs, sharedInput}

// mostPremises bounds the old rules in one proof.
const mostPremises = 32

// oldConstraints returns, for each value that the evaluator has noted, "if it exists, it passed its old keywords and rules".
// Evaluating an old rule can note more values, so the list grows during the loop. The enum of a string that is only
// compared comes last, once all the literals that it is compared with are known.
func (p *Premises) oldConstraints(ev *evaluator, host *rule.Node, level assumptions, inputs celexpr.Inputs) formula {
	var deferredEnums []value
	known, rulesTaken := always, 0
	for i := 0; level != typesOnly && i < len(ev.notes.values) && !ev.exhausted(); i++ {
		place := ev.notes.values[i]
		if !p.wasChecked(place.node, host) {
			continue
		}
		holds, keywords := always, *p.Before[place.node].Schema
		if level == keywordsButEnums {
			keywords.Enum = nil
		} else if len(keywords.Enum) > 0 && ev.isOnlyCompared(place) {
			deferredEnums, keywords.Enum = append(deferredEnums, place), nil
		}
		// With no old rule to come, all tests of the value are known, and most of its keywords have no bearing on those.
		if level <= keywordsOnly {
			holds, keywords = ev.keywordsAsTested(place, keywords)
		}
		if schema.IsScalar(place.kind) || p.keepsItsKeywords(place.node) {
			holds = ev.and(holds, ev.meets(place, &keywords, false))
		}
		for _, old := range p.assumedRules(level, place.node, inputs) {
			if !place.old && !old.IsTransition() && rulesTaken < mostPremises {
				rulesTaken, holds = rulesTaken+1, ev.and(holds, ev.passedOldRule(old, place))
			}
		}
		known = ev.and(known, ev.implies(ev.notes.exists[place.key], holds))
	}
	for _, place := range deferredEnums {
		known = ev.and(known, ev.implies(ev.notes.exists[place.key], ev.meetsEnumAsTested(place, p.Before[place.node].Schema.Enum)))
	}
	return known
}

// keepsItsKeywords reports whether the old keywords of a list, map or struct still hold for what it holds now.
func (p *Premises) keepsItsKeywords(n *rule.Node) bool {
	return n.Elem != nil && isShallow(p.Before[n].Schema) && p.keepsEntries(n) || p.readsAsBefore(n)
}

// isShallow reports whether keywords say nothing about null, or about the entries of a list or map.
func isShallow(s *rule.Schema) bool { return len(s.Enum)+len(schema.JunctorParts(s)) == 0 }

// anyValueAt returns one value that stands for all those at a node. It notes the values on the way from the root.
func (ev *evaluator) anyValueAt(n *rule.Node) value {
	if n.Parent == nil {
		root := ev.valueAt("self", n, false, always)
		ev.notes.add(root, always)
		return root
	}
	parent := ev.anyValueAt(n.Parent)
	if !n.IsField() {
		_, item := ev.anyEntry(parent)
		return item
	}
	field := ev.selectField(nil, parent, n.Name)
	if ev.changesScalarDefault(n) {
		return ev.valueAt(fieldKey(parent, n.Name), n, false, always)
	}
	field.optional, field.succeeds = false, always
	return field
}

// passedOldRule is passesAt for an old rule.
func (ev *evaluator) passedOldRule(old *premise, self value) formula {
	ev.inOldRule = true
	defer func() { ev.inOldRule = false }()
	return ev.passesAt(old.Rule, self)
}

// passesAt is true when a rule lets a value through, whatever the old value is, and whether or not there is one.
func (ev *evaluator) passesAt(r celexpr.Rule, self value) formula {
	if !r.IsTransition() {
		return ev.isTrue(ev.eval(r.Tree, scope{"self": self}))
	}
	old, hasOld := ev.valueAt("oldSelf", self.node, true, always), ev.unknownTruth("has oldSelf")
	ev.notes.add(old, hasOld)
	if !r.OptionalOldSelf {
		return ev.implies(hasOld, ev.isTrue(ev.eval(r.Tree, scope{"self": self, "oldSelf": old})))
	}
	if !kube.SurvivesOptional(self.node) {
		old = ev.unknownValue("optional oldSelf", rule.Opaque, always)
	}
	old.optional, old.present = true, hasOld
	return ev.isTrue(ev.eval(r.Tree, scope{"self": self, "oldSelf": old}))
}
