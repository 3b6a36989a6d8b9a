package markers

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/crdcel/crdcel/pkg/rule"
)

var errNoBounds = errors.New("give min=, max= or both")

// emptyRange is the error for bounds that no value fits.
func (s Site) emptyRange() error {
	return fmt.Errorf("min=%s is above max=%s, so no value is valid", s.Text("min"), s.Text("max"))
}

// number returns min= or max= if that is a number, and "" if it names a field or is not given.
func (s Site) number(arg string) string {
	// ParseFloat also takes words such as inf.
	if text := s.Text(arg); text != "" && (text[0] < 'A' || text[0] > 'z') {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			return text
		}
	}
	return ""
}

// fieldBound is a min= or max= that names a field, or both if they name the same.
type fieldBound struct {
	name string
	// outer is the struct that the name starts from.
	outer, field *rule.Node
	// operators compare a measure with the field.
	operators []string
	words     string
}

// fieldBounds returns the bounds that name a field.
func (s Site) fieldBounds() ([]fieldBound, error) {
	bounds := []fieldBound{
		{name: s.Text("min"), operators: []string{">="}, words: "at least"},
		{name: s.Text("max"), operators: []string{"<="}, words: "at most"},
	}
	if bounds[0].name == bounds[1].name {
		bounds = []fieldBound{{name: bounds[0].name, operators: []string{">=", "<="}, words: "exactly"}}
	}
	isUnused := func(b fieldBound) bool { return b.name == "" || b.name == s.number("min") || b.name == s.number("max") }
	bounds = slices.DeleteFunc(bounds, isUnused)
	for i := range bounds {
		b := &bounds[i]
		var err error
		switch b.outer, b.field, err = s.siblingOrAtHome(b.name); {
		case errors.Is(err, rule.ErrRemoved):
		case err != nil:
			return nil, fmt.Errorf("a bound is a number or a field: %w", err)
		case b.field == s.Node:
			return nil, fmt.Errorf("%s cannot be its own bound", s.Node)
		case b.field.Elem == nil && !isNumeric(b.field):
			return nil, fmt.Errorf("a bound is a number, a list or a map, but %s is of type %s", b.field, b.field.Kind)
		}
	}
	return slices.DeleteFunc(bounds, func(b fieldBound) bool { return b.field == nil }), nil
}

// siblingOrAtHome finds a field beside the one that the marker is about, or else in the struct where it is written.
func (s Site) siblingOrAtHome(name string) (outer, field *rule.Node, err error) {
	outer = s.Node.Parent
	for outer != nil && outer.Kind != rule.Struct {
		outer = outer.Parent
	}
	if outer == nil {
		return nil, nil, fmt.Errorf("%s has no siblings", s.Node)
	}
	if field, err = outer.Member(name); unlessRemoved(err) != nil && s.Home != s.Node {
		if atHome, notAtHome := s.Home.Member(name); unlessRemoved(notAtHome) == nil {
			return s.Home, atHome, notAtHome
		}
	}
	return outer, field, err
}

func isNumeric(n *rule.Node) bool { return n.Kind == rule.Integer || n.Kind == rule.Number }

// constraint bounds a measure of the marker's value by the field, with a function that compares the two. An unset field
// bounds nothing.
func (b fieldBound) constraint(compare measure, isInteger bool, message string) rule.Constraint {
	return rule.Constraint{
		Outer: b.outer, Message: message,
		Relates: func(outer, v rule.Value) rule.Expr {
			bound := outer.At(b.field)
			limit, operators := bound.Expr, b.operators
			if b.field.Elem != nil {
				limit = rule.Call("size", limit)
			}
			// CEL orders an int and a double, but has no == for them.
			if len(operators) == 2 && isInteger && b.field.Kind != rule.Number {
				operators = []string{"=="}
			}
			return rule.Or(rule.Not(bound.Set), rule.And(each(operators, func(op string) rule.Expr { return compare(v, op, limit) })...))
		},
	}
}

// measure is true when "M op limit" holds, where M is something about a value, such as its length.
type measure func(v rule.Value, op string, limit rule.Expr) rule.Expr

// asMany is the message for a bound on how many there are of something.
func (b fieldBound) asMany(things string) string {
	verb := "says"
	if b.field.Elem != nil {
		verb = "has"
	}
	return fmt.Sprintf("must have %s as many %s as %s %s", b.words, things, b.name, verb)
}
