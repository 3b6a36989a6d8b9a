package markers

import (
	"fmt"
	"math"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name: "decodable",
		Summary: "On a field, type or package: at and below it, refuses what Go cannot decode. One such object stops a whole controller. " +
			"It covers durations, quantities, times, and numbers that do not fit their Go type.",
		Example: "+cel:decodable",
		Scope:   Anywhere,
		Build: func(s Site) ([]rule.Constraint, error) {
			if s.Node.Kind != rule.Struct {
				return decodableBelow(s.Node), nil
			}
			var constraints []rule.Constraint
			for _, field := range s.Fields {
				constraints = append(constraints, decodableBelow(field)...)
			}
			return constraints, nil
		},
	})
}

func decodableBelow(n *rule.Node) []rule.Constraint {
	constraints := decodable(n)
	for i := range constraints {
		// A rule has words, where a pattern would show its regex.
		constraints[i].Subject, constraints[i].Clear, constraints[i].Undecodable = n, n.Kind != rule.Duration && n.Kind != rule.Quantity, true
	}
	if n.Elem != nil {
		return decodableBelow(n.Elem)
	}
	for _, field := range n.Fields {
		constraints = append(constraints, decodableBelow(field)...)
	}
	return constraints
}

// shortExponent spells its alternatives out, because the regexp package of servers up to 1.34 gets E|[eE] wrong.
const shortExponent = `^[^eE]*([eE][-+]?\d{1,3})?$|^[^eE]*Ei?$`

// integerRanges has no int64, because the server takes no integer past that.
var integerRanges = map[string][2]int64{
	"int8": {math.MinInt8, math.MaxInt8}, "int16": {math.MinInt16, math.MaxInt16}, "int32": {math.MinInt32, math.MaxInt32},
	"uint8": {0, math.MaxUint8}, "uint16": {0, math.MaxUint16}, "uint32": {0, math.MaxUint32},
	"uint64": {0, math.MaxInt64}, "uint": {0, math.MaxInt64},
	"IntOrString": {math.MinInt32, math.MaxInt32},
}

// decodable returns what a scalar needs beyond its schema.
func decodable(n *rule.Node) []rule.Constraint {
	limits, isRanged := integerRanges[n.GoType]
	switch {
	case len(n.Schema.Enum) > 0:
		return nil
	case n.Kind == rule.Duration && n.GoType == "Duration":
		return decodableDuration(n)
	case n.Kind == rule.Quantity:
		// The stock pattern takes any number as an exponent. Go refuses a fraction, and takes for ever over a long one.
		c := matching(shortExponent, "must be a quantity whose exponent is an integer of at most 3 digits")
		matches := c.Holds
		c.Holds = func(v rule.Value) rule.Expr { return rule.Or(isInteger(v), matches(v)) }
		return []rule.Constraint{c}
	case n.Kind == rule.Time && (n.GoType == "Time" || n.GoType == "MicroTime"):
		message := "must be a time as RFC 3339 has it, and as Go writes it"
		return []rule.Constraint{{Keywords: &rule.Schema{Pattern: rule.TimePattern(n)}, Message: message}}
	case n.Kind == rule.Number && n.GoType == "float32":
		// A keyword past the range of an int64 would refuse every whole number.
		limit := rule.Term("3.4028235e38")
		return []rule.Constraint{{Message: "must fit in a 32-bit float", Holds: func(v rule.Value) rule.Expr {
			return rule.And(rule.Compare(v.Expr, ">=", rule.Term("-"+limit.String())), rule.Compare(v.Expr, "<=", limit))
		}}}
	case isRanged && (n.Kind == rule.Integer || n.Kind == rule.IntOrString):
		return decodableInteger(n, limits[0], limits[1])
	}
	return nil
}

func decodableDuration(n *rule.Node) []rule.Constraint {
	constraints := durationFormat()
	for i := range constraints {
		if needsText(n) != nil {
			constraints[i].Holds, constraints[i].MaxLength = nil, 0
		}
	}
	return constraints
}

// decodableInteger returns the bounds of a Go type, as far as the schema has no tighter ones.
func decodableInteger(n *rule.Node, low, high int64) []rule.Constraint {
	var lowText, highText string
	var tests []func(rule.Expr) rule.Expr
	c := rule.Constraint{Keywords: &rule.Schema{}}
	if has := n.Schema.Minimum; has == nil || *has < float64(low) {
		c.Keywords.Minimum, lowText = new(float64(low)), fmt.Sprint(low)
		tests = append(tests, func(v rule.Expr) rule.Expr { return rule.Compare(v, ">=", rule.Int(low)) })
	}
	if has := n.Schema.Maximum; high < math.MaxInt64 && (has == nil || *has > float64(high)) {
		c.Keywords.Maximum, highText = new(float64(high)), fmt.Sprint(high)
		tests = append(tests, func(v rule.Expr) rule.Expr { return rule.Compare(v, "<=", rule.Int(high)) })
		if high > math.MaxInt32 && n.Schema.Format == "int32" {
			c.Format = "int64" // A bound outside the format would refuse every value.
		}
	}
	if tests == nil {
		return nil
	}
	c.Message = "must be " + rule.RangeWords(lowText, highText)
	c.Holds = func(v rule.Value) rule.Expr {
		within := rule.And(each(tests, func(test func(rule.Expr) rule.Expr) rule.Expr { return test(v.Expr) })...)
		if n.Kind == rule.IntOrString {
			return rule.Or(rule.Not(isInteger(v)), within)
		}
		return within
	}
	return []rule.Constraint{c}
}
