package plan

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// guardPair returns the rules that enforce a check on a new value, and on an old one only if its inputs change.
//
// In general that takes two rules, of which at most one fires. With optionalOldSelf the server runs the first on create
// too, but then only a plain scalar can be compared with the old value.
func (p *placement) guardPair(eq *equality, host *rule.Node, oneRule bool) (onCreate, onUpdate rule.Expr) {
	holds := p.holds(self(host))
	hasOld := rule.Term("oldSelf").Method("hasValue")
	if oneRule {
		old := rule.Bind(host, rule.Term("oldSelf").Method("value"))
		return rule.Or(rule.And(hasOld, eq.inputs(holds, old, self(host))), holds), rule.True
	}
	return rule.Or(hasOld, holds), p.holdsOrWasStored(eq, p.Path.From(host), p.Holds, self(host), oldSelf(host), rule.True)
}

// holdsOrWasStored is true when the check holds below now, or what fails it was stored already. unchanged says that
// the inputs further up are, and that old can be read.
func (p *placement) holdsOrWasStored(eq *equality, path schema.Path, holds predicate, now, old rule.Value, unchanged rule.Expr) rule.Expr {
	if !p.forgivesByEntry(path) {
		valid := along(path, now, holds)
		guard := rule.And(unchanged, p.sameInputs(eq, path, now, old))
		// The guard comes first: || absorbs an error in the rule, but not running out of budget.
		return rule.Or(guard.Assuming(rule.Not(valid)), valid)
	}
	step, rest := path[0], path[1:]
	switch step.Kind {
	case schema.Filter:
		unchanged = rule.And(unchanged, eq.inputs(p.readAt(step), now, old))
		return rule.Or(rule.Not(step.Condition.Holds(now)), p.holdsOrWasStored(eq, rest, beyond(step, now, holds), now, old, unchanged))
	case schema.Field:
		field, stored := now.At(step.Node), storedField(old, step.Node)
		return rule.Or(rule.Not(field.Set), p.holdsOrWasStored(eq, rest, holds, field.Known(), stored.Known(), rule.And(unchanged, stored.Set)))
	case schema.Items:
		untouched, wasStored := eq.compareItems(now, old)
		return rule.Or(rule.And(unchanged, untouched), forEach(now, step.Node, func(item rule.Value, _ rule.Expr) rule.Expr {
			return rule.Or(along(rest, item, holds), rule.And(unchanged, wasStored(item)))
		}))
	default:
	}
	return forEach(now, step.Node, func(entry rule.Value, key rule.Expr) rule.Expr {
		keyWasStored := rule.And(unchanged, rule.Compare(key, "in", old.Expr))
		if step.Kind == schema.Keys {
			return rule.Or(keyWasStored, along(rest, entry, holds))
		}
		return p.holdsOrWasStored(eq, rest, holds, entry, rule.Bind(step.Node, old.Expr.Index(key)), keyWasStored)
	})
}

// readAt returns an expression that reads from self what the check does at a filter.
func (p *placement) readAt(filter schema.Step) rule.Expr {
	if relates := filter.Condition.Relates; relates != nil {
		return relates(self(filter.Node), rule.Bind(p.Subject, rule.Term("inner")))
	}
	return filter.Condition.Holds(self(filter.Node))
}

// forgivesByEntry reports whether the first list or map on a path is one whose entries are inputs of their own.
func (p *placement) forgivesByEntry(path schema.Path) bool {
	for _, step := range path {
		if step.Kind != schema.Field && step.Kind != schema.Filter {
			return step.Node.Parent.Kind == rule.Map || step.Node.Parent == p.PerItem
		}
	}
	return false
}

// sameInputs is true when two values agree on all that the check reads below them.
func (p *placement) sameInputs(eq *equality, path schema.Path, now, old rule.Value) rule.Expr {
	steps := path.Unfiltered()
	if p.OnlyNonZero == nil || slices.ContainsFunc(steps, func(step schema.Step) bool { return step.Kind != schema.Field }) {
		return eq.inputs(p.holdsAlong(path, self(now.Node)), now, old)
	}
	// Of the subject's fields, the check reads only whether they are zero.
	doesNotApply := along(path, self(now.Node), func(rule.Value) rule.Expr { return rule.False })
	terms := []rule.Expr{eq.inputs(doesNotApply, now, old)}
	for _, step := range steps {
		now, old = storedField(now, step.Node), storedField(old, step.Node)
	}
	for _, field := range p.OnlyNonZero {
		after, before := storedField(now, field), storedField(old, field)
		same := rule.Iff(after.NonZero(), before.NonZero())
		switch field.Kind {
		case rule.Struct:
			same = eq.samePresence(after, before)
		case rule.Quantity, rule.Duration:
			same = rule.Or(same, eq.whole(after, before)) // Go respells 0m as 0.
		default:
		}
		terms = append(terms, same)
	}
	return rule.And(terms...)
}
