package markers

import (
	"fmt"
	"strconv"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name: "sum",
		Summary: "The total of a field over all items is within the bounds. A list or map counts as its length, and an unset field as 0. " +
			"Integers are exact up to 2^53, and floats may miss a bound by a billionth.",
		Example: "+cel:sum=weight,min=100,max=100",
		Effect:  CountsEntries,
		Kinds:   []rule.Kind{rule.List, rule.Map},
		Args: []Arg{
			{Type: Text, Names: Members, Help: "The field of the items. With none, the items themselves."},
			{Name: "min", Type: Text, Names: Siblings, Help: "The least total: a number, or a sibling as for size."},
			{Name: "max", Type: Text, Names: Siblings, Help: "The greatest total, in the same way."},
		},
		Build: buildSum,
	})
}

// total adds up a term over the entries of a list or map.
type total struct {
	Site
	term *rule.Node
}

func buildSum(s Site) ([]rule.Constraint, error) {
	t := total{Site: s, term: s.Node.Elem}
	if s.Has("") {
		var err error
		if t.term, err = s.Node.Elem.Member(s.Text("")); err != nil {
			return nil, unlessRemoved(err)
		}
	}
	switch {
	case t.term.Kind == rule.Struct:
		return nil, fmt.Errorf("%s is a struct; name the field to add up, as in +cel:sum=weight,max=100", t.term)
	case t.term.Elem == nil && !isNumeric(t.term):
		return nil, fmt.Errorf("adds up numbers, or the lengths of lists or maps, but %s is of type %s", t.term, t.term.Kind)
	case !s.Has("min") && !s.Has("max"):
		return nil, errNoBounds
	}
	bounds, err := s.fieldBounds()
	if err != nil {
		return nil, err
	}
	byNumbers, err := t.byNumbers()
	return append(byNumbers, each(bounds, func(b fieldBound) rule.Constraint {
		if t.term.Elem != nil {
			return b.constraint(t.compare, t.inIntegers(), b.asMany(t.things())+s.whereWords(", counting the items"))
		}
		limit := "the value of " + b.name
		if b.field.Elem != nil {
			limit = "the length of " + b.name
		}
		return b.constraint(t.compare, t.inIntegers(), t.message(b.words+" "+limit))
	})...), err
}

// byNumbers returns the constraint for the bounds that are numbers, if any is.
func (t total) byNumbers() ([]rule.Constraint, error) {
	low, high := t.number("min"), t.number("max")
	var limits []rule.Constant
	for _, text := range []string{low, high} {
		if text == "" {
			continue
		}
		if _, err := strconv.ParseInt(text, 10, 64); err != nil && t.term.Kind != rule.Number {
			return nil, fmt.Errorf("the total is an integer, so its bound cannot be %s", text)
		}
		kind := rule.Number
		if t.inIntegers() {
			kind = rule.Integer
		}
		limit, err := rule.Literal{Text: text}.For(&rule.Node{Kind: kind, Schema: &rule.Schema{}})
		if err != nil {
			return nil, fmt.Errorf("%q is not a number", text)
		}
		limits = append(limits, limit)
	}
	operators := []string{">=", "<="}
	switch {
	case len(limits) == 0:
		return nil, nil
	case low == "":
		operators = operators[1:]
	case len(limits) == 2 && limits[0].Rank > limits[1].Rank:
		return nil, t.emptyRange()
	case low == high && t.term.Kind != rule.Number:
		limits, operators = limits[:1], []string{"=="}
	}
	return one(rule.Constraint{
		Message: t.message(rule.RangeWords(low, high)),
		Holds: func(v rule.Value) rule.Expr {
			within := rule.True
			for i, limit := range limits {
				within = rule.And(within, t.compare(v, operators[i], limit.Expr))
			}
			return within
		},
	})
}

// inIntegers reports whether the total cannot overflow. Other integers are added as doubles, because that is an error.
func (t total) inIntegers() bool {
	const safe = 1 << 40 // A request holds fewer than 2^22 items.
	s := t.term.Schema
	return t.term.Elem != nil || t.term.Kind == rule.Integer && s.Minimum != nil && s.Maximum != nil && *s.Minimum > -safe && *s.Maximum < safe
}

func (t total) of(container rule.Value) rule.Expr {
	zero := rule.Term("0.0")
	if t.inIntegers() {
		zero = rule.Int(0)
	}
	return overEntries(container, "map", func(entry rule.Value) rule.Expr {
		// The server forgives a stored item that lacks a required field, so each is tested.
		term := entry.Stored().At(t.term)
		amount := term.Expr
		if t.term.Elem != nil {
			amount = rule.Call("size", amount)
		} else if t.term.Kind == rule.Integer && !t.inIntegers() {
			amount = rule.Call("double", amount)
		}
		return rule.If(rule.And(t.counts(entry), term.Set), amount, zero)
	}).Method("sum")
}

// compare is true when "TOTAL op limit" holds. Floats may miss by a billionth, because 0.7 + 0.2 + 0.1 is not quite 1.
func (t total) compare(container rule.Value, op string, limit rule.Expr) rule.Expr {
	sum := t.of(container)
	if t.term.Kind == rule.Number {
		sum = rule.Arithmetic(sum, map[string]string{">=": "+", "<=": "-"}[op], rule.Term("1e-9"))
	}
	return rule.Compare(sum, op, limit)
}

func (t total) things() string {
	if t.Has("") {
		return t.Text("") + " in total"
	}
	return rule.Units(t.term, 2) + " in total"
}

func (t total) message(bounds string) string {
	message := "must add up to " + bounds
	switch {
	case t.term.Elem != nil:
		message = "must have " + bounds + " " + t.things()
	case t.Has(""):
		message = "must have a total " + t.Text("") + " of " + bounds
	}
	return message + t.whereWords(", counting the items")
}
