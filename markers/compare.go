package markers

import (
	"errors"
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/pkg/rule"
)

var ordered = []rule.Kind{rule.Integer, rule.Number, rule.Quantity, rule.Duration, rule.Time}

// comparison is a marker that orders a field against a sibling.
type comparison struct{ name, operator, words, wordsForTime string }

func init() {
	for _, c := range []comparison{
		{"lessThan", "<", "be less than", "be before"},
		{"atMost", "<=", "be at most", "not be after"},
		{"greaterThan", ">", "be greater than", "be after"},
		{"atLeast", ">=", "be at least", "not be before"},
	} {
		registerBuiltIn(Marker{
			Name:    c.name,
			Summary: "Must " + c.words + " a sibling field, when both are set. A value that does not parse is refused.",
			Example: "+cel:" + c.name + "=other",
			Role:    OnField, Kinds: ordered,
			Args:  []Arg{{Type: Text, Required: true, Help: "The sibling."}},
			Build: c.build,
		})
	}
}

func (c comparison) build(s Site) ([]rule.Constraint, error) {
	field := s.Node
	other, err := field.Parent.Member(s.Text(""))
	numbers := []rule.Kind{rule.Integer, rule.Number}
	switch {
	case err != nil:
		return nil, err
	case other == field:
		return nil, errors.New("compares the field with itself")
	case other.Kind != field.Kind && (!slices.Contains(numbers, field.Kind) || !slices.Contains(numbers, other.Kind)):
		return nil, fmt.Errorf("%s is of type %s, and cannot be compared with %s, of type %s", field, field.Kind, other, other.Kind)
	}
	message := "must " + c.words + " " + s.Text("")
	switch field.Kind {
	case rule.Time:
		message = "must " + c.wordsForTime + " " + s.Text("")
	case rule.Duration:
		message += ", and both must be durations such as 90s"
	default:
	}
	return one(rule.Constraint{
		Subject: field.Parent, Blame: field, Message: message,
		Holds: func(v rule.Value) rule.Expr {
			a, b := v.At(field), v.At(other)
			return rule.Or(rule.Not(a.Set), rule.Not(b.Set), rule.CompareValues(a, c.operator, b))
		},
	})
}
