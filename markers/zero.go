package markers

import "github.com/crdcel/crdcel/pkg/rule"

// zeroIsUnset reports whether a field's zero and its absence are one value.
func (s Site) zeroIsUnset(field *rule.Node) bool {
	return !s.IsSet(rule.Bind(field, rule.Term("self"))).Is(rule.True)
}

// zeroMayBeLeftOut is zeroIsUnset for a field that a valid object need not have.
func (s Site) zeroMayBeLeftOut(field *rule.Node) bool { return !field.Required && s.zeroIsUnset(field) }

// FieldIs is the condition that a field of a struct has one of some values, or with no values that it is set. If the field's
// zero and its absence are one value, then the zero is not set, and an absent field has the value zero.
func (s Site) FieldIs(holder, field *rule.Node, values rule.Constants) rule.Condition {
	is := func(what string, holds func(rule.Value) rule.Expr, keywords *rule.Schema) rule.Condition {
		return rule.Condition{
			On: holder, Holds: func(v rule.Value) rule.Expr { return holds(v.At(field)) }, Keywords: keywords,
			Words: field.PathFrom(holder) + " is " + what, Opposite: field.PathFrom(holder) + " is not " + what,
		}
	}
	present, listed := rule.SetWithin(holder, field, &rule.Schema{}), rule.SetWithin(holder, field, values.Enum(field))
	switch {
	case len(values) == 0 && s.zeroIsUnset(field):
		return is("set", s.IsSet, rule.SetWithin(holder, field, zeroRefusedBy(field)))
	case len(values) == 0:
		return is("set", s.IsSet, present)
	case s.zeroMayBeLeftOut(field) && values.IncludeZero(field):
		unsetOrListed := func(v rule.Value) rule.Expr { return rule.Or(rule.Not(v.Set), values.Include(v)) }
		return is(values.Words(), unsetOrListed, rule.AnyOf(listed, rule.Negated(present)))
	}
	return is(values.Words(), func(v rule.Value) rule.Expr { return rule.And(v.Set, values.Include(v)) }, listed)
}

// zeroRefusedBy returns keywords that admit all but Go's zero of a field, or nil if there are none.
func zeroRefusedBy(field *rule.Node) *rule.Schema {
	if field.Kind == rule.Struct || field.Kind == rule.Time {
		return nil
	}
	return nonZeroKeywords[field.Kind]
}
