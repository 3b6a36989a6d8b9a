package markers

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name:    "intOrString",
		Summary: "An int32 within the bounds, one of the listed strings, or a percentage. No other string.",
		Example: "+cel:intOrString:min=0,values=auto;all,percent=true",
		Kinds:   []rule.Kind{rule.IntOrString},
		Args: []Arg{
			{Name: "min", Type: Int, Help: "The smallest integer."},
			{Name: "max", Type: Int, Help: "The largest integer."},
			{Name: "values", Type: Texts, Help: "The strings that are allowed."},
			{Name: "percent", Type: Bool, Help: "Allows 0% to 100%."},
			{Name: "maxPercent", Type: Int, Help: "With percent=true, the largest percentage."},
		},
		Build: func(s Site) ([]rule.Constraint, error) {
			integers, err := integerSide(s)
			if err != nil {
				return nil, err
			}
			texts, err := stringSide(s)
			return []rule.Constraint{integers, texts}, err
		},
	})
}

func isInteger(v rule.Value) rule.Expr {
	return rule.Compare(rule.Call("type", v.Expr), "==", rule.Term("int"))
}

// integerSide always has both bounds: the server stores larger integers, and Go then cannot decode the object.
func integerSide(s Site) (rule.Constraint, error) {
	low, high := s.Int("min", math.MinInt32), s.Int("max", math.MaxInt32)
	if min(low, high) < math.MinInt32 || max(low, high) > math.MaxInt32 {
		return rule.Constraint{}, errors.New("min= and max= must fit in an int32")
	}
	if low > high {
		return rule.Constraint{}, s.emptyRange()
	}
	return rule.Constraint{
		Holds: func(v rule.Value) rule.Expr {
			inRange := rule.And(rule.Compare(v.Expr, ">=", rule.Int(low)), rule.Compare(v.Expr, "<=", rule.Int(high)))
			return rule.Or(rule.Not(isInteger(v)), inRange)
		},
		Message:  fmt.Sprintf("must be between %d and %d", low, high),
		Keywords: &rule.Schema{Minimum: new(float64(low)), Maximum: new(float64(high))},
		Clear:    true,
	}, nil
}

func stringSide(s Site) (rule.Constraint, error) {
	words, err := s.Constants(s.Node, each(s.Texts("values"), func(text string) rule.Literal {
		return rule.Literal{Text: text, Quoted: true}
	}))
	if err != nil {
		return rule.Constraint{}, err
	}
	choices := append([]string{"an integer"}, each(words, func(c rule.Constant) string { return c.Label })...)
	patterns := each(s.Texts("values"), regexp.QuoteMeta)

	percent, ceiling := "", s.Int("maxPercent", 100)
	switch {
	case ceiling < 0 || ceiling > math.MaxInt32:
		return rule.Constraint{}, errors.New("maxPercent= must be between 0 and 2147483647")
	case s.Bool("percent", false):
		percent = "(" + numbersUpTo(ceiling) + ")%"
		patterns = append(patterns, percent)
		choices = append(choices, fmt.Sprintf("a percentage from 0%% to %d%%", ceiling))
	case s.Has("maxPercent"):
		return rule.Constraint{}, errors.New("maxPercent= needs percent=true")
	case len(patterns) == 0:
		patterns = []string{`\b`} // No string is empty and has a word boundary.
	}
	return rule.Constraint{
		Holds: func(v rule.Value) rule.Expr {
			allowed := rule.Or(isInteger(v), words.Include(v))
			if percent == "" {
				return allowed
			}
			return rule.Or(allowed, rule.Matches(v.Expr, "^"+percent+"$"))
		},
		Message:  "must be " + rule.Words(choices, "or"),
		Keywords: &rule.Schema{Pattern: "^(" + strings.Join(patterns, "|") + ")$"},
	}, nil
}

// numbersUpTo returns a regex for the decimal numbers from 0 to limit, with no leading zeros.
func numbersUpTo(limit int64) string {
	digits := strconv.FormatInt(limit, 10)
	if len(digits) == 1 {
		return "[0-" + digits + "]"
	}
	anyDigits := func(n int) string { return strings.Repeat(`\d`, n) }
	shorter := `\d`
	if len(digits) > 2 {
		shorter = `[1-9]?\d`
	}
	alternatives := []string{shorter}
	for length := 3; length < len(digits); length++ {
		alternatives = append(alternatives, "[1-9]"+anyDigits(length-1))
	}
	// The numbers as long as the limit share some digits with it, and then have a smaller one.
	for i := range len(digits) {
		lowest := byte('0')
		if i == 0 {
			lowest = '1'
		}
		if digits[i] > lowest {
			alternatives = append(alternatives, fmt.Sprintf("%s[%c-%c]%s", digits[:i], lowest, digits[i]-1, anyDigits(len(digits)-i-1)))
		}
	}
	return strings.Join(append(alternatives, digits), "|")
}
