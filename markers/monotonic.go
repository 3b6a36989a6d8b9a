package markers

import "github.com/crdcel/crdcel/pkg/rule"

func init() {
	registerBuiltIn(Marker{
		Name:    "monotonic",
		Summary: "Never decreases, and is never removed. A stored value that does not parse may change to any value.",
		Example: "+cel:monotonic",
		Role:    OnUpdate,
		Kinds:   ordered,
		Args:    []Arg{asArgument},
		Build:   buildMonotonic,
		Propose: func(h Hint) []Arguments { return h.asAnyKind(bare(h)) },
	})
}

func buildMonotonic(s Site) ([]rule.Constraint, error) {
	read, err := s.reading(s.Node)
	if err != nil {
		return nil, err
	}
	constraints := []rule.Constraint{neverRemoved, whileSet("cannot decrease", func(c rule.Change) rule.Expr {
		grows := rule.Or(rule.Not(read.parses(c.Old)), read.compare(c.New, ">=", c.Old))
		if s.Node.Kind == rule.Time {
			return rule.Or(grows, c.Same(c.New, c.Old)) // Go drops the fraction of a second.
		}
		return grows
	})}
	if read.isOfText() {
		// Else a first value that does not parse would be free to become any.
		constraints = append(constraints, rule.Constraint{Holds: read.parses, Message: "must be " + read.one})
	}
	return constraints, nil
}
