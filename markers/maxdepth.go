package markers

import (
	"fmt"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name: "maxDepth",
		Summary: "On a recursive type: it nests at most so deep, with its markers at every level. " +
			"A value that is deeper is refused, and never pruned.",
		Example: "+cel:maxDepth=3",
		Scope:   TypeOnly, Effect: Unrolls,
		Args: []Arg{{Type: Int, Required: true, Help: "How many values of the type may lie one inside the other."}},
		Build: func(s Site) ([]rule.Constraint, error) {
			if !s.Node.TooDeep {
				return nil, nil
			}
			return one(rule.Constraint{
				Holds:    func(rule.Value) rule.Expr { return rule.False },
				Message:  fmt.Sprintf("must not be nested more than %d deep", s.Int("", 0)),
				Keywords: rule.Negated(&rule.Schema{}),
			})
		},
	})
}
