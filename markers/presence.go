package markers

import (
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name:    "required",
		Summary: "Is set wherever its struct is. Unlike +required it ratchets, so it can be added to a released API.",
		Example: "+cel:required:when=mode,is=Range;List",
		Role:    OnField,
		Args:    []Arg{{Name: "nonZero", Type: Bool, Help: `Also refuses false, 0, "", [] and an empty map.`}},
		Propose: func(h Hint) []Arguments { return orWith(bare(h), "nonZero", "true") },
		Build: func(s Site) ([]rule.Constraint, error) {
			if s.Bool("nonZero", false) {
				return one(mustBeNonZero(s, s.Node))
			}
			s.warnIfAlwaysSet(s.Node)
			return one(mustBeSet(s.Node))
		},
	})
	registerBuiltIn(Marker{
		Name:    "forbidden",
		Summary: `Is not set. The message ends with the comment's paragraph that starts with "Deprecated:".`,
		Example: "+cel:forbidden:when=mode,isNot=Range;List",
		Role:    OnField,
		Propose: bare,
		Build: func(s Site) ([]rule.Constraint, error) {
			if s.Node.Required && !s.Conditional() {
				return nil, fmt.Errorf("%s is required, so no value is valid; add omitempty or +optional", s.Node)
			}
			s.warnIfAlwaysSet(s.Node)
			c := mustNotBeSet(s.Node)
			c.Advice = s.Deprecation
			return one(c)
		},
	})
}

func mustBeSet(field *rule.Node) rule.Constraint {
	return rule.Constraint{
		Subject: field.Holder(), Blame: field,
		Holds:   func(v rule.Value) rule.Expr { return v.At(field).Set },
		Message: "must be set", Reason: apiextensionsv1.FieldValueRequired,
		Keywords: rule.SetWithin(field.Holder(), field, &rule.Schema{}), Clear: true,
	}
}

func nonZeroMessage(kind rule.Kind) string {
	switch {
	case kind == rule.Boolean:
		return "must be true"
	case kind == rule.IntOrString, slices.Contains(ordered, kind):
		return "must be set and non-zero"
	}
	return "must be set and non-empty"
}

func mustBeNonZero(s Site, field *rule.Node) rule.Constraint {
	c := mustBeSet(field)
	c.Message, c.Clear = nonZeroMessage(field.Kind), false
	c.Keywords = rule.SetWithin(c.Subject, field, zeroRefusedBy(field))
	isNonZero := rule.Value.NonZero
	switch field.Kind {
	case rule.Quantity, rule.Duration:
		zero, _ := rule.ConstantsAmong(field, nil, words("0")) // Both kinds take it, and have other spellings such as 0m.
		isNonZero = func(v rule.Value) rule.Expr { return rule.And(v.Set, rule.Not(zero.Include(v))) }
	case rule.Struct, rule.Time, rule.Opaque:
		if isNonZero = s.IsSet; !s.zeroIsUnset(field) {
			s.Pointless(fmt.Sprintf("nonZero= adds nothing, because %s counts as non-zero whenever it is set", field))
		}
	default:
		c.OnlyNonZero = []*rule.Node{field}
	}
	c.Holds = func(v rule.Value) rule.Expr { return isNonZero(v.At(field)) }
	return c
}

func mustNotBeSet(field *rule.Node) rule.Constraint {
	set := mustBeSet(field)
	return rule.Constraint{
		Subject: field.Holder(), Blame: field,
		Holds:   func(v rule.Value) rule.Expr { return rule.Not(set.Holds(v)) },
		Message: "must not be set", Reason: apiextensionsv1.FieldValueForbidden,
		Keywords: rule.Negated(set.Keywords),
	}
}

// warnIfAlwaysSet warns that a test of a field's presence can only come out one way.
func (s Site) warnIfAlwaysSet(field *rule.Node) {
	switch {
	case !field.AlwaysSet():
	case field.Schema.Default != nil:
		s.Pointless(fmt.Sprintf("%s has a default, so it is always set", field))
	default:
		s.Pointless(fmt.Sprintf("%s is required, so it is always set; add omitempty or +optional", field))
	}
}
