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
	// Home is the struct where the marker is written. path= and within= do not move it.
	Home *rule.Node
	// Deprecation is the paragraph of the node's comment that starts with "Deprecated:", without that word.
	Deprecation string
	// Where is the where= of a marker that counts entries, or nil.
	Where *Filter
	// GoConstants returns the constants of the node's Go type.
	GoConstants func() ([]rule.Literal, error)
	// Siblings returns the uses of a marker on the node and on the other fields of its struct.
	Siblings func(marker string) []Site
	// IsSet is true when a field is present, and holds no zero that Go cannot tell from its absence.
	IsSet func(rule.Value) rule.Expr
	// DropsFraction reports whether a node is a time that Go writes back in whole seconds.
	DropsFraction func(*rule.Node) bool
	// Conditions returns the use's when=, if= and where=, and whether they can hold at all.
	Conditions func() (all []rule.Condition, canHold bool)
	// Pointless warns that the marker does not do what its author meant.
	Pointless func(message string)
	// Enum returns the values that a node is limited to, as far as this marker may rely on that. It may be nil.
	Enum func(*rule.Node) []apiextensionsv1.JSON
}

// Filter says which entries of a list or map count.
type Filter struct {
	Holds func(entry rule.Value) rule.Expr
	// Words say the same in a message: "type is not Mirror".
	Words string
}

// counts is true for an entry that where= lets count.
func (s Site) counts(entry rule.Value) rule.Expr {
	if s.Where == nil {
		return rule.True
	}
	return s.Where.Holds(entry)
}

// whereWords returns a lead-in and the words of where=, or "" if there is none.
func (s Site) whereWords(leadIn string) string {
	if s.Where == nil {
		return ""
	}
	return leadIn + " where " + s.Where.Words
}

// overEntries returns a macro over the items of a list, or the values of a map.
func overEntries(container rule.Value, macro string, body func(entry rule.Value) rule.Expr) rule.Expr {
	entry := container.Node.Elem
	if container.Node.Kind == rule.Map {
		return container.Expr.Macro(macro, "k", func(key rule.Expr) rule.Expr { return body(rule.Bind(entry, container.Expr.Index(key))) })
	}
	return container.Expr.Macro(macro, "x", func(item rule.Expr) rule.Expr { return body(rule.Bind(entry, item)) })
}

// Constants is rule.ConstantsFor, and also knows the enums that hold only at this use of the node's type.
func (s Site) Constants(n *rule.Node, literals []rule.Literal) (rule.Constants, error) {
	if s.Enum == nil {
		return rule.ConstantsFor(n, literals)
	}
	return rule.ConstantsAmong(n, s.Enum(n), literals)
}

// listedFields resolves the field names that the marker lists. Those that are not in this schema drop out.
func (s Site) listedFields(find func(name string) (*rule.Node, error)) ([]*rule.Node, error) {
	var fields []*rule.Node
	for _, name := range s.Texts("") {
		switch field, err := find(name); {
		case errors.Is(err, rule.ErrRemoved):
		case err != nil:
			return nil, err
		case slices.Contains(fields, field):
			return nil, fmt.Errorf("%s is listed twice", name)
		default:
			fields = append(fields, field)
		}
	}
	return fields, nil
}

// sibling resolves the name of a field beside the site's. Under key=, a map stands for its entry with the same key. Another
// entry is named like a field of its map, as in limits.memory.
func (s Site) sibling(name string) (*rule.Node, error) {
	holder := s.Node.Holder()
	if holder.Kind == rule.Map {
		return holder.Entry(name), nil
	}
	field, err := holder.Member(name)
	if err == nil && field.Kind == rule.Map && s.Node.IsEntry() {
		return field.Entry(s.Node.Name), nil
	}
	for i := 0; err != nil && i < len(name)-1; i++ {
		if name[i] != '.' {
			continue
		}
		if m, notMember := holder.Member(name[:i]); notMember == nil && m.Kind == rule.Map && m.Elem.Kind != rule.Struct {
			return m.Entry(name[i+1:]), nil
		}
	}
	return field, err
}

// unlessRemoved returns an error, or nil for one about a field that is not in this schema.
func unlessRemoved(err error) error {
	if errors.Is(err, rule.ErrRemoved) {
		return nil
	}
	return err
}

func one(c rule.Constraint) ([]rule.Constraint, error) { return []rule.Constraint{c}, nil }

func each[In, Out any](items []In, convert func(In) Out) []Out {
	out := make([]Out, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
