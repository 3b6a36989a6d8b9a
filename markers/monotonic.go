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
	// Text has a constraint of its own that it parses. Under a condition, that may not apply where this one does.
	when, _ := s.Conditions()
	syntax := read.syntax(s.Node)
	mustParse := read.isOfText() && syntax != nil
	isSureToParse := mustParse && len(when) == 0
	kept, grows := neverRemoved, whileSet("cannot decrease", func(c rule.Change) rule.Expr {
		grows := rule.Or(rule.Not(read.parses(c.Old)), read.compare(c.New, ">=", c.Old))
		switch {
		case s.Node.Kind == rule.Time || s.Node.GoType == "float32":
			return rule.Or(grows, c.Same(c.New, c.Old)) // Go drops some digits.
		case isSureToParse:
			return rule.Or(grows, rule.Not(read.parses(c.New)))
		}
		return grows
	})
	if s.zeroIsUnset(s.Node) && mayBeNegative(s.Node) {
		kept.Update, grows.Update = throughZero(read, kept.Update, grows.Update)
	}
	if grows.Since = read.since; !isSureToParse {
		grows.Syntax = syntax
	}
	constraints := []rule.Constraint{kept, grows}
	if mustParse {
		// Else a first value that does not parse would be free to become any.
		constraints = append(constraints, rule.Constraint{Holds: read.parses, Message: syntax.Message, Since: read.since})
	}
	return constraints, nil
}

// throughZero changes the rules for a number whose absence stands for 0. A negative one may be removed, and may not be
// added. Nor may one that does not parse, since that could then become any.
func throughZero(read reading, kept, grows func(rule.Change) rule.Expr) (keptOrRises, growsFromZero func(rule.Change) rule.Expr) {
	keptOrRises = func(c rule.Change) rule.Expr { return rule.Or(kept(c), isNegative(c.Old.Known())) }
	growsFromZero = func(c rule.Change) rule.Expr {
		first := c.New.Known()
		return rule.And(grows(c), rule.Or(c.Present(c.Old), c.Blank(c.New), rule.And(read.parses(first), rule.Not(isNegative(first)))))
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
