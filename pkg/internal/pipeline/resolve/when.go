package resolve

import (
	"errors"
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/rule"
)

// whenCondition reads a site's when= modifier.
func (r *resolver) whenCondition(s *site) (rule.Condition, error) {
	scope, err := r.whenScope(s)
	if err != nil {
		return rule.Condition{}, err
	}
	name := s.modifiers.Text("when")
	field, err := scope.Member(name)
	if err != nil {
		return rule.Condition{}, fmt.Errorf("when=: %w", err)
	}
	literals := whenValues(s, field)
	switch {
	case len(literals) > 0:
	case field.Schema.Default != nil && field.Parent == scope:
		r.warnPointless(s.marker, fmt.Sprintf("when=%s always holds, because %s has a default", name, field))
	case field == s.node && s.marker.Use.Marker.Role == markers.OnField:
		return rule.Condition{}, errors.New("when= names the marker's own field")
	}
	values, err := rule.ConstantsAmong(field, r.enumFor(s, field), literals)
	if err != nil {
		return rule.Condition{}, fmt.Errorf("when=: %w", err)
	}
	return r.fieldTest(s, scope, field, values), nil
}

// whenValues returns the values that a site's when= compares a field with. There are none if it tests presence.
func whenValues(s *site, field *rule.Node) []rule.Literal {
	literals := slices.Concat(s.modifiers.Literals("is"), s.modifiers.Literals("isNot"))
	if len(literals) == 0 && field.Kind == rule.Boolean {
		return []rule.Literal{{Text: "true"}}
	}
	return literals
}

func (r *resolver) fieldTest(s *site, scope, field *rule.Node, values rule.Constants) rule.Condition {
	condition := r.view(s).FieldIs(scope, field, values)
	if s.modifiers.Has("isNot") {
		return condition.Not()
	}
	return condition
}

// meantIf returns a fix with the if= that says what a site's when= does, where that names a field of the home and not
// of the struct that it is about. Else it returns "".
func (r *resolver) meantIf(s *site) string {
	name := s.modifiers.Text("when")
	if scope, err := r.whenScope(s); err == nil {
		if _, err := scope.Member(name); err == nil {
			return ""
		}
	}
	field, err := s.home.Member(name)
	if err != nil {
		return ""
	}
	values, err := rule.ConstantsAmong(field, nil, whenValues(s, field))
	if err != nil {
		return ""
	}
	test := r.fieldTest(s, s.home, field, values).Holds(celexpr.Self(s.home))
	return fmt.Sprintf("%s is a field of %s, where the marker is written; for that, write if=%s", name, s.home, markers.Quote(test.String()))
}

// whenScope returns the struct of which when= names a field.
func (r *resolver) whenScope(s *site) (*rule.Node, error) {
	role := s.marker.Use.Marker.Role
	_, inlined := r.Version.Origin(s.start).Inlined[s.actsAs]
	onStructType := !s.modifiers.Has("path") && s.start.Kind == rule.Struct && (s.actsAs.Owner == nil || inlined)
	switch {
	case role == markers.OnMembers, s.inlined, onStructType && role != markers.OnField:
		return s.node, nil
	case !s.target.IsField():
		return nil, fmt.Errorf("when= names a sibling field, and %s has none", s.target)
	}
	return s.target.Parent, nil
}
