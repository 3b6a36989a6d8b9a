package plan

import (
	"math"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// holds is true when the check holds below v, which is set, and lies on the check's path.
func (p *placement) holds(v rule.Value) rule.Expr { return p.holdsAlong(p.Path.From(v.Node), v) }

// holdsAlong is holds, given the steps that are left.
func (p *placement) holdsAlong(path schema.Path, v rule.Value) rule.Expr {
	return along(path, v, p.Holds)
}

// Holds is true when a check of values holds for the self of a node on its path, at or above all of its filters. It is
// the check's plain meaning, with no guard.
func Holds(c *resolve.Check, self *rule.Node) rule.Expr {
	return along(c.Path.From(self), rule.Bind(self, rule.Term("self")), c.Holds)
}

// predicate is true for a valid value, which is set.
type predicate = func(rule.Value) rule.Expr

// along is true when a predicate is for the values that a path leads to.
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
		return forEach(v, step.Node, func(entry rule.Value, _ rule.Expr) rule.Expr { return along(rest, entry, holds) })
	}
}

// beyond returns the predicate for the steps after a filter at v.
func beyond(filter schema.Step, v rule.Value, holds predicate) predicate {
	if relates := filter.Condition.Relates; relates != nil {
		return func(inner rule.Value) rule.Expr { return relates(v, inner) }
	}
	return holds
}

// forEach is true when body is for each item, key or value of a list or map. For a map, body also gets the key.
func forEach(container rule.Value, entry *rule.Node, body func(entry rule.Value, key rule.Expr) rule.Expr) rule.Expr {
	if container.Node.Kind == rule.List {
		return container.Expr.Macro("all", "x", func(item rule.Expr) rule.Expr { return body(rule.Bind(entry, item), item) })
	}
	return container.Expr.Macro("all", "k", func(key rule.Expr) rule.Expr {
		if schema.IsKey(entry) {
			return body(rule.Bind(entry, key), key)
		}
		return body(rule.Bind(entry, container.Expr.Index(key)), key)
	})
}

// keywordsAlong says in OpenAPI what holdsAlong says, or is nil.
func (p *placement) keywordsAlong(path schema.Path) *rule.Schema {
	if len(path) == 0 {
		if p.Keywords == nil || admitsWrongInteger(p.Keywords) {
			return nil
		}
		return p.Keywords
	}
	inner := p.keywordsAlong(path[1:])
	if inner == nil {
		return nil
	}
	forItems := func(s *rule.Schema) *rule.Schema {
		return &rule.Schema{Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: s}}
	}
	switch step := path[0]; step.Kind {
	case schema.Filter:
		return rule.AnyOf(inner, rule.Negated(step.Condition.Keywords))
	case schema.Field:
		return rule.Within(step.Node.Parent, step.Node, inner)
	case schema.Items:
		return forItems(inner)
	case schema.SomeItem:
		return rule.Negated(forItems(rule.Negated(inner)))
	default:
		return nil // The server takes no additionalProperties inside anyOf or not.
	}
}

// admitsWrongInteger reports whether a bound is looser than it says. The server drops a bound's fraction before it
// compares an integer with it, so 0 passes minimum: 0.5.
func admitsWrongInteger(k *rule.Schema) bool {
	return k.Minimum != nil && math.Trunc(*k.Minimum) < *k.Minimum || k.Maximum != nil && math.Trunc(*k.Maximum) > *k.Maximum
}

// inputsOf returns what an expression over self reads.
func inputsOf(e rule.Expr, self *rule.Node) celexpr.Inputs {
	return celexpr.On(self).Inputs(celexpr.TreeOf(e))
}
