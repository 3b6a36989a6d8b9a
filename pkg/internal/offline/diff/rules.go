package diff

import (
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/offline/example"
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

// ruleForm is equal for the rules of a node that differ only in their message and layout.
type ruleForm struct {
	node            *rule.Node
	text            string
	optionalOldSelf bool
}

func formOf(r celexpr.Rule, node *rule.Node) ruleForm {
	return ruleForm{node: node, text: r.NormalText(), optionalOldSelf: r.OptionalOldSelf}
}

func formsOf(rules map[*rule.Node][]celexpr.Rule) map[ruleForm]bool {
	forms := map[ruleForm]bool{}
	for n, ofNode := range rules {
		for _, r := range ofNode {
			forms[formOf(r, n)] = true
		}
	}
	return forms
}

// existed reports whether the old schema has the rule.
func (c *comparison) existed(r celexpr.Rule) bool { return c.oldForms[formOf(r, c.Before[r.Node])] }

func (c *comparison) compareRules(old, n *rule.Node) {
	// A pair is one constraint, so it is reported once: at the rule that meets stored objects.
	paired := map[int]bool{}
	judgements := map[int]judgement{}
	for _, r := range c.newRules[n] {
		if c.existed(r) && c.changedInput(r) == "" {
			continue
		}
		j, matters := c.judgeRule(r)
		first, isPair := r.CreateHalf(c.newRules[n])
		_, firstMatters := judgements[first.Index]
		// An old rule for updates that still passes on unchanged values tightens nothing by itself.
		stillPasses := c.existed(r) && j.verdict() == Safe && r.IsTransition() && !r.OptionalOldSelf && (!isPair || !firstMatters)
		if matters && !stillPasses {
			if judgements[r.Index] = j; isPair {
				paired[first.Index] = true
			}
		}
	}
	if len(judgements) == 0 {
		return
	}
	sources, gone := c.version.StockRules(n), c.goneRules(old, n)
	for _, r := range c.newRules[n] {
		j, matters := judgements[r.Index]
		if !matters || paired[r.Index] {
			continue
		}
		shown := r
		if j.verdict() == Safe {
			shown = r.WithoutGuard(c.newRules[n])
		}
		at := sources[r.Index].Source.Pos
		f := Finding{Position: at, Path: r.Path(), Code: NewRule, Change: "new rule " + label(shown), New: shown.Text, trial: c.ruleTrial(r)}
		if c.existed(r) {
			f.Code, f.Old = ChangedRule, f.New
			f.Change = "the rule " + label(shown) + " now sees " + c.changedInput(r)
		} else if guarded, found := gone.guardedForm(r); found {
			// It refuses the same new objects, so there is no example.
			f.Code, f.Change, f.Old, f.trial = ChangedRule, "the rule "+label(r)+" loses its guard", guarded.Text, nil
		} else if was, found := gone.predecessor(r.WithoutGuard(c.newRules[n])); found {
			f.Code, f.Old = ChangedRule, was.Text
		}
		c.add(n, "", f, j)
	}
}

func (c *comparison) agreeOnAll(a, b celexpr.Rule) bool {
	agree, _ := example.AgreeOnAll(c.ctx, a, b, func(n *rule.Node) *rule.Node { return n })
	return agree
}

const ratchetFix = "write it as +cel:rule, or put +cel:ratchet on its field, type or package"

// judgeRule judges a rule on stored objects. It does not matter if it follows from the old schema.
func (c *comparison) judgeRule(r celexpr.Rule) (j judgement, matters bool) {
	switch {
	case r.Tree == nil:
		return judgement{unknown: true, reason: "the rule does not parse"}, true
	case c.RuleFollows(r, c.agreeOnAll):
		return judgement{}, false
	case r.IsTransition():
		return c.judgeTransition(r), true
	}
	switch outcome := c.Prove(r, prover.Edit{}, c.RulesBeside(r)...); {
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
		entries:  len(checkedByEntry(r.Tree, r.Node)) > 0,
	}), true
}
