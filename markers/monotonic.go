package markers

import "github.com/crdcel/crdcel/pkg/rule"

func init() {
	registerBuiltIn(Marker{
		Name: "monotonic",
		Summary: "Never decreases, and is never removed. An absent number that is no pointer counts as 0. " +
			"A stored value that does not parse may change to any value.",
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
	kept, grows := neverRemoved, whileSet("cannot decrease", func(c rule.Change) rule.Expr {
		grows := rule.Or(rule.Not(read.parses(c.Old)), read.compare(c.New, ">=", c.Old))
		if s.Node.Kind == rule.Time || s.Node.GoType == "float32" {
			return rule.Or(grows, c.Same(c.New, c.Old)) // Go drops some digits.
		}
		return grows
	})
	if s.zeroIsUnset(s.Node) && mayBeNegative(s.Node) {
		kept.Update, grows.Update = throughZero(kept.Update, grows.Update)
	}
	if grows.Syntax = read.syntax(s.Node); read.isOfText() {
		grows.Syntax = nil // The next constraint says that.
	}
	constraints := []rule.Constraint{kept, grows}
	if read.isOfText() {
		// Else a first value that does not parse would be free to become any.
		constraints = append(constraints, rule.Constraint{Holds: read.parses, Message: read.syntax(s.Node).Message})
	}
	return constraints, nil
}

// throughZero changes the rules for a number whose absence stands for 0. A negative one may be removed, and may not be added.
func throughZero(kept, grows func(rule.Change) rule.Expr) (keptOrRises, growsFromZero func(rule.Change) rule.Expr) {
	keptOrRises = func(c rule.Change) rule.Expr { return rule.Or(kept(c), isNegative(c.Old.Known())) }
	growsFromZero = func(c rule.Change) rule.Expr {
		return rule.And(grows(c), rule.Or(c.Present(c.Old), c.Blank(c.New), rule.Not(isNegative(c.New.Known()))))
	}
	return keptOrRises, growsFromZero
}

func mayBeNegative(n *rule.Node) bool {
	return n.Kind != rule.Time && n.Kind != rule.String && (n.Schema.Minimum == nil || *n.Schema.Minimum < 0 || n.Kind == rule.Quantity)
}

// isNegative is true for a value below zero, and may be for a zero.
func isNegative(v rule.Value) rule.Expr {
	switch {
	case isNumeric(v.Node):
		return rule.Compare(v.Expr, "<", rule.Int(0))
	case v.Node.Schema.Format == "duration":
		return rule.Compare(v.Expr, "<", rule.Call("duration", rule.Quote("0s")))
	}
	return rule.QuantityText(v).Method("startsWith", rule.Quote("-"))
}
