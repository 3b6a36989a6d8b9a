package jsonschema

import (
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/words"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// addCheck adds what JSON Schema can say of a check that the CRD has as a rule.
func (b *builder) addCheck(c *lower.Check) {
	host, path := c.Subject, schema.Path{}
	// It goes on the lowest node that sees its conditions, so that an editor marks the right line.
	for i, step := range slices.Backward(c.Path) {
		switch step.Kind {
		case schema.Filter:
			host, path = step.Node, c.Path[i:]
		case schema.Keys, schema.SomeItem:
			host, path = step.Node.Parent, c.Path[i:]
		default:
			if step.IsToEntry() {
				host, path = step.Node.Parent, c.Path[i:]
			}
		}
	}
	if s := b.along(c, path); !s.admitsAll() {
		b.checks[host] = append(b.checks[host], s)
	}
}

// along returns a schema that admits at least the values for which a check holds at the end of a path.
func (b *builder) along(c *lower.Check, path schema.Path) *Schema {
	if len(path) == 0 {
		return b.atSubject(c)
	}
	step, inner := path[0], b.along(c, path[1:])
	if step.Kind == schema.Filter {
		return b.filtered(step, inner)
	}
	if inner.admitsAll() || b.isRewritten(step.Node) {
		return anything()
	}
	if admitsNull(step.Node) {
		inner = inner.orNull()
	}
	switch step.Kind {
	case schema.Field:
		return &Schema{Properties: map[string]*Schema{step.Node.Name: inner}}
	case schema.Items:
		return &Schema{Items: inner}
	case schema.SomeItem:
		return &Schema{Contains: inner}
	case schema.Keys:
		return when(withoutNulls(), &Schema{PropertyNames: inner})
	default:
		return &Schema{AdditionalProperties: inner}
	}
}

func (b *builder) filtered(step schema.Step, inner *Schema) *Schema {
	switch keywords := step.Condition.Keywords; {
	case step.Narrows():
		return inner // The item that passes meets the condition too.
	case keywords == nil:
		return anything()
	default:
		return when(b.convert(keywords, step.Node, atMost), inner)
	}
}

// atSubject returns what a check demands of its subject, with its message.
func (b *builder) atSubject(c *lower.Check) *Schema {
	s := anything()
	switch {
	case c.Keywords != nil:
		s = b.convert(c.Keywords, c.Subject, atLeast)
	case c.InSchema():
		if keywords := stockChoice(c); keywords != nil {
			s = b.convert(keywords, c.Subject, atLeast)
		}
	case c.Marker != nil && c.Marker.Use.Marker.Name == "unique" && !c.Marker.Use.Modifiers().Has("where"):
		s.UniqueItems = c.Subject.Elem.Kind == rule.String || c.Subject.Elem.Kind == rule.Integer
	}
	if s.admitsAll() {
		return s
	}
	message, refused := words.At(c, c.Subject).Text, s.Not
	if s.Not = nil; refused == nil || !s.admitsAll() {
		s.Not, s.ErrorMessage = refused, message
		return s
	}
	// Editors show no message for not. They do for a type, and mark the field to remove.
	s = &Schema{Type: types{"null"}, ErrorMessage: message}
	if c.Blame != nil && c.Blame.Holder() == c.Subject && c.Blame.Schema.Default == nil {
		for n := c.Blame; n != c.Subject; n = n.Parent {
			s = &Schema{Properties: map[string]*Schema{n.Name: s}}
		}
	}
	return when(refused, s)
}

// stockChoice returns keywords for the rule of controller-gen's ExactlyOneOf, AtMostOneOf or AtLeastOneOf. For any other it is nil.
func stockChoice(c *lower.Check) *rule.Schema {
	rules := c.Version.StockRules(c.Subject)
	source := rules[slices.IndexFunc(rules, func(r schema.StockRule) bool { return r.Source.Pos == c.Source.Pos })].Source
	if source.Compose == nil || c.IsBroken() {
		return nil
	}
	some := rule.AnyOf(lists.Map(source.Fields, func(name string) *rule.Schema {
		return rule.SetWithin(c.Subject, c.Subject.Field(name), &rule.Schema{})
	})...)
	switch name, _, _ := strings.Cut(source.Text, "="); {
	case some == nil, strings.HasSuffix(name, "AtLeastOneOf"):
		return some
	case strings.HasSuffix(name, "AtMostOneOf"):
		return &rule.Schema{OneOf: append(slices.Clip(some.AnyOf), rule.Schema{Not: some})}
	}
	return &rule.Schema{OneOf: some.AnyOf}
}
