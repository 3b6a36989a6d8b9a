package diff

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

const guardFix = "drop the guard and write the constraint as +cel:rule, which compares exactly what it reads"

// judgeTransition judges a rule that reads oldSelf. The server never forgives one, so it is safe only by proof: first
// that it passes on an unchanged value, then that it still does when what it is not about changes.
func (c *comparison) judgeTransition(r celexpr.Rule) judgement {
	if r.OnlyOnCreate() {
		return judgement{reason: "it applies only where there is no old value"}
	}
	if list := c.RepeatedKeysAbove(r.Node); list != nil {
		return c.mismatched(list, c.version.HasStatus())
	}
	switch outcome := c.Prove(r, prover.Edit{}); {
	case outcome.AlwaysPasses:
	case outcome.AlwaysFails:
		reason := "it fails on an unchanged value, and the server never forgives a rule that reads oldSelf"
		return c.neverForgiven(r.Node, c.version.HasStatus(), reason, transitionFix)
	default:
		reason := "the server never forgives a rule that reads oldSelf, and there is no proof that this one passes on an unchanged value"
		if outcome.Hazard != "" {
			reason += ": `" + abridged(outcome.Hazard) + "` can raise an error"
		}
		return judgement{unknown: true, reason: reason, fix: transitionFix}
	}

	first, paired := r.CreateHalf(c.newRules[r.Node])
	var constraint *syntax.Expr
	var siblingEdits []prover.Edit
	if paired {
		constraint = first.Unguarded()
		inputs := celexpr.On(r.Node).Inputs(constraint)
		if missed := missedInput(r, inputs); missed != nil {
			reason := "it looks like a guard, but does not compare " + missed.String() + ", which the constraint reads"
			return judgement{unknown: true, fix: guardFix, reason: reason}
		}
		widenZeroTests(r, inputs)
		siblingEdits = []prover.Edit{{Kept: inputs}}
	} else if constraint = r.NewValueTests(); constraint != nil {
		siblingEdits = editsBesideLoneRule(r, celexpr.On(r.Node).Inputs(constraint))
	}

	j := judgement{reason: "it passes while what it reads is unchanged"}
	if constraint == nil {
		for _, container := range r.GuardedInLoop() {
			if !c.passes(r, prover.Edit{Entries: container}) {
				j.reason, j.fix = wholeContainerReason(container), entryFix(container)
				j.block(Items)
			}
		}
		return j
	}
	editsSiblings := slices.ContainsFunc(siblingEdits, func(e prover.Edit) bool { return e.TouchesFields(r.Node) && !c.passes(r, e) })
	if editsSiblings {
		j.reason, j.fix = "its guard compares more than the constraint reads", guardFix
		j.block(Siblings)
	}
	for _, container := range checkedByEntry(constraint, r.Node) {
		if !c.passes(r, prover.Edit{Entries: container}) {
			j.block(Items)
			if !editsSiblings {
				j.reason, j.fix = wholeContainerReason(container), entryFix(container)
			}
			break
		}
	}
	status := c.version.Root.Field("status")
	readsStatus := c.version.UnderStatus(r.Node) || r.Node.Parent == nil && status != nil && reads(r, status, celexpr.Crossed)
	if editsSiblings && c.version.HasStatus() && readsStatus {
		j.block(Status)
	}
	return j
}

const transitionFix = "use an update marker, such as +cel:immutable or +cel:monotonic, or +cel:rule for a constraint on the value"

func entryFix(container *rule.Node) string {
	if container.Kind == rule.Map {
		return "state it with +cel:keys: or +cel:values:"
	}
	if schema.IsAtomicList(container) {
		return "state it with +cel:items:, and " + listFix(container)
	}
	return "state it on the items of " + container.String() + ", or add the bounds that its weak-ratchet warning names"
}

func (c *comparison) passes(r celexpr.Rule, edit prover.Edit) bool {
	return c.Prove(r, edit).AlwaysPasses
}

// missedInput returns a value that a constraint reads, and of which its guard never looks at the stored one.
func missedInput(guard celexpr.Rule, inputs celexpr.Inputs) *rule.Node {
	stored := celexpr.Scope{"oldSelf": guard.Node}.Inputs(guard.Tree)
	for n := range schema.Subtree(guard.Node) {
		steps := n.Below(nil)
		// The entries of a container are compared through variables, and no update changes a name or kind.
		exempt := n.InContainerBelow(guard.Node) ||
			len(steps) > 1 && schema.IsBuiltIn(steps[1].Name)
		if inputs[n] == celexpr.Whole && !exempt && !stored.Reach(n, celexpr.Crossed) {
			return n
		}
	}
	return nil
}

// widenZeroTests counts a field as read whole if the constraint tests its presence, and the guard looks at its value without
// comparing that with the stored one. Such a guard takes a zero for unset, as Go does.
func widenZeroTests(guard celexpr.Rule, inputs celexpr.Inputs) {
	read, compared := guard.Inputs(), guard.ComparedNodes()
	for n := range inputs {
		isInside := func(other *rule.Node) bool { return schema.Contains(n, other) }
		if inputs.OnlyTest(n) && !read.OnlyTest(n) && !slices.ContainsFunc(compared, isInside) {
			inputs[n] = celexpr.Whole
		}
	}
}

// editsBesideLoneRule returns the edits that a transition rule must let through if it guards a constraint, when no rule
// for creating says what that constraint is. The rule's tests of the new value stand in for it.
func editsBesideLoneRule(r celexpr.Rule, tested celexpr.Inputs) []prover.Edit {
	var edits []prover.Edit
	if alternatives := r.Unguarded(); alternatives != nil {
		inputs := celexpr.On(r.Node).Inputs(alternatives)
		widenTests(inputs)
		edits = append(edits, prover.Edit{Kept: inputs})
	}
	for _, compared := range r.ComparedNodes() {
		if slices.ContainsFunc(compared.Fields, func(field *rule.Node) bool { return tested[field] != celexpr.Unread }) {
			kept := r.Inputs()
			for n := range schema.Subtree(compared) {
				kept[n] = tested[n]
			}
			edits = append(edits, prover.Edit{Kept: kept})
		}
	}
	return edits
}

// widenTests counts a field as read whole if only its presence or length is. A transition rule with no rule for creating
// beside it tests presence in order to compare the values.
func widenTests(inputs celexpr.Inputs) {
	for n, use := range inputs {
		isRead := func(field *rule.Node) bool { return inputs[field] != celexpr.Unread }
		if (use == celexpr.Tested || use == celexpr.Counted) && !slices.ContainsFunc(n.Fields, isRead) {
			inputs[n] = celexpr.Whole
		}
	}
}

func wholeContainerReason(container *rule.Node) string {
	return "its guard forgives an entry only while all of " + container.String() + " is unchanged"
}

// checkedByEntry returns the outermost lists and maps of which a rule checks each entry by itself, so that one entry
// can be what is invalid.
func checkedByEntry(constraint *syntax.Expr, host *rule.Node) []*rule.Node {
	var containers []*rule.Node
	celexpr.On(host).Walk(constraint, func(e *syntax.Expr, s celexpr.Scope) {
		_, bodies := e.Macro()
		if bodies == nil || e.Function() != "all" {
			return
		}
		n := s.Node(e.Operands[0])
		if n == nil || n.Elem == nil || comparesEntries(bodies[0], s, n) {
			return
		}
		if !slices.ContainsFunc(n.Below(nil), func(above *rule.Node) bool {
			return slices.Contains(containers, above) && (above == n || above.Kind == rule.List)
		}) {
			containers = append(containers, n)
		}
	})
	return containers
}

// comparesEntries reports whether an expression reads a container as a whole, as a test of uniqueness does.
func comparesEntries(e *syntax.Expr, s celexpr.Scope, container *rule.Node) bool {
	children := e.Operands
	if e.Function() == syntax.Index && s.Node(children[0]) == container {
		children = children[1:]
	}
	readsContainer := func(child *syntax.Expr) bool { return comparesEntries(child, s, container) }
	return s.Node(e) == container || slices.ContainsFunc(children, readsContainer)
}
