package markers

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name:    "range",
		Summary: "Lies within the bounds, which are inclusive, by value. A Duration must be one that Go parses.",
		Example: "+cel:range:min=1Mi,max=1Gi",
		Kinds:   []rule.Kind{rule.Integer, rule.Number, rule.Quantity, rule.Duration},
		Args:    []Arg{{Name: "min", Type: Text, Help: "The smallest value."}, {Name: "max", Type: Text, Help: "The largest value."}, asArgument},
		Build:   buildRange,
		Propose: func(h Hint) []Arguments { return h.asAnyKind(bounding(h.Values)) },
	})
}

func buildRange(s Site) ([]rule.Constraint, error) {
	read, err := s.reading(s.Node)
	if err != nil {
		return nil, err
	}
	low, err := s.bound(read, "min")
	if err != nil {
		return nil, err
	}
	high, err := s.bound(read, "max")
	switch {
	case err != nil:
		return nil, err
	case low == nil && high == nil:
		return nil, errNoBounds
	case low != nil && high != nil && low.Rank > high.Rank:
		return nil, s.emptyRange()
	}
	kind, words := read.kind, rule.RangeWords(s.Text("min"), s.Text("max"))
	c := rule.Constraint{
		Holds: func(v rule.Value) rule.Expr {
			return read.parsed(v, func(parsed rule.Expr) rule.Expr {
				within := rule.True
				if low != nil {
					within = rule.Order(kind, parsed, ">=", low.Expr)
				}
				if high != nil {
					within = rule.And(within, rule.Order(kind, parsed, "<=", high.Expr))
				}
				return within
			})
		},
		Message: "must be " + words,
		Clear:   true,
		Syntax:  read.syntax(s.Node), MaxLength: read.longest(s.Node),
	}
	if s.Node.Unsigned && s.Node.Schema.Format == "int32" && (pastInt32(low) || pastInt32(high)) {
		c.Format = "int64"
	}
	switch {
	case read.isOfText(), kind == rule.Duration:
		c.Message = "must be " + cmp.Or(read.noun, "a duration") + " that is " + words
	case kind != rule.Quantity && exactAsFloat(low) && exactAsFloat(high):
		c.Keywords = &rule.Schema{Minimum: rank(low), Maximum: rank(high)}
	}
	return one(c)
}

// bound reads an argument as a value of the node. It is nil if the argument was not given.
func (s Site) bound(read reading, arg string) (*rule.Constant, error) {
	literals := s.Literals(arg)
	if len(literals) == 0 {
		return nil, nil
	}
	constant, err := literals[0].For(read.node(s.Node))
	// controller-gen gives a uint32 the format int32, which holds only half of its values.
	if n, notUint32 := strconv.ParseUint(literals[0].Text, 10, 32); err != nil && notUint32 == nil && s.Node.Unsigned {
		constant, err = rule.Constant{Expr: rule.Int(int64(n)), Rank: float64(n)}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s=: %w", arg, err)
	}
	return &constant, nil
}

func pastInt32(bound *rule.Constant) bool { return bound != nil && bound.Rank > math.MaxInt32 }

// exactAsFloat reports whether a keyword, which holds a float64, can state the bound.
func exactAsFloat(bound *rule.Constant) bool { return bound == nil || math.Abs(bound.Rank) < 1<<53 }

func rank(bound *rule.Constant) *float64 {
	if bound == nil {
		return nil
	}
	return &bound.Rank
}
