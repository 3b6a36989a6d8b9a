package markers

import (
	"errors"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name:    "conflictsWith",
		Summary: "Is not set together with any of these siblings. The zero of a field that is no pointer counts as unset.",
		Example: "+cel:conflictsWith=user;password",
		Role:    OnField,
		Args:    []Arg{{Type: Texts, Required: true, Names: Siblings, Help: "The siblings."}},
		Build:   buildConflictsWith,
		Propose: func(h Hint) []Arguments { return listing(h.members(h.Node.Parent)) },
	})
}

// buildConflictsWith returns a constraint for each sibling, so that the error names the one that is set.
func buildConflictsWith(s Site) ([]rule.Constraint, error) {
	field, holder := s.Node, s.Node.Holder()
	others, err := s.listedFields(func(name string) (*rule.Node, error) {
		other, err := s.sibling(name)
		if err == nil && other == field {
			return nil, errors.New("names the field itself")
		}
		return other, err
	})
	if err != nil {
		return nil, err
	}
	for _, n := range append(others, field) {
		if !s.zeroIsUnset(n) {
			s.warnIfAlwaysSet(n)
		}
	}
	return each(others, func(other *rule.Node) rule.Constraint {
		isSet, otherIsSet := s.FieldIs(holder, field, nil), s.FieldIs(holder, other, nil)
		return rule.Constraint{
			Subject: holder, Blame: field,
			Holds:   func(v rule.Value) rule.Expr { return rule.Not(rule.And(isSet.Holds(v), otherIsSet.Holds(v))) },
			Message: "must not be set together with " + other.PathFrom(holder), Reason: apiextensionsv1.FieldValueForbidden,
			Keywords: rule.AnyOf(isSet.Not().Keywords, otherIsSet.Not().Keywords),
		}
	}), nil
}
