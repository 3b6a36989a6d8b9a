package markers

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name: "size",
		Summary: "Has a length within the bounds, which are inclusive. An IntOrString that holds an integer is not checked. " +
			"Emitted as a keyword, max= also bounds the cost of rules.",
		Example: "+cel:size:min=1,max=16",
		Effect:  CountsEntries,
		Kinds:   []rule.Kind{rule.String, rule.List, rule.Map, rule.Duration, rule.IntOrString, rule.Quantity},
		Args: []Arg{
			{Name: "min", Type: Text, Names: Siblings, Help: "The least length: an integer, or a sibling that is a number, list or map. " +
				"An unset sibling bounds nothing."},
			{Name: "max", Type: Text, Names: Siblings, Help: "The greatest length, in the same way."},
		},
		Build:   buildSize,
		Propose: proposeSize,
	})
}

func proposeSize(h Hint) []Arguments {
	if !h.calls("size") {
		return bounding(h.Values)
	}
	return append(bounding(h.Values), bounding(h.siblings())...)
}

func buildSize(s Site) ([]rule.Constraint, error) {
	if !s.Has("min") && !s.Has("max") {
		return nil, errNoBounds
	}
	byNumbers, err := sizeByNumbers(s)
	if err != nil {
		return nil, err
	}
	bounds, err := s.fieldBounds()
	if err != nil {
		return nil, err
	}
	return append(byNumbers, each(bounds, func(b fieldBound) rule.Constraint {
		compare := func(v rule.Value, op string, limit rule.Expr) rule.Expr { return rule.Compare(s.length(v), op, limit) }
		c := b.constraint(compare, true, b.asMany(rule.Units(s.Node, 2)+s.whereWords("")))
		within := c.Relates
		c.Relates = func(outer, v rule.Value) rule.Expr { return rule.Or(hasNoLength(v), within(outer, v)) }
		return c
	})...), needsText(s.Node)
}

// sizeByNumbers returns the constraint for the bounds that are numbers, if any is.
func sizeByNumbers(s Site) ([]rule.Constraint, error) {
	least, err := s.lengthBound("min")
	if err != nil {
		return nil, err
	}
	most, err := s.lengthBound("max")
	switch {
	case err != nil, least == nil && most == nil:
		return nil, err
	case least != nil && most != nil && *least > *most:
		return nil, s.emptyRange()
	case least != nil && *least == 0:
		least = nil
	}
	if least == nil && most == nil {
		s.Pointless("every length is at least 0")
		return nil, nil
	}
	c := rule.Constraint{
		Holds:   func(v rule.Value) rule.Expr { return rule.Or(hasNoLength(v), lengthWithin(s.length(v), least, most)) },
		Message: sizeMessage(s, least, most),
	}
	switch c.Clear = s.Where == nil; {
	case s.Where != nil:
	case s.Node.Kind == rule.List:
		c.Keywords = &rule.Schema{MinItems: least, MaxItems: most}
	case s.Node.Kind == rule.Map:
		c.Keywords = &rule.Schema{MinProperties: least, MaxProperties: most}
	default:
		c.Keywords = &rule.Schema{MinLength: least, MaxLength: most}
	}
	return one(c)
}

// lengthBound returns min= or max= if that is a number.
func (s Site) lengthBound(arg string) (*int64, error) {
	if s.number(arg) == "" {
		return nil, nil
	}
	length, err := strconv.ParseInt(s.number(arg), 10, 64)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s= takes an integer or a field, not %q", arg, s.Text(arg))
	case length < 0:
		return nil, errors.New("a length cannot be negative")
	}
	return &length, nil
}

func sizeMessage(s Site, least, most *int64) string {
	last := *cmp.Or(most, least)
	switch {
	case s.Where == nil:
		return rule.SizeWords(s.Node, least, most)
	case last == 0:
		return "must have no " + rule.Units(s.Node, 2) + s.whereWords("")
	}
	return "must have " + rule.RangeWords(s.number("min"), s.number("max")) + " " + rule.Units(s.Node, last) + s.whereWords("")
}

// length returns the length of a value, or the number of its entries that count.
func (s Site) length(v rule.Value) rule.Expr {
	if s.Where == nil {
		return rule.Call("size", v.Expr)
	}
	return rule.Call("size", overEntries(v, "filter", s.counts))
}

func hasNoLength(v rule.Value) rule.Expr {
	if v.Node.Schema.XIntOrString {
		return isInteger(v)
	}
	return rule.False
}

func lengthWithin(length rule.Expr, least, most *int64) rule.Expr {
	if most != nil && (*most == 0 || least != nil && *least == *most) {
		return rule.Compare(length, "==", rule.Int(*most))
	}
	within := rule.True
	if least != nil {
		within = rule.Compare(length, ">=", rule.Int(*least))
	}
	if most != nil {
		within = rule.And(within, rule.Compare(length, "<=", rule.Int(*most)))
	}
	return within
}

// needsText refuses a Duration whose text CEL cannot see.
func needsText(n *rule.Node) error {
	if n.Schema.Format == "duration" {
		return errors.New("with Format=duration, rules see a duration and not its text; " +
			"remove that marker, which also admits 1d, although Go does not parse it")
	}
	return nil
}
