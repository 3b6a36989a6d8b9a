package lower

import (
	"context"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/equality"
	"github.com/crdcel/crdcel/pkg/internal/roundtrip"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// GuardPair returns two rules that enforce the check on a new value, and on a stored one only if its inputs change. At
// most one of them fires. The first needs optionalOldSelf, with which the server runs it on create too.
func (c *Check) GuardPair(eq *equality.Builder, host *rule.Node) (onCreate, onUpdate rule.Expr) {
	now, old := celexpr.Self(host), celexpr.OldSelf(host)
	onUpdate = c.holdsOrWasStored(eq, c.Path.From(host), c.holdsAsGoKeeps(), now, old, rule.True)
	return rule.Or(old.Expr.Method("hasValue"), c.HoldsOn(host)), onUpdate
}

// GuardedRule is GuardPair in one rule with optionalOldSelf. It works only where kube.SurvivesOptional.
func (c *Check) GuardedRule(eq *equality.Builder, host *rule.Node) rule.Expr {
	holds, optional := c.HoldsOn(host), celexpr.OldSelf(host).Expr
	unchanged := eq.SameInputs(holds, rule.Bind(host, optional.Method("value")), celexpr.Self(host))
	return rule.Or(rule.And(optional.Method("hasValue"), unchanged), holds)
}

// holdsOrWasStored is true when the check holds along a path from now, or when what fails it was stored already. It goes
// down to the entries that are forgiven one by one, and compares there. unchanged is true when the inputs further up are
// unchanged, and old is set.
func (c *Check) holdsOrWasStored(
	eq *equality.Builder, path schema.Path, holds predicate, now, old rule.Value, unchanged rule.Expr,
) rule.Expr {
	if !c.forgivesByEntry(eq, path) {
		valid := along(path, now, holds)
		guard := rule.And(unchanged, c.sameInputs(eq, path, now, old))
		// The guard comes first: || absorbs an error in the rule, but not running out of budget.
		return rule.Or(guard.Assuming(rule.Not(valid)), valid)
	}
	step, rest := path[0], path[1:]
	switch step.Kind {
	case schema.Filter:
		unchanged = rule.And(unchanged, eq.SameInputs(c.readAt(step), now, old))
		return rule.Or(rule.Not(step.Condition.Holds(now)), c.holdsOrWasStored(eq, rest, beyond(step, now, holds), now, old, unchanged))
	case schema.Field:
		field, stored := now.At(step.Node), equality.StoredField(old, step.Node)
		unchanged = rule.And(unchanged, stored.Set)
		return rule.Or(rule.Not(field.Set), c.holdsOrWasStored(eq, rest, holds, field.Known(), stored.Known(), unchanged))
	case schema.Items:
		if now.Node != c.PerItem {
			return c.eachHoldsOrWasStored(eq, rest, holds, now, old, unchanged)
		}
		untouched, wasStored := eq.CompareItems(now, old)
		return rule.Or(rule.And(unchanged, untouched), celexpr.ForEach(now, step.Node, func(item rule.Value, _ rule.Expr) rule.Expr {
			return rule.Or(along(rest, item, holds), rule.And(unchanged, wasStored(item)))
		}))
	default:
	}
	return celexpr.ForEach(now, step.Node, func(entry rule.Value, key rule.Expr) rule.Expr {
		keyWasStored := rule.And(unchanged, rule.Compare(key, "in", old.Expr))
		if step.Kind == schema.Keys {
			return rule.Or(keyWasStored, along(rest, entry, holds))
		}
		return c.holdsOrWasStored(eq, rest, holds, entry, rule.Bind(step.Node, old.Expr.Index(key)), keyWasStored)
	})
}

// eachHoldsOrWasStored is holdsOrWasStored for a map list, and the path inside its items.
func (c *Check) eachHoldsOrWasStored(
	eq *equality.Builder, inItem schema.Path, holds predicate, now, old rule.Value, unchanged rule.Expr,
) rule.Expr {
	each := celexpr.ForEach(now, now.Node.Elem, func(item rule.Value, _ rule.Expr) rule.Expr {
		wasStored := old.Expr.Macro("exists", "o", func(variable rule.Expr) rule.Expr {
			stored := rule.Bind(item.Node, variable)
			if c.forgivesByEntry(eq, inItem) {
				return rule.And(rule.SameKey(item, stored), c.holdsOrWasStored(eq, inItem, holds, item, stored, rule.True))
			}
			return rule.And(rule.SameKey(item, stored), c.sameInputs(eq, inItem, item, stored))
		})
		return rule.Or(along(inItem, item, holds), rule.And(unchanged, wasStored))
	})
	return rule.Or(rule.And(unchanged, eq.Untouched(now, old)), each)
}

// readAt returns an expression that reads from self what the check does at a filter.
func (c *Check) readAt(filter schema.Step) rule.Expr {
	if relates := filter.Condition.Relates; relates != nil {
		return relates(celexpr.Self(filter.Node), rule.Bind(c.Subject, rule.Term("inner")))
	}
	return filter.Condition.Holds(celexpr.Self(filter.Node))
}

// forgivesByEntry reports whether the first list or map on a path is one whose entries are inputs of their own.
func (c *Check) forgivesByEntry(eq *equality.Builder, path schema.Path) bool {
	for _, step := range path {
		switch container := step.Node.Parent; {
		case step.Kind == schema.Field, step.Kind == schema.Filter:
		case step.Kind == schema.Items && !schema.IsAtomicList(container):
			return eq.ComparesByKey(container)
		default:
			return container.Kind == rule.Map || container == c.PerItem
		}
	}
	return false
}

// sameInputs returns the CEL of a guard, which is true when two values agree on all that the check reads below them.
func (c *Check) sameInputs(eq *equality.Builder, path schema.Path, now, old rule.Value) rule.Expr {
	steps := path.Unfiltered()
	if c.OnlyNonZero == nil || slices.ContainsFunc(steps, func(step schema.Step) bool { return step.Kind != schema.Field }) {
		return eq.SameInputs(along(path, celexpr.Self(now.Node), c.Holds), now, old)
	}
	// Of the subject's fields, the check reads only whether they are zero. The rest of its inputs are the presence tests and
	// conditions on the path, which is all that is read with False as the predicate.
	doesNotApply := along(path, celexpr.Self(now.Node), func(rule.Value) rule.Expr { return rule.False })
	terms := []rule.Expr{eq.SameInputs(doesNotApply, now, old)}
	for _, step := range steps {
		now, old = equality.StoredField(now, step.Node), equality.StoredField(old, step.Node)
	}
	for _, field := range c.OnlyNonZero {
		after, before := equality.StoredField(now, field), equality.StoredField(old, field)
		same := rule.Iff(after.NonZero(), before.NonZero())
		switch field.Kind {
		case rule.Struct:
			same = eq.SamePresence(after, before)
		case rule.Quantity, rule.Duration:
			same = rule.Or(same, eq.Same(after, before)) // Go respells 0m as 0.
		default:
		}
		terms = append(terms, same)
	}
	return rule.And(terms...)
}

// HostForGuard returns the lowest host on which a guard keeps its promise. That is Lowest, unless Go writes a zero there
// that fails the check.
//
// For example, take an optional int32 that must be at least 1 and has no omitempty. A Go client turns its absence into 0.
// A rule on the field has no old value, and refuses that. A rule on the struct above can see that nothing has changed.
func (c *Check) HostForGuard(ctx context.Context) *rule.Node {
	client := roundtrip.ClientOf(c.Version)
	var outermostOptional *rule.Node
	for n := c.Lowest; n.IsField() && !schema.IsMetadata(n) && client.HasStoredZero(n); n = n.Parent {
		if !n.AlwaysSet() {
			outermostOptional = n
		}
		if !client.IsInZeroStruct(n) {
			break
		}
	}
	if outermostOptional == nil || !admission.Fails(ctx, c.Predicate(c.Lowest), client.StoredZero(c.Lowest)) {
		return c.Lowest
	}
	return OffMetadata(outermostOptional.Parent)
}
