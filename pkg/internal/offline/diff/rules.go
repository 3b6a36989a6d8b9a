package diff

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// celRule is a rule of a schema.
type celRule struct {
	node *rule.Node
	pos  diag.Position
	text string
	// tree is nil if the rule does not parse.
	tree            *celexpr.Tree
	optionalOldSelf bool
	// complaint is how the rule refuses. The two rules of a guarded constraint share it.
	complaint [3]string
	// index is the rule's place among those of its node.
	index int
}

func rulesOf(v *schema.Version) map[*rule.Node][]celRule {
	rules := map[*rule.Node][]celRule{}
	for _, w := range v.WrittenRules() {
		r := celRule{
			node: w.Node, pos: w.Marker.Pos, text: w.Rule.Rule, index: len(rules[w.Node]),
			optionalOldSelf: w.Rule.OptionalOldSelf != nil && *w.Rule.OptionalOldSelf,
			complaint:       [3]string{w.Rule.Message, w.Rule.MessageExpression, w.Rule.FieldPath},
		}
		r.tree, _ = celexpr.Parse(r.text) // judgeRule reports a rule that has no tree.
		rules[w.Node] = append(rules[w.Node], r)
	}
	return rules
}

func (r celRule) label() string { return "`" + abridged(r.text) + "`" }

func (r celRule) isTransition() bool { return r.tree != nil && r.tree.Mentions("oldSelf") }

// onlyOnCreate reports whether the rule passes wherever there is an old value.
func (r celRule) onlyOnCreate() bool {
	if r.tree == nil || !r.optionalOldSelf {
		return false
	}
	return slices.ContainsFunc(disjuncts(r.tree.Root()), isOldSelfHasValue)
}

// reads reports whether the rule makes at least some use of a node.
func (r celRule) reads(n *rule.Node, least celexpr.Use) bool {
	if r.tree == nil {
		return true
	}
	inputs := r.tree.Inputs(r.node)
	for below := range schema.Subtree(n) {
		if inputs[below] >= least {
			return true
		}
	}
	return slices.ContainsFunc(n.Below(nil), func(above *rule.Node) bool { return inputs[above] == celexpr.Whole })
}

// onlyTests reports whether the rule reads no more of a scalar than its presence.
func (r celRule) onlyTests(n *rule.Node) bool {
	return isScalar(n.Kind) && !r.reads(n, celexpr.Iterated)
}

// existed reports whether the old schema has the rule, with whatever message and layout.
func (c *comparison) existed(r celRule) bool {
	return slices.ContainsFunc(c.oldRules[c.before[r.node]], func(old celRule) bool {
		return old.optionalOldSelf == r.optionalOldSelf &&
			(old.text == r.text || old.tree != nil && r.tree != nil && sameSyntax(old.tree.Root(), r.tree.Root()))
	})
}

func (c *comparison) compareRules(old, n *rule.Node) {
	fresh := slices.DeleteFunc(slices.Clone(c.newRules[n]), c.existed)
	// A pair is one constraint, so it is reported once: at the rule that meets stored objects.
	paired := map[int]bool{}
	for _, r := range fresh {
		if first, found := c.createRuleOf(r); found {
			paired[first.index] = true
		}
	}
	for _, r := range fresh {
		j, matters := c.judgeRule(r, c.oldRules[old])
		if !matters || paired[r.index] {
			continue
		}
		shown := r
		if first, found := c.createRuleOf(r); found && j.verdict() == Safe {
			shown = first
		}
		if shown.optionalOldSelf && shown.tree != nil && j.verdict() == Safe && demand(shown) != nil {
			shown.text = celexpr.Text(demand(shown).Root())
		}
		c.add(r.pos, n.PathFrom(nil), "new rule "+shown.label(), j)
	}
}

const ratchetCure = "write it as +cel:rule, or put +cel:ratchet on its field, type or package"

// judgeRule judges a rule on stored objects that passed some others. It does not matter if they all pass it too.
func (c *comparison) judgeRule(r celRule, passed []celRule) (j judgement, matters bool) {
	switch {
	case r.tree == nil:
		return judgement{unknown: true, reason: "the rule does not parse"}, true
	case r.isTransition():
		return c.judgeTransition(r), true
	}
	ev := c.evaluator(r.node, edit{})
	result := ev.run(r)
	hazards, premise := ev.hazards, always
	for _, old := range passed {
		if old.tree != nil && !old.isTransition() && c.sameReading(old, r.node) {
			premise = ev.and(premise, ev.isTrue(ev.run(old)))
		}
	}
	ev.hazards = hazards
	switch {
	case premise != never && ev.proves(ev.implies(premise, ev.isTrue(result))):
		return judgement{}, false
	case ev.exhausted():
		return judgement{unknown: true, reason: "the rule is too large to analyse", fix: ratchetCure}, true
	case premise == never && result.defined != always, !ev.proves(ev.implies(premise, result.defined)):
		cure := ratchetCure
		if list := schema.AtomicListAbove(r.node); list != nil {
			cure = listCure(list)
		}
		reason := "`" + abridged(ev.culprit(result)) + "` can raise an error on a stored value, and the server never forgives an error"
		return c.neverForgiven(r.node, c.version.HasStatus(), reason, cure), true
	}
	inputs := edit{kept: r.tree.Inputs(r.node)}
	return c.judgeCheck(check{
		node: r.node, cel: true, cure: ratchetCure,
		siblings: inputs.touchesFields(r.node),
		entries:  len(checkedByEntry(r.tree, r.node)) > 0,
	}), true
}

// sameReading reports whether an old rule sees at a new node what it saw at its own, which a new default or a removed
// field can change.
func (c *comparison) sameReading(old celRule, n *rule.Node) bool {
	kept := map[*rule.Node]bool{}
	for below := range schema.Subtree(n) {
		was := c.before[below]
		if below != n && below.Schema.Default != nil && (was == nil || was.Schema.Default == nil) {
			return false
		}
		kept[was] = true
	}
	for input := range old.tree.Inputs(old.node) {
		if !kept[input] {
			return false
		}
	}
	return true
}
