package lower

import (
	"context"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/equality"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/roundtrip"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// AllowsUpdate is true when an update marker allows the change from the oldSelf of a host to its self.
func (c *Check) AllowsUpdate(eq *equality.Builder, host *rule.Node) rule.Expr {
	return c.allowsUpdate(eq, c.Path.From(host), celexpr.Self(host), celexpr.OldSelf(host))
}

func (c *Check) allowsUpdate(eq *equality.Builder, path schema.Path, now, old rule.Value) rule.Expr {
	if len(path) == 0 {
		return c.Update(eq.Change(now, old))
	}
	step, rest := path[0], path[1:]
	switch step.Kind {
	case schema.Filter:
		applies := rule.And(old.Set, step.Condition.Holds(old.Known().Stored()))
		if c.holdsIfAbsent[step.Condition] {
			applies = rule.Or(rule.Not(old.Set), applies)
		}
		return rule.Or(rule.Not(applies), c.allowsUpdate(eq, rest, now, old))
	case schema.Field:
		return c.allowsUpdate(eq, rest, equality.StoredField(now, step.Node), equality.StoredField(old, step.Node))
	default:
	}
	// Only the entries that stay are constrained.
	kept := celexpr.ForEach(now, step.Node, func(entry rule.Value, key rule.Expr) rule.Expr {
		if now.Node.Kind == rule.Map {
			stored := rule.Bind(step.Node, old.Expr.Index(key))
			return rule.Or(rule.Not(rule.Compare(key, "in", old.Expr)), c.allowsUpdate(eq, rest, entry, stored))
		}
		return celexpr.ForEach(old, step.Node, func(stored rule.Value, _ rule.Expr) rule.Expr {
			return rule.Or(rule.Not(rule.SameKey(entry, stored)), c.allowsUpdate(eq, rest, entry, stored))
		})
	})
	if step.Kind == schema.Items {
		kept = rule.Or(eq.Untouched(now.Known(), old.Known()), kept)
	}
	return rule.Or(rule.Not(now.Set), rule.Not(old.Set), kept)
}

// conditionsOnEmpty returns those conditions of an update marker that hold for an empty struct. An absent struct must count
// as that, or removing it and adding it back would get past the marker.
func conditionsOnEmpty(v *schema.Version, c *resolve.Check) map[*schema.Condition]bool {
	holds := map[*schema.Condition]bool{}
	for _, step := range c.Path {
		if n := step.Node; c.Update != nil && step.Kind == schema.Filter && n.IsField() {
			test := celexpr.RuleOf(n, celexpr.TreeOf(step.Condition.Holds(celexpr.Self(n).Stored())))
			holds[step.Condition] = !admission.Fails(context.Background(), test, roundtrip.ClientOf(v).ZeroStruct(n))
		}
	}
	return holds
}
