package markers

import (
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name:    "required",
		Summary: "Is set wherever its struct is. Unlike +required it ratchets, so it can be added to a released API.",
		Example: "+cel:required:when=mode,is=Range;List",
		Role:    OnField,
		Propose: bare,
		Build: func(s Site) ([]rule.Constraint, error) {
			s.warnIfAlwaysSet(s.Node)
			return one(mustBeSet(s.Node))
		},
	})
	registerBuiltIn(Marker{
		Name:    "forbidden",
		Summary: "Is not set.",
		Example: "+cel:forbidden:when=mode,isNot=Range;List",
		Role:    OnField,
		Propose: bare,
		Build: func(s Site) ([]rule.Constraint, error) {
			if s.Node.Required && !s.Conditional() {
				return nil, fmt.Errorf("%s is required, so no value is valid; add omitempty or +optional", s.Node)
			}
			s.warnIfAlwaysSet(s.Node)
			return one(mustNotBeSet(s.Node))
		},
	})
}

func mustBeSet(field *rule.Node) rule.Constraint {
	return rule.Constraint{
		Subject: field.Parent, Blame: field,
		Holds:   func(v rule.Value) rule.Expr { return v.At(field).Set },
		Message: "must be set", Reason: apiextensionsv1.FieldValueRequired,
		Keywords: rule.SetWithin(field.Parent, field, &rule.Schema{}), Clear: true,
	}
}

func mustNotBeSet(field *rule.Node) rule.Constraint {
	set := mustBeSet(field)
	return rule.Constraint{
		Subject: field.Parent, Blame: field,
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
