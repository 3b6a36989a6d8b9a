package markers

import "github.com/crdcel/crdcel/pkg/rule"

func init() {
	registerBuiltIn(Marker{
		Name:    "monotonic",
		Summary: "Never decreases, and is never removed. A stored value that does not parse may change to any value.",
		Example: "+cel:monotonic",
		Role:    OnUpdate,
		Kinds:   ordered,
		Build: func(s Site) ([]rule.Constraint, error) {
			return []rule.Constraint{neverRemoved, whileSet("cannot decrease", func(c rule.Change) rule.Expr {
				oldParses := rule.Parsed(func([]rule.Expr) rule.Expr { return rule.True }, c.Old)
				grows := rule.Or(rule.Not(oldParses), rule.CompareValues(c.New, ">=", c.Old))
				if s.Node.Kind == rule.Time {
					return rule.Or(grows, c.Same(c.New, c.Old)) // Go drops the fraction of a second.
				}
				return grows
			})}, nil
		},
	})
}
