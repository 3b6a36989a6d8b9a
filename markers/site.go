package markers

import (
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/rule"
)

// Site is a use of a marker, at the node that its path and prefixes lead to.
type Site struct {
	*Use
	Node *rule.Node
	// Fields are the node's fields; for a marker on an inlined struct, only those that it brings.
	Fields []*rule.Node
	// Siblings returns the uses of a marker on the node and on the other fields of its struct.
	Siblings func(marker string) []Site
	// Pointless warns that the marker does not do what its author meant.
	Pointless func(message string)
	// Enum returns the values that a node is limited to, as far as this marker may rely on that. It may be nil.
	Enum func(*rule.Node) []apiextensionsv1.JSON
}

// Constants is rule.ConstantsFor, and also knows the enums that hold only at this use of the node's type.
func (s Site) Constants(n *rule.Node, literals []rule.Literal) (rule.Constants, error) {
	if s.Enum == nil {
		return rule.ConstantsFor(n, literals)
	}
	return rule.ConstantsAmong(n, s.Enum(n), literals)
}

// members resolves the field names in an argument, relative to a struct.
func (s Site) members(of *rule.Node, arg string) ([]*rule.Node, error) {
	var fields []*rule.Node
	for _, name := range s.Texts(arg) {
		field, err := of.Member(name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(fields, field) {
			return nil, fmt.Errorf("%s is listed twice", name)
		}
		fields = append(fields, field)
	}
	return fields, nil
}

var errNoBounds = errors.New("give min=, max= or both")

// emptyRange is the error for bounds that no value fits.
func (s Site) emptyRange() error {
	return fmt.Errorf("min=%s is above max=%s, so no value is valid", s.Text("min"), s.Text("max"))
}

// rangeWords describes the bounds in min= and max=: "at least 1".
func (s Site) rangeWords() string {
	switch low, high := s.Text("min"), s.Text("max"); {
	case high == "":
		return "at least " + low
	case low == "":
		return "at most " + high
	case low == high:
		return "exactly " + low
	default:
		return "between " + low + " and " + high
	}
}

func one(c rule.Constraint) ([]rule.Constraint, error) { return []rule.Constraint{c}, nil }

func each[In, Out any](items []In, convert func(In) Out) []Out {
	out := make([]Out, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
