package markers

import (
	"errors"
	"math"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name:    "size",
		Summary: "Has a length within the bounds, which are inclusive; an integer has none. Emitted as a keyword, max= also bounds the cost of rules.",
		Example: "+cel:size:min=1,max=16",
		Kinds:   []rule.Kind{rule.String, rule.List, rule.Map, rule.Duration, rule.IntOrString, rule.Quantity},
		Args:    []Arg{{Name: "min", Type: Int, Help: "The least length."}, {Name: "max", Type: Int, Help: "The greatest length."}},
		Build:   buildSize,
	})
}

func buildSize(s Site) ([]rule.Constraint, error) {
	low, high := s.Int("min", 0), s.Int("max", math.MaxInt64)
	switch {
	case !s.Has("min") && !s.Has("max"):
		return nil, errNoBounds
	case low < 0 || high < 0:
		return nil, errors.New("a length cannot be negative")
	case low > high:
		return nil, s.emptyRange()
	case low == 0 && !s.Has("max"):
		s.Pointless("every length is at least 0")
		return nil, nil
	}
	if err := needsText(s.Node); err != nil {
		return nil, err
	}
	var least, most *int64
	if low > 0 {
		least = &low
	}
	if s.Has("max") {
		most = &high
	}
	keywords, unit, units := &rule.Schema{MinLength: least, MaxLength: most}, "character", "characters"
	switch s.Node.Kind {
	case rule.List:
		keywords, unit, units = &rule.Schema{MinItems: least, MaxItems: most}, "item", "items"
	case rule.Map:
		keywords, unit, units = &rule.Schema{MinProperties: least, MaxProperties: most}, "entry", "entries"
	default:
	}
	if high == 1 {
		units = unit
	}
	message := "must have " + s.rangeWords() + " " + units
	switch {
	case high == 0:
		message = "must be empty"
	case low == 1 && most == nil:
		message = "must not be empty"
	}
	return one(rule.Constraint{
		Holds: func(v rule.Value) rule.Expr {
			if v.Node.Schema.XIntOrString {
				return rule.Or(isInteger(v), sizeWithin(v, least, most))
			}
			return sizeWithin(v, least, most)
		},
		Message: message, Keywords: keywords, Clear: true,
	})
}

func sizeWithin(v rule.Value, least, most *int64) rule.Expr {
	size, within := rule.Call("size", v.Expr), rule.True
	if most != nil && (*most == 0 || least != nil && *least == *most) {
		return rule.Compare(size, "==", rule.Int(*most))
	}
	if least != nil {
		within = rule.Compare(size, ">=", rule.Int(*least))
	}
	if most != nil {
		within = rule.And(within, rule.Compare(size, "<=", rule.Int(*most)))
	}
	return within
}

// needsText refuses a Duration whose text CEL cannot see.
func needsText(n *rule.Node) error {
	if n.Schema.Format == "duration" {
		return errors.New("with Format=duration, rules see a duration and not its text; remove that marker, which also admits 1d, although Go does not parse it")
	}
	return nil
}
