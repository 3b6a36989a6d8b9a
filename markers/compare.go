package markers

import (
	"cmp"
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
			Args:    []Arg{{Type: Text, Required: true, Help: "The sibling."}, asArgument},
			Build:   c.build,
			Propose: func(h Hint) []Arguments { return h.asAnyKind(oneByOne(h.members(h.Node.Parent))) },
		})
	}
}

func (c comparison) build(s Site) ([]rule.Constraint, error) {
	field := s.Node
	other, err := field.Parent.Member(s.Text(""))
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
	message := "must " + c.words + " " + s.Text("")
	switch {
	case field.Kind == rule.Time:
		message = "must " + c.wordsForTime + " " + s.Text("")
	case read.isOfText(), field.Kind == rule.Duration:
		message += ", and both must be " + cmp.Or(read.many, readings["duration"].many)
	}
	return one(rule.Constraint{
		Subject: field.Parent, Blame: field, Message: message,
		Holds: func(v rule.Value) rule.Expr {
			a, b := v.At(field), v.At(other)
			if !read.isOfText() {
				return rule.Or(rule.Not(a.Set), rule.Not(b.Set), rule.CompareValues(a, c.operator, b))
			}
			return rule.Or(rule.Not(a.Set), read.parsed(a, func(left rule.Expr) rule.Expr {
				compare := func(right rule.Expr) rule.Expr { return rule.Order(read.kind, left, c.operator, right) }
				return rule.Or(rule.Not(b.Set), read.parsed(b, compare))
			}))
		},
	})
}
