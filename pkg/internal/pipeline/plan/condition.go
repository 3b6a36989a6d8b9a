package plan

import (
	"errors"
	"fmt"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/rule"
)

// condition is a when= modifier.
type condition struct {
	// scope is the struct that holds field.
	scope, field *rule.Node
	// values is empty when only presence counts.
	values  rule.Constants
	negated bool
}

func (p *planner) conditionOf(s *site) (*condition, error) {
	use := s.marker.Use
	c := &condition{scope: s.reached.Parent, negated: use.Has("isNot")}
	_, inlined := p.Version.Origin(s.stands).Inlined[s.actsAs]
	switch onStruct := !use.Has("path") && s.stands.Kind == rule.Struct && (s.actsAs.Owner == nil || inlined); {
	case use.Marker.Role == markers.OnMembers, onStruct && use.Marker.Role != markers.OnField:
		c.scope = s.node
	case !s.reached.IsField():
		return nil, fmt.Errorf("when= names a sibling field, and %s has none", s.reached)
	}
	var err error
	if c.field, err = c.scope.Member(use.Text("when")); err != nil {
		return nil, fmt.Errorf("when=: %w", err)
	}
	literals := append(use.Literals("is"), use.Literals("isNot")...)
	switch {
	case len(literals) == 0 && c.field.Kind == rule.Boolean:
		literals = []rule.Literal{{Text: "true"}}
	case len(literals) == 0 && c.field.Schema.Default != nil && c.field.Parent == c.scope:
		p.view(s).Pointless(fmt.Sprintf("when=%s always holds, because %s has a default", use.Text("when"), c.field))
	case len(literals) == 0 && c.field == s.reached && use.Marker.Role == markers.OnField:
		return nil, errors.New("when= names the marker's own field")
	}
	if c.values, err = rule.ConstantsFor(c.field, literals); err != nil {
		return nil, fmt.Errorf("when=: %w", err)
	}
	return c, nil
}

// holds is true when the marker applies, given the scope's value.
func (c *condition) holds(scope rule.Value) rule.Expr {
	field := scope.At(c.field)
	if len(c.values) == 0 {
		return field.Set
	}
	matches := rule.And(field.Set, c.values.Include(field))
	if c.negated {
		return rule.Not(matches)
	}
	return matches
}

// keywords says the same as holds, or is nil.
func (c *condition) keywords() *rule.Schema {
	if len(c.values) == 0 {
		return rule.SetWithin(c.scope, c.field, &rule.Schema{})
	}
	matches := rule.SetWithin(c.scope, c.field, c.values.Enum(c.field))
	if c.negated {
		return rule.Negated(matches)
	}
	return matches
}

// words ends a message: " when mode is A or B".
func (c *condition) words() string {
	name := c.field.PathFrom(c.scope)
	switch {
	case len(c.values) == 0:
		return " when " + name + " is set"
	case c.negated:
		return " unless " + name + " is " + c.values.Words()
	}
	return " when " + name + " is " + c.values.Words()
}
