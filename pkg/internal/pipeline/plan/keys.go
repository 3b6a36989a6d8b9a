package plan

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// nameKeys makes the errors about a map's keys name the key, as far as the budget has room left. A fieldPath cannot,
// because it is fixed.
func (b budget) nameKeys(s selection) selection {
	s.choices = slices.Clone(s.choices)
	for i, c := range s.choices {
		if !c.fits || !c.Path.Has(schema.Keys) {
			continue
		}
		named := c.namingKey()
		if priced := b.price(c.placement, named); priced.fits && s.total-c.total+priced.total <= compile.SchemaBudget {
			s.total += priced.total - c.total
			s.choices[i].encoding, s.choices[i].total = named, priced.total
		}
	}
	return s
}

// namingKey returns the encoding with a messageExpression on each rule that ends in a test of all keys of one map.
func (c choice) namingKey() encoding {
	layout, message := `key "%s" %s`, c.MessageAtField()
	if c.OwnMessage && c.Message != "" {
		layout = `key "%s": %s`
	}
	named := c.encoding
	named.rules, named.terms = slices.Clone(c.rules), nil
	for i, e := range c.exprs {
		alternatives := celexpr.TreeOf(e).Disjuncts()
		last := alternatives[len(alternatives)-1]
		if last.Function() == "all" && celexpr.On(c.host).Node(last.Operands[0]) == c.Subject.Parent {
			parts := lists.Map(last.Operands, celexpr.ExprOf)
			refused := parts[0].Method("filter", parts[1], rule.Not(parts[2])).Index(rule.Int(0))
			named.rules[i].MessageExpression = rule.Quote(layout).Method("format", rule.ListOf(refused, rule.Quote(message))).String()
		}
	}
	return named
}
