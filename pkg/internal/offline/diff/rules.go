package diff

import (
	"slices"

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
	return slices.ContainsFunc(c.oldRules[c.Before[r.Node]], func(old celexpr.Rule) bool {
		return old.OptionalOldSelf == r.OptionalOldSelf &&
			(old.Text == r.Text || old.Tree != nil && r.Tree != nil && celexpr.Same(old.Tree.Root(), r.Tree.Root()))
	})
}

func (c *comparison) compareRules(old, n *rule.Node) {
	fresh := slices.DeleteFunc(slices.Clone(c.newRules[n]), c.existed)
	// A pair is one constraint, so it is reported once: at the rule that meets stored objects.
	paired := map[int]bool{}
	for _, r := range fresh {
		if first, found := r.CreateHalf(c.newRules[r.Node]); found {
			paired[first.Index] = true
		}
	}
	for _, r := range fresh {
		j, matters := c.judgeRule(r, c.oldRules[old])
		if !matters || paired[r.Index] {
			continue
		}
		shown := r
		if first, found := r.CreateHalf(c.newRules[r.Node]); found && j.verdict() == Safe {
			shown = first
		}
		if shown.OptionalOldSelf && shown.Tree != nil && j.verdict() == Safe && shown.Unguarded() != nil {
			shown.Text = celexpr.Text(shown.Unguarded())
		}
		c.add(c.version.StockRules(n)[r.Index].Source.Pos, n.PathFrom(nil), "new rule "+label(shown), j)
	}
}

const ratchetFix = "write it as +cel:rule, or put +cel:ratchet on its field, type or package"

// judgeRule judges a rule on stored objects that passed some others. It does not matter if they all pass it too.
func (c *comparison) judgeRule(r celexpr.Rule, passed []celexpr.Rule) (j judgement, matters bool) {
	switch {
	case r.Tree == nil:
		return judgement{unknown: true, reason: "the rule does not parse"}, true
	case r.IsTransition():
		return c.judgeTransition(r), true
	}
	premises := slices.DeleteFunc(slices.Clone(passed), func(old celexpr.Rule) bool {
		return old.Tree == nil || old.IsTransition() || !c.sameReading(old, r.Node)
	})
	switch outcome := c.Prove(r, prover.Edit{}, premises...); {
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

// sameReading reports whether an old rule sees at a new node what it saw at its own, which a new default or a removed
// field can change.
func (c *comparison) sameReading(old celexpr.Rule, n *rule.Node) bool {
	kept := map[*rule.Node]bool{}
	for below := range schema.Subtree(n) {
		was := c.Before[below]
		if below != n && below.Schema.Default != nil && (was == nil || was.Schema.Default == nil) {
			return false
		}
		kept[was] = true
	}
	for input := range old.Inputs() {
		if !kept[input] {
			return false
		}
	}
	return true
}
