package diff

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

const guardCure = "drop the guard and write the constraint as +cel:rule, which compares exactly what it reads"

// judgeTransition judges a rule that reads oldSelf. The server never forgives one, so it is safe only by proof: first
// that it passes on an unchanged value, then that it still does when what it is not about changes.
func (c *comparison) judgeTransition(r celRule) judgement {
	if r.onlyOnCreate() {
		return judgement{reason: "it applies only where there is no old value"}
	}
	ev := c.evaluator(r.node, edit{})
	switch result := ev.run(r); {
	case ev.proves(ev.isTrue(result)):
	case ev.proves(ev.isFalse(result)):
		return c.neverForgiven(r.node, c.version.HasStatus(), "it fails on an unchanged value, and the server never forgives a rule that reads oldSelf", transitionCure)
	default:
		reason := "the server never forgives a rule that reads oldSelf, and there is no proof that this one passes on an unchanged value"
		if result.defined != always && !ev.exhausted() {
			reason += ": `" + abridged(ev.culprit(result)) + "` can raise an error"
		}
		return judgement{unknown: true, reason: reason, fix: transitionCure}
	}

	first, paired := c.createRuleOf(r)
	var constraint *celexpr.Tree
	var siblingEdits []edit
	if paired {
		constraint = demand(first)
		inputs := constraint.Inputs(r.node)
		if missed := missedInput(r, inputs); missed != nil {
			return judgement{unknown: true, fix: guardCure, reason: "it looks like a guard, but does not compare " + missed.String() + ", which the constraint reads"}
		}
		siblingEdits = []edit{{kept: inputs}}
	} else if constraint = anyOf(newValueTests(r.tree.Root())); constraint != nil {
		siblingEdits = editsBesideLoneRule(r, constraint.Inputs(r.node))
	}

	j := judgement{reason: "it passes while what it reads is unchanged"}
	if constraint == nil {
		for _, container := range guardedInLoop(r) {
			if !c.passes(r, edit{entries: container}) {
				j.reason, j.fix = wholeContainerReason(container), entryCure(container)
				j.block(Items)
			}
		}
		return j
	}
	editsSiblings := slices.ContainsFunc(siblingEdits, func(e edit) bool { return e.touchesFields(r.node) && !c.passes(r, e) })
	if editsSiblings {
		j.reason, j.fix = "its guard compares more than the constraint reads", guardCure
		j.block(Siblings)
	}
	for _, container := range checkedByEntry(constraint, r.node) {
		if !c.passes(r, edit{entries: container}) {
			j.block(Items)
			if !editsSiblings {
				j.reason, j.fix = wholeContainerReason(container), entryCure(container)
			}
			break
		}
	}
	status := c.version.Root.Field("status")
	if editsSiblings && c.version.HasStatus() && (c.version.UnderStatus(r.node) || r.node.Parent == nil && status != nil && r.reads(status, celexpr.Crossed)) {
		j.block(Status)
	}
	return j
}

const transitionCure = "use an update marker, such as +cel:immutable or +cel:monotonic, or +cel:rule for a constraint on the value"

func entryCure(container *rule.Node) string {
	if container.Kind == rule.Map {
		return "state it with +cel:keys: or +cel:values:"
	}
	if schema.IsAtomicList(container) {
		return "state it with +cel:items:, and " + listCure(container)
	}
	return "state it on the items of " + container.String()
}

func (c *comparison) passes(r celRule, e edit) bool {
	ev := c.evaluator(r.node, e)
	return ev.proves(ev.isTrue(ev.run(r)))
}

// createRuleOf returns the rule that holds new objects to the constraint that a transition rule holds updates to.
func (c *comparison) createRuleOf(r celRule) (celRule, bool) {
	if !r.isTransition() || r.optionalOldSelf {
		return celRule{}, false
	}
	own := demand(r)
	for _, other := range c.newRules[r.node] {
		if !other.onlyOnCreate() || demand(other) == nil {
			continue
		}
		follows := other.index == r.index-1 && other.complaint == r.complaint && r.complaint != [3]string{}
		if follows || own != nil && sameSyntax(own.Root(), demand(other).Root()) {
			return other, true
		}
	}
	return celRule{}, false
}

// missedInput returns a value that a constraint reads, and of which its guard never looks at the stored one.
func missedInput(guard celRule, inputs celexpr.Inputs) *rule.Node {
	tree, err := celexpr.Parse(guard.tree.With(rule.Term("updated")).String())
	if err != nil {
		return guard.node
	}
	stored := celRule{node: guard.node, tree: tree}
	for n := range schema.Subtree(guard.node) {
		steps := n.Below(nil)
		// The entries of a container are compared through variables, and no update changes a name or kind.
		exempt := slices.ContainsFunc(n.Below(guard.node), func(step *rule.Node) bool { return !step.IsField() }) ||
			len(steps) > 1 && isBuiltIn(steps[1].Name)
		if inputs[n] == celexpr.Whole && !exempt && !stored.reads(n, celexpr.Crossed) {
			return n
		}
	}
	return nil
}

// editsBesideLoneRule returns the edits that a transition rule must let through if it guards a constraint, when no rule
// for creating says what that constraint is. The rule's tests of the new value stand in for it.
func editsBesideLoneRule(r celRule, tested celexpr.Inputs) []edit {
	var edits []edit
	if alternatives := demand(r); alternatives != nil {
		inputs := alternatives.Inputs(r.node)
		widenTests(inputs)
		edits = append(edits, edit{kept: inputs})
	}
	for _, compared := range comparedStructs(r) {
		if slices.ContainsFunc(compared.Fields, func(field *rule.Node) bool { return tested[field] != celexpr.Unused }) {
			kept := r.tree.Inputs(r.node)
			for n := range schema.Subtree(compared) {
				kept[n] = tested[n]
			}
			edits = append(edits, edit{kept: kept})
		}
	}
	return edits
}

// widenTests counts a field as read whole if only its presence is tested. A transition rule with no rule for creating
// beside it tests presence in order to compare the values.
func widenTests(inputs celexpr.Inputs) {
	for n, use := range inputs {
		if use == celexpr.Tested && !slices.ContainsFunc(n.Fields, func(field *rule.Node) bool { return inputs[field] != celexpr.Unused }) {
			inputs[n] = celexpr.Whole
		}
	}
}

func wholeContainerReason(container *rule.Node) string {
	return "its guard forgives an entry only while all of " + container.String() + " is unchanged"
}
