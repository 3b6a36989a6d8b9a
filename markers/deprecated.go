package markers

import (
	"cmp"
	"strings"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name:    "deprecated",
		Summary: "Setting the field gives a warning. That needs the generator policy.",
		Example: `+cel:deprecated="use replicas"`,
		Role:    OnField, Effect: Deprecates,
		Args: []Arg{{Type: Text, Help: `What to do instead. With none, the comment's paragraph that starts with "Deprecated:".`}},
		Build: func(s Site) ([]rule.Constraint, error) {
			field := s.Node
			if !s.zeroIsUnset(field) {
				s.warnIfAlwaysSet(field)
			}
			// A Go client that does not use the field may write its zero.
			return one(rule.Constraint{
				Subject: field.Holder(), Blame: field,
				Holds:   func(v rule.Value) rule.Expr { return rule.Not(s.IsSet(v.At(field))) },
				Message: "is deprecated", Advice: strings.Join(strings.Fields(cmp.Or(s.Text(""), s.Deprecation)), " "),
			})
		},
	})
}
