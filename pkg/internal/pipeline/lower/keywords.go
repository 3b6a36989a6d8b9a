package lower

import (
	"math"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// KeywordsOn returns keywords for a host that say the same as the check, or nil if OpenAPI cannot.
func (c *Check) KeywordsOn(host *rule.Node) *rule.Schema {
	if c.Field().CopyOf != nil {
		return nil // The server takes no properties beside additionalProperties.
	}
	return c.keywordsAlong(c.Path.From(host))
}

func (c *Check) keywordsAlong(path schema.Path) *rule.Schema {
	if len(path) == 0 {
		if c.Keywords == nil || misjudgesInteger(c.Keywords) {
			return nil
		}
		return c.Keywords
	}
	inner := c.keywordsAlong(path[1:])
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

// misjudgesInteger reports whether a bound is not what it says. The server drops a bound's fraction before it compares an
// integer with it. So 0 passes minimum: 0.5, and fails the exclusive maximum 0.5.
func misjudgesInteger(k *rule.Schema) bool {
	misjudges := func(bound *float64, inward float64, isExclusive bool) bool {
		return bound != nil && math.Trunc(*bound) != *bound && (*bound*inward > 0) != isExclusive
	}
	return misjudges(k.Minimum, 1, k.ExclusiveMinimum) || misjudges(k.Maximum, -1, k.ExclusiveMaximum)
}
