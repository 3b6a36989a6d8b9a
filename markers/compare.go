package markers

import (
	"errors"
	"fmt"

	"github.com/crdcel/crdcel/pkg/rule"
)

var ordered = []rule.Kind{rule.Integer, rule.Number, rule.Quantity, rule.Duration, rule.Time}

// comparison is a marker that orders a field against a sibling.
type comparison struct{ name, operator, words, wordsForTime, exampleSibling string }

func init() {
	for _, c := range []comparison{
		{"lessThan", "<", "be less than", "be before", "end"},
		{"atMost", "<=", "be at most", "not be after", "limit"},
		{"greaterThan", ">", "be greater than", "be after", "interval"},
		{"atLeast", ">=", "be at least", "not be before", "minReplicas"},
	} {
		registerBuiltIn(Marker{
			Name:    c.name,
			Summary: "Must " + c.words + " a sibling field, when both are set. A value that does not parse is refused.",
			Example: "+cel:" + c.name + "=" + c.exampleSibling,
			Role:    OnField, Kinds: ordered,
			Args: []Arg{
				{Type: Text, Required: true, Names: Siblings, Help: "The sibling. Under key=, a map stands for its entry with that key."}, asArgument,
			},
			Build:   c.build,
			Propose: func(h Hint) []Arguments { return h.asAnyKind(oneByOne(h.members(h.Node.Parent))) },
		})
	}
}

func (c comparison) build(s Site) ([]rule.Constraint, error) {
	field := s.Node
	other, err := s.sibling(s.Text(""))
	if err != nil {
		return nil, unlessRemoved(err)
	}
	read, err := s.reading(field, other)
	switch {
	case err != nil:
		return nil, err
	case other == field:
		return nil, errors.New("compares the field with itself")
	case other.Kind != field.Kind && !read.isOfText() && (!isNumeric(field) || !isNumeric(other)):
		return nil, fmt.Errorf("%s is of type %s, and cannot be compared with %s, of type %s", field, field.Kind, other, other.Kind)
	}
	words := c.words
	if field.Kind == rule.Time {
		words = c.wordsForTime
	}
	ownSyntax, otherSyntax, readOther := read.syntax(field), read.syntax(other), read.parsed
	if ownSyntax != nil {
		readOther = read.ifParsed
	}
	order := func(left, right rule.Expr) rule.Expr {
		if (c.operator == "<" || c.operator == ">") && s.DropsFraction(field) && s.DropsFraction(other) {
			left, right = wholeSeconds(left), wholeSeconds(right)
		}
		return read.order(left, c.operator, right)
	}
	inOrder := rule.Constraint{
		Subject: field.Holder(), Blame: field, Message: "must " + words + " " + other.PathFrom(field.Holder()), Syntax: ownSyntax,
		Since: read.since,
		Holds: func(v rule.Value) rule.Expr {
			a, b := v.At(field), v.At(other)
			compared := func(left rule.Expr) rule.Expr {
				return rule.Or(rule.Not(b.Set), readOther(b, func(right rule.Expr) rule.Expr { return order(left, right) }))
			}
			if read.isOfText() {
				return rule.Or(rule.Not(a.Set), read.parsed(a, compared))
			}
			return rule.Or(rule.Not(a.Set), rule.Not(b.Set), read.parsed(a, compared))
		},
	}
	if otherSyntax == nil {
		return one(inOrder)
	}
	// A sibling that does not parse is refused at its own field. This reads both values, so that a change to either is checked.
	when, _ := s.Conditions()
	return []rule.Constraint{inOrder, {
		Subject: field.Holder(), Blame: other, Message: otherSyntax.Message, IgnoresModifiers: true, When: when, Since: read.since,
		Holds: func(v rule.Value) rule.Expr {
			a, b := v.At(field), v.At(other)
			return rule.Or(rule.Not(a.Set), rule.Not(b.Set), read.parses(b), rule.Not(read.parses(a)))
		},
	}}, nil
}
