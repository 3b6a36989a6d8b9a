package markers

import "github.com/crdcel/crdcel/pkg/rule"

var listable = []rule.Kind{rule.String, rule.Integer, rule.Number, rule.Boolean, rule.IntOrString, rule.Quantity, rule.Duration}

func init() {
	registerBuiltIn(Marker{
		Name:    "enum",
		Summary: `Is one of these values. On an IntOrString, 1 and "1" differ; quantities and durations compare by value.`,
		Example: "+cel:enum=NoSchedule;NoExecute",
		Effect:  LimitsValues,
		Kinds:   listable,
		Args:    []Arg{{Type: Texts, Help: "The values. With no list, the constants of the Go type, in its package."}},
		Propose: listingValues,
		Build: func(s Site) ([]rule.Constraint, error) {
			values, err := s.enumValues()
			if err != nil {
				return nil, err
			}
			return one(isOneOf(s.Node, values))
		},
	})
	registerBuiltIn(Marker{
		Name:    "notIn",
		Summary: "Is none of these values. They compare as in enum.",
		Example: "+cel:notIn=default;kube-system",
		Kinds:   listable,
		Args:    []Arg{{Type: Texts, Required: true, Names: OwnValues, Help: "The values."}},
		Propose: listingValues,
		Build: func(s Site) ([]rule.Constraint, error) {
			values, err := s.Constants(s.Node, s.Literals(""))
			if err != nil {
				return nil, err
			}
			return one(rule.Constraint{
				Holds:    func(v rule.Value) rule.Expr { return rule.Not(values.Include(v)) },
				Message:  "must not be " + values.Words(),
				Keywords: rule.Negated(values.Enum(s.Node)),
			})
		},
	})
}

func isOneOf(n *rule.Node, values rule.Constants) rule.Constraint {
	keywords := values.Enum(n)
	return rule.Constraint{
		Holds:    values.Include,
		Message:  "must be " + values.Words(),
		Keywords: keywords,
		Syntax:   reading{kind: n.Kind}.syntax(n),
		// allOf closes the code points of one-character strings, with a message about bounds.
		Clear: keywords != nil && len(keywords.AllOf) == 0,
	}
}

func (s Site) enumValues() (rule.Constants, error) {
	if s.Has("") {
		return s.Constants(s.Node, s.Literals(""))
	}
	literals, err := s.GoConstants()
	if err != nil {
		return nil, err
	}
	// Another enum may allow fewer, and that is no mistake of this one.
	return rule.ConstantsAmong(s.Node, nil, literals)
}
