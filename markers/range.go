package markers

import (
	"fmt"
	"math"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name:    "range",
		Summary: "Lies within the bounds, which are inclusive, by value. A Duration must be one that Go parses.",
		Example: "+cel:range:min=1Mi,max=1Gi",
		Kinds:   []rule.Kind{rule.Integer, rule.Number, rule.Quantity, rule.Duration},
		Args:    []Arg{{Name: "min", Type: Text, Help: "The smallest value."}, {Name: "max", Type: Text, Help: "The largest value."}},
		Build:   buildRange,
	})
}

func buildRange(s Site) ([]rule.Constraint, error) {
	low, err := s.bound("min")
	if err != nil {
		return nil, err
	}
	high, err := s.bound("max")
	switch {
	case err != nil:
		return nil, err
	case low == nil && high == nil:
		return nil, errNoBounds
	case low != nil && high != nil && low.Rank > high.Rank:
		return nil, s.emptyRange()
	}
	kind := s.Node.Kind
	c := rule.Constraint{
		Holds: func(v rule.Value) rule.Expr {
			return rule.Parsed(func(parsed []rule.Expr) rule.Expr {
				within := rule.True
				if low != nil {
					within = rule.Order(kind, parsed[0], ">=", low.Expr)
				}
				if high != nil {
					within = rule.And(within, rule.Order(kind, parsed[0], "<=", high.Expr))
				}
				return within
			}, v)
		},
		Message: "must be " + s.rangeWords(),
		Clear:   true,
	}
	switch {
	case kind == rule.Duration:
		c.Message = "must be a duration that is " + s.rangeWords()
	case kind != rule.Quantity && exactAsFloat(low) && exactAsFloat(high):
		c.Keywords = &rule.Schema{Minimum: rank(low), Maximum: rank(high)}
	}
	return one(c)
}

// bound reads an argument as a value of the node. It is nil if the argument was not given.
func (s Site) bound(arg string) (*rule.Constant, error) {
	literals := s.Literals(arg)
	if len(literals) == 0 {
		return nil, nil
	}
	constant, err := literals[0].For(s.Node)
	if err != nil {
		return nil, fmt.Errorf("%s=: %w", arg, err)
	}
	return &constant, nil
}

// exactAsFloat reports whether a keyword, which holds a float64, can state the bound.
func exactAsFloat(bound *rule.Constant) bool { return bound == nil || math.Abs(bound.Rank) < 1<<53 }

func rank(bound *rule.Constant) *float64 {
	if bound == nil {
		return nil
	}
	return &bound.Rank
}
