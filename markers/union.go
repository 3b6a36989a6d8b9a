package markers

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name:    "discriminator",
		Summary: "Marks the field whose value says which +cel:member fields of its struct are set.",
		Example: "+cel:discriminator",
		Role:    Setting,
		Kinds:   []rule.Kind{rule.String, rule.Integer, rule.Boolean, rule.IntOrString},
		Args:    []Arg{pathModifier, withinModifier, gateModifier},
		Build: func(s Site) ([]rule.Constraint, error) {
			switch first := s.Siblings("discriminator")[0].Node; {
			case !s.Node.IsField():
				return nil, fmt.Errorf("applies to a field, and %s is not one", s.Node)
			case first != s.Node:
				return nil, fmt.Errorf("%s is the discriminator already; give each union a struct of its own, and inline it", first)
			case len(s.Siblings("member")) == 0 && len(s.Node.Parent.Removed) == 0:
				s.Pointless(fmt.Sprintf("no field of %s has +cel:member", s.Node.Parent))
			}
			return nil, nil
		},
	})
	registerBuiltIn(Marker{
		Name:    "member",
		Summary: "Is set exactly when the struct's +cel:discriminator has one of these values.",
		Example: "+cel:member=Git;Mirror",
		Role:    OnField,
		Args: []Arg{
			{Type: Texts, Required: true, Names: DiscriminatorValues, Help: "The values of the discriminator."},
			{Name: "optional", Type: Bool, Help: "The member may also be left out for these values."},
			{Name: "forbiddenMessage", Type: Text, Help: "The message for a member that must not be set. " +
				"Without it, message= is used for that too."},
		},
		Build: buildMember,
	})
}

func buildMember(s Site) ([]rule.Constraint, error) {
	union, marked := s.Node.Parent, s.Siblings("discriminator")
	if len(marked) == 0 {
		var removed string
		for _, name := range slices.Sorted(maps.Keys(union.Removed)) {
			removed += fmt.Sprintf("; %s %v: %s", name, rule.ErrRemoved, union.Removed[name])
		}
		return nil, fmt.Errorf("no field of %s has +cel:discriminator%s", union, removed)
	}
	discriminator := marked[0].Node
	if discriminator == s.Node {
		return nil, errors.New("the discriminator cannot be a member too")
	}
	for _, other := range s.Siblings("member") {
		if other.Node == s.Node && other.Use != s.Use && !s.Conditional() {
			return nil, errors.New("is given twice for this field; list the values in one marker, as in +cel:member=A;B")
		}
	}
	values, err := s.Constants(discriminator, s.Literals(""))
	if err != nil {
		return nil, err
	}
	s.warnIfAlwaysSet(s.Node)
	selected := s.FieldIs(union, discriminator, values)
	required, forbidden := mustBeSet(s.Node), mustNotBeSet(s.Node)
	required.When, forbidden.When = []rule.Condition{selected}, []rule.Condition{selected.Not()}
	if own := s.Text("forbiddenMessage"); strings.ContainsAny(own, "\r\n") {
		return nil, errors.New("forbiddenMessage= must not hold a line break")
	} else if own != "" {
		forbidden.Message, forbidden.OwnMessage = own, true
	}
	if s.Bool("optional", false) {
		return one(forbidden)
	}
	return []rule.Constraint{required, forbidden}, nil
}
