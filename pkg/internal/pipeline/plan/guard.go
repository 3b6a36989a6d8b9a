package plan

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/rule"
)

// guardedRules returns the rules that enforce a constraint on a new value, and on an old one only if its inputs change.
//
// In general that takes two rules, of which at most one fires. With optionalOldSelf the server runs a rule on create
// too, but up to 1.34 oldSelf.value() has lost its schema, so that only a plain scalar can be compared with it.
func (b *binding) guardedRules(e *equality, host *rule.Node, single bool) []celRule {
	holds := b.holds(self(host))
	hasOld := rule.Term("oldSelf").Method("hasValue")
	if single {
		unchanged := e.equal(rule.Bind(host, rule.Term("oldSelf").Method("value")), self(host))
		return []celRule{{Rule: rule.Or(rule.And(hasOld, unchanged), holds).String(), OptionalOldSelf: new(true)}}
	}
	rules := []celRule{{Rule: rule.Or(hasOld, holds).String(), OptionalOldSelf: new(true)}}
	onUpdate := b.forgiving(e, self(host), oldSelf(host), rule.True)
	if host == b.lifted {
		// An untouched list must pass even if checking it would run into the server's limit on actual cost.
		onUpdate = rule.Or(e.equal(self(host), oldSelf(host)), onUpdate)
	}
	if !onUpdate.Is(rule.True) {
		rules = append(rules, celRule{Rule: onUpdate.String()})
	}
	return rules
}

// canGuardInOneRule reports whether a node is a scalar that compares well with oldSelf.value().
func canGuardInOneRule(host *rule.Node) bool {
	return slices.Contains([]rule.Kind{rule.String, rule.Integer, rule.Boolean, rule.IntOrString}, host.Kind)
}

// forgiving is true when the constraint holds below now, or what breaks it was stored already. It may read old only
// where unchanged, which says that all inputs further up are.
func (b *binding) forgiving(e *equality, now, old rule.Value, unchanged rule.Expr) rule.Expr {
	if !b.hasEntries(now.Node) {
		holds := b.holds(now)
		guard := rule.And(unchanged, b.sameInputs(e, now, old))
		// The guard comes first: || absorbs an error in the rule, but not running out of budget.
		return rule.Or(guard.Assuming(rule.Not(holds)), holds)
	}
	exempt := b.exempt(now)
	if !exempt.Is(rule.False) {
		unchanged = rule.And(unchanged, e.inputs(b.exempt(self(now.Node)), now, old))
	}
	next := b.toward(now.Node)
	if next.IsField() {
		field, stored := now.At(next), warily(old, next)
		return rule.Or(exempt, rule.Not(field.Set), b.forgiving(e, field.Known(), stored.Known(), rule.And(unchanged, stored.Set)))
	}
	return forEach(now, next, func(entry rule.Value, key rule.Expr) rule.Expr {
		switch {
		case now.Node == b.lifted:
			return rule.Or(b.holds(entry), rule.And(unchanged, e.contains(old, entry)))
		case isKey(next):
			return rule.Or(rule.And(unchanged, rule.Compare(key, "in", old.Expr)), b.holds(entry))
		}
		return b.forgiving(e, entry, rule.Bind(next, old.Expr.Index(key)), rule.And(unchanged, rule.Compare(key, "in", old.Expr)))
	})
}

// sameInputs is true when two values agree on all that the constraint reads below them.
func (b *binding) sameInputs(e *equality, now, old rule.Value) rule.Expr {
	if b.OnlyNonZero == nil || now.Node != b.Subject {
		return e.inputs(b.holds(self(now.Node)), now, old)
	}
	terms := []rule.Expr{e.inputs(b.exempt(self(now.Node)), now, old)}
	for _, field := range b.OnlyNonZero {
		after, before := warily(now, field), warily(old, field)
		same := rule.Iff(after.NonZero(), before.NonZero())
		switch field.Kind {
		case rule.Struct:
			same = e.samePresence(after, before)
		case rule.Quantity, rule.Duration:
			same = rule.Or(same, e.whole(after, before)) // Go respells 0m as 0.
		default:
		}
		terms = append(terms, same)
	}
	return rule.And(terms...)
}

// hasEntries reports whether the way down from n enters a map or a lifted list, whose entries are inputs of their own.
func (b *binding) hasEntries(n *rule.Node) bool {
	for _, step := range b.Subject.Below(n) {
		if !step.IsField() {
			return step.Parent.Kind == rule.Map || step.Parent == b.lifted
		}
	}
	return false
}

// inputsOf returns what an expression over self reads.
func inputsOf(expr rule.Expr, n *rule.Node) celexpr.Inputs {
	tree, err := celexpr.Parse(expr.String())
	if err != nil {
		return celexpr.Inputs{n: celexpr.Whole} // Compiling the rule will tell.
	}
	return tree.Inputs(n)
}
