package lower

import (
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// HoldsOn is true when the check holds for the self of a host. It is the check's plain meaning, with no guard. The
// check must be one of values, and not of updates.
func (c *Check) HoldsOn(host *rule.Node) rule.Expr {
	return along(c.Path.From(host), celexpr.Self(host), c.Holds)
}

// Predicate is HoldsOn as a rule.
func (c *Check) Predicate(host *rule.Node) celexpr.Rule {
	return celexpr.RuleOf(host, celexpr.TreeOf(c.HoldsOn(host)))
}

// predicate is true for a valid value, which is set.
type predicate = func(rule.Value) rule.Expr

// along is true when a predicate holds for the values that a path leads to from v. It passes over those that are unset.
func along(path schema.Path, v rule.Value, holds predicate) rule.Expr {
	if len(path) == 0 {
		return holds(v)
	}
	switch step, rest := path[0], path[1:]; step.Kind {
	case schema.Filter:
		return rule.Or(rule.Not(step.Condition.Holds(v)), along(rest, v, beyond(step, v, holds)))
	case schema.Field:
		field := v.At(step.Node)
		return rule.Or(rule.Not(field.Set), along(rest, field.Known(), holds))
	case schema.SomeItem:
		return v.Expr.Macro("exists", "x", func(variable rule.Expr) rule.Expr {
			item := rule.Bind(step.Node, variable)
			if len(rest) > 0 && rest[0].Narrows() {
				return rule.And(rest[0].Condition.Holds(item), along(rest[1:], item, holds))
			}
			return along(rest, item, holds)
		})
	default:
		return celexpr.ForEach(v, step.Node, func(entry rule.Value, _ rule.Expr) rule.Expr { return along(rest, entry, holds) })
	}
}

// beyond returns the predicate for the steps after a filter at v.
func beyond(filter schema.Step, v rule.Value, holds predicate) predicate {
	if relates := filter.Condition.Relates; relates != nil {
		return func(inner rule.Value) rule.Expr { return relates(v, inner) }
	}
	return holds
}
