package markers

import (
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/rule"
)

// counting is a rule about how many of some fields are set.
type counting struct {
	name, summary, exampleFields string
	// message takes the list of fields.
	message string
	// least is the number of fields below which the marker says nothing.
	least    int
	holds    func(set []rule.Expr) rule.Expr
	keywords func(set []rule.Schema) *rule.Schema
}

func init() {
	none := func(set []rule.Schema) *rule.Schema { return rule.Negated(&rule.Schema{AnyOf: set}) }
	for _, c := range []counting{{
		name: "exactlyOneOf", summary: "Exactly one of the fields is set.", message: "must have exactly one of %s", least: 1,
		exampleFields: "git;oci",
		holds: func(set []rule.Expr) rule.Expr {
			if len(set) == 2 {
				return rule.Not(rule.Iff(set[0], set[1]))
			}
			return rule.Compare(count(set), "==", rule.Int(1))
		},
		keywords: func(set []rule.Schema) *rule.Schema { return &rule.Schema{OneOf: set} },
	}, {
		name: "atMostOneOf", summary: "At most one of the fields is set.", message: "must have at most one of %s", least: 2,
		exampleFields: "password;token",
		holds: func(set []rule.Expr) rule.Expr {
			if len(set) == 2 {
				return rule.Not(rule.And(set...))
			}
			return rule.Compare(count(set), "<=", rule.Int(1))
		},
		keywords: func(set []rule.Schema) *rule.Schema { return rule.AnyOf(&rule.Schema{OneOf: set}, none(set)) },
	}, {
		name: "atLeastOneOf", summary: "At least one of the fields is set.", message: "must have at least one of %s", least: 1,
		exampleFields: "email;phone",
		holds:         func(set []rule.Expr) rule.Expr { return rule.Or(set...) },
		keywords:      func(set []rule.Schema) *rule.Schema { return &rule.Schema{AnyOf: set} },
	}, {
		name: "allOrNone", summary: "All of the fields are set, or none is.", message: "must have all or none of %s", least: 2,
		exampleFields: "cert;key",
		holds: func(set []rule.Expr) rule.Expr {
			return rule.And(each(set[1:], func(other rule.Expr) rule.Expr { return rule.Iff(set[0], other) })...)
		},
		keywords: func(set []rule.Schema) *rule.Schema { return rule.AnyOf(&rule.Schema{AllOf: set}, none(set)) },
	}} {
		registerBuiltIn(Marker{
			Name: c.name, Summary: c.summary, Example: "+cel:" + c.name + "=" + c.exampleFields,
			Role: OnMembers, Kinds: []rule.Kind{rule.Struct},
			Args: []Arg{
				{Type: Texts, Names: Members, Help: "The fields. With no list, all optional fields."},
				{Name: "nonZero", Type: Bool, Help: `Counts false, 0, "", [] and an empty map as unset.`},
			},
			Build:   c.build,
			Propose: c.propose,
		})
	}
}

func (counting) propose(h Hint) []Arguments {
	h.Fields = slices.DeleteFunc(slices.Clone(h.Fields), (*rule.Node).AlwaysSet)
	// With one field, +cel:required says it better.
	if fields := h.members(h.Node); len(fields) > 1 {
		return orWith(listing(fields), "nonZero", "true")
	}
	return nil
}

func count(set []rule.Expr) rule.Expr {
	return rule.Sum(each(set, func(test rule.Expr) rule.Expr { return rule.If(test, rule.Int(1), rule.Int(0)) })...)
}

func (c counting) build(s Site) ([]rule.Constraint, error) {
	fields, err := s.listedFields(s.Node.Member)
	if err != nil {
		return nil, err
	}
	if !s.Has("") {
		fields = slices.DeleteFunc(slices.Clone(s.Fields), func(f *rule.Node) bool {
			return f.Required || s.Node.Parent == nil && slices.Contains([]string{"apiVersion", "kind", "metadata"}, f.Name)
		})
	}
	if len(fields) < c.least {
		if len(fields) < len(s.Texts("")) || !s.Has("") && len(s.Node.Removed) > 0 {
			return nil, nil // The others are not in this schema.
		}
		return nil, fmt.Errorf("needs at least %d optional fields, and %s gives it %d", c.least, s.Node, len(fields))
	}
	nonZero := s.Bool("nonZero", false)
	constraint := rule.Constraint{
		Holds: func(v rule.Value) rule.Expr {
			return c.holds(each(fields, func(field *rule.Node) rule.Expr {
				if nonZero {
					return v.At(field).NonZero()
				}
				return v.At(field).Set
			}))
		},
		Message: fmt.Sprintf(c.message, rule.Words(each(fields, func(f *rule.Node) string { return f.PathFrom(s.Node) }), "and")),
	}
	set := each(fields, func(field *rule.Node) *rule.Schema {
		if nonZero {
			return rule.SetWithin(s.Node, field, nonZeroKeywords[field.Kind])
		}
		if field.Parent == s.Node {
			s.warnIfAlwaysSet(field)
		}
		return rule.SetWithin(s.Node, field, &rule.Schema{})
	})
	if nonZero {
		constraint.OnlyNonZero = fields
		constraint.Message += " (false, 0 and empty values do not count)"
	}
	if all := rule.AnyOf(set...); all != nil {
		constraint.Keywords = c.keywords(all.AnyOf)
	}
	return one(constraint)
}

var nonZeroKeywords = map[rule.Kind]*rule.Schema{
	rule.Boolean: {Enum: []apiextensionsv1.JSON{{Raw: []byte("true")}}},
	rule.Integer: new(rule.ExceptInteger(0)),
	rule.String:  {MinLength: new(int64(1))},
	rule.Bytes:   {MinLength: new(int64(1))},
	rule.List:    {MinItems: new(int64(1))},
	rule.Map:     {MinProperties: new(int64(1))},
	rule.Struct:  {},
	rule.Time:    {},
	rule.Opaque:  {},
}
