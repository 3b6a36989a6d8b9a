package diff

import (
	"math"
	"slices"

	"github.com/agnivade/levenshtein"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

func rulesOf(v *schema.Version) map[*rule.Node][]celexpr.Rule {
	rules := map[*rule.Node][]celexpr.Rule{}
	for n := range v.Nodes() {
		rules[n] = celexpr.RulesOf(n)
	}
	return rules
}

func label(r celexpr.Rule) string { return "`" + abridged(r.Text) + "`" }

// reads reports whether a rule may have at least some access to a node.
func reads(r celexpr.Rule, n *rule.Node, least celexpr.Access) bool {
	return r.Tree == nil || r.Inputs().Reach(n, least)
}

// onlyTests reports whether a rule reads no more of a scalar than its presence.
func onlyTests(r celexpr.Rule, n *rule.Node) bool {
	return schema.IsScalar(n.Kind) && !reads(r, n, celexpr.Iterated)
}

// existed reports whether the old schema has the rule, with whatever message and layout.
func (c *comparison) existed(r celexpr.Rule) bool {
	anyOld := func(same func(old celexpr.Rule) bool) bool {
		return slices.ContainsFunc(c.oldRules[c.Before[r.Node]], func(old celexpr.Rule) bool { return old.OptionalOldSelf == r.OptionalOldSelf && same(old) })
	}
	// Most have not changed at all, and comparing trees is slow.
	return anyOld(func(old celexpr.Rule) bool { return old.Text == r.Text }) ||
		anyOld(func(old celexpr.Rule) bool {
			return old.Tree != nil && r.Tree != nil && celexpr.Same(old.Tree.Root(), r.Tree.Root())
		})
}

// retypedInput returns a value that a rule reads, and that CEL sees as another type because its schema got looser.
func (c *comparison) retypedInput(r celexpr.Rule) *rule.Node {
	for _, n := range c.retyped {
		if schema.Contains(r.Node, n) && reads(r, n, celexpr.Counted) {
			return n
		}
	}
	return nil
}

func (c *comparison) compareRules(old, n *rule.Node) {
	fresh := slices.DeleteFunc(slices.Clone(c.newRules[n]), func(r celexpr.Rule) bool { return c.existed(r) && c.retypedInput(r) == nil })
	// A pair is one constraint, so it is reported once: at the rule that meets stored objects.
	paired := map[int]bool{}
	judgements := map[int]judgement{}
	for _, r := range fresh {
		if j, matters := c.judgeRule(r); matters {
			judgements[r.Index] = j
			if first, found := r.CreateHalf(c.newRules[n]); found {
				paired[first.Index] = true
			}
		}
	}
	if len(judgements) == 0 {
		return
	}
	sources := c.version.StockRules(n)
	for _, r := range fresh {
		j, matters := judgements[r.Index]
		if !matters || paired[r.Index] {
			continue
		}
		shown := r
		if j.verdict() == Safe {
			shown = withoutGuard(r, c.newRules[n])
		}
		f := Finding{Position: sources[r.Index].Source.Pos, Code: NewRule, Change: "new rule " + label(shown), New: shown.Text, trial: c.ruleTrial(r)}
		if c.existed(r) {
			input := c.retypedInput(r)
			f.Code, f.Old = ChangedRule, f.New
			f.Change = "the rule " + label(shown) + " now sees another type at " + input.String()
		} else if guarded, found := c.guardedForm(r, old); found {
			// It refuses the same new objects, so there is no example.
			f.Code, f.Change, f.Old, f.trial = ChangedRule, "the rule "+label(r)+" loses its guard", guarded.Text, nil
		} else if was, found := c.predecessor(r, old); found {
			f.Code, f.Old = ChangedRule, withoutGuard(was, c.oldRules[old]).Text
		}
		c.add(n, "", f, j)
	}
}

// withoutGuard returns a rule whose text is the constraint that it guards, if it guards one.
func withoutGuard(r celexpr.Rule, sameNode []celexpr.Rule) celexpr.Rule {
	if first, found := r.CreateHalf(sameNode); found {
		r = first
	}
	if r.OptionalOldSelf && r.Tree != nil && r.Unguarded() != nil {
		r.Text = celexpr.Text(r.Unguarded())
	}
	return r
}

// guardedForm returns an old rule that is a new one with a guard.
func (c *comparison) guardedForm(r celexpr.Rule, old *rule.Node) (celexpr.Rule, bool) {
	if r.Tree == nil || r.IsTransition() {
		return celexpr.Rule{}, false
	}
	// Of a pair, the second rule is the one that holds the guard.
	for _, was := range slices.Backward(c.oldRules[old]) {
		if was.IsTransition() && was.Unguarded() != nil && slices.EqualFunc(celexpr.Disjuncts(was.Unguarded()), celexpr.Disjuncts(r.Tree.Root()), celexpr.Same) {
			return was, true
		}
	}
	return celexpr.Rule{}, false
}

// predecessor returns the rule that a new one has replaced: of those that are gone, the one with its message, or else
// the most alike.
func (c *comparison) predecessor(r celexpr.Rule, old *rule.Node) (celexpr.Rule, bool) {
	var best celexpr.Rule
	message, least := r.Node.Schema.XValidations[r.Index].Message, math.MaxInt
	for _, was := range c.oldRules[old] {
		sameMessage := message != "" && old.Schema.XValidations[was.Index].Message == message
		if !sameMessage && len(c.oldRules[old]) > mostRulesToCompare || slices.ContainsFunc(c.newRules[r.Node], func(is celexpr.Rule) bool { return is.Text == was.Text }) {
			continue
		}
		distance := levenshtein.ComputeDistance(abridged(was.Text), abridged(r.Text))
		if !sameMessage && 2*distance > len(abridged(r.Text)) {
			continue
		}
		if sameMessage {
			distance -= math.MaxInt16
		}
		if distance < least {
			best, least = was, distance
		}
	}
	return best, best.Node != nil
}

// mostRulesToCompare keeps the search for a rule that is alike from growing with the square of the rules.
const mostRulesToCompare = 50

const ratchetFix = "write it as +cel:rule, or put +cel:ratchet on its field, type or package"

// judgeRule judges a rule on stored objects. It does not matter if it follows from the old schema.
func (c *comparison) judgeRule(r celexpr.Rule) (j judgement, matters bool) {
	switch {
	case r.Tree == nil:
		return judgement{unknown: true, reason: "the rule does not parse"}, true
	case c.RuleFollows(r):
		return judgement{}, false
	case r.IsTransition():
		return c.judgeTransition(r), true
	}
	switch outcome := c.Prove(r, prover.Edit{}, c.Rules(r.Node)...); {
	case outcome.AlwaysPasses:
		return judgement{}, false
	case outcome.TooLarge:
		return judgement{unknown: true, reason: "the rule is too large to analyse", fix: ratchetFix}, true
	case outcome.Hazard != "":
		fix := ratchetFix
		if list := schema.AtomicListAbove(r.Node); list != nil {
			fix = listFix(list)
		}
		reason := "`" + abridged(outcome.Hazard) + "` can raise an error on a stored value, and the server never forgives an error"
		return c.neverForgiven(r.Node, c.version.HasStatus(), reason, fix), true
	}
	inputs := prover.Edit{Kept: r.Inputs()}
	return c.judgeCheck(check{
		node: r.Node, by: kube.Rule, fix: ratchetFix,
		siblings: inputs.TouchesFields(r.Node),
		entries:  len(checkedByEntry(r.Tree.Root(), r.Node)) > 0,
	}), true
}
