package markers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name:    "range",
		Summary: "Lies within the bounds, by value. A Duration must be one that Go parses.",
		Example: "+cel:range:min=1Mi,max=1Gi",
		Kinds:   []rule.Kind{rule.Integer, rule.Number, rule.Quantity, rule.Duration},
		Args: []Arg{
			{Name: "min", Type: Text, Help: "The smallest value."},
			{Name: "max", Type: Text, Help: "The largest value."},
			{Name: "above", Type: Text, Help: "In the place of min=: a value that is just too small."},
			{Name: "below", Type: Text, Help: "In the place of max=: a value that is just too large."},
			asArgument,
		},
		Build:   buildRange,
		Propose: proposeRange,
	})
}

// proposeRange leaves above= and below= to what is no integer, since min=1 is plainer than above=0.
func proposeRange(h Hint) []Arguments {
	proposals := bounding(h.Values)
	if h.Node.Kind == rule.Integer {
		return proposals
	}
	for _, limits := range [][2]limit{lowerLimits, upperLimits} {
		for _, inclusive := range proposals {
			if value := inclusive[limits[0].arg]; value != nil && slices.Contains(h.Values, value[0]) {
				exclusive := maps.Clone(inclusive)
				delete(exclusive, limits[0].arg)
				exclusive[limits[1].arg], proposals = value, append(proposals, exclusive)
			}
		}
	}
	return h.asAnyKind(proposals)
}

// limit is one end of a range.
type limit struct {
	rule.Constant
	arg, text string
	// operator compares a value with it, and words say the same.
	operator, words string
}

var (
	lowerLimits = [2]limit{{arg: "min", operator: ">=", words: "at least"}, {arg: "above", operator: ">", words: "greater than"}}
	upperLimits = [2]limit{{arg: "max", operator: "<=", words: "at most"}, {arg: "below", operator: "<", words: "less than"}}
)

func buildRange(s Site) ([]rule.Constraint, error) {
	read, err := s.reading(s.Node)
	if err != nil {
		return nil, err
	}
	low, err := s.limit(read, lowerLimits)
	if err != nil {
		return nil, err
	}
	high, err := s.limit(read, upperLimits)
	switch {
	case err != nil:
		return nil, err
	case low == nil && high == nil:
		return nil, errors.New("give min= or above=, max= or below=, or one of each")
	case low != nil && high != nil && isEmptyRange(read.kind, low, high):
		return nil, emptyRange(low, high)
	}
	limits := slices.DeleteFunc([]*limit{low, high}, func(l *limit) bool { return l == nil })
	words := rule.RangeWords(s.Text("min"), s.Text("max"))
	if low.isExclusive() || high.isExclusive() {
		words = rule.Words(each(limits, func(l *limit) string { return l.words + " " + l.text }), "and")
	}
	c := rule.Constraint{
		Holds: func(v rule.Value) rule.Expr {
			return read.parsed(v, func(parsed rule.Expr) rule.Expr {
				return rule.And(each(limits, func(l *limit) rule.Expr { return read.order(parsed, l.operator, l.Expr) })...)
			})
		},
		Message: "must be " + words,
		Clear:   true,
		Syntax:  read.syntax(s.Node), MaxLength: read.longest(s.Node), Since: read.since,
	}
	if s.Node.Unsigned && s.Node.Schema.Format == "int32" && slices.ContainsFunc(limits, (*limit).isPastInt32) {
		c.Format = "int64"
	}
	switch {
	case read.isOfText(), read.kind == rule.Duration:
		c.Message = "must be " + cmp.Or(read.noun, "a duration") + " that is " + words
	case read.kind != rule.Quantity && !slices.ContainsFunc(limits, (*limit).isInexactAsFloat):
		c.Keywords = &rule.Schema{
			Minimum: low.rank(), ExclusiveMinimum: low.isExclusive(), Maximum: high.rank(), ExclusiveMaximum: high.isExclusive(),
		}
	}
	return one(c)
}

// limit reads the one of two arguments that is given, as a value of the node. It is nil if neither is.
func (s Site) limit(read reading, either [2]limit) (*limit, error) {
	l := either[0]
	switch inclusive, exclusive := either[0].arg, either[1].arg; {
	case s.Has(inclusive) && s.Has(exclusive):
		return nil, fmt.Errorf("%s= and %s= exclude each other", inclusive, exclusive)
	case s.Has(exclusive):
		l = either[1]
	case !s.Has(inclusive):
		return nil, nil
	}
	var err error
	l.text = s.Text(l.arg)
	l.Constant, err = read.constant(s.Literals(l.arg)[0], s.Node)
	// controller-gen gives a uint32 the format int32, which holds only half of its values.
	if n, notUint32 := strconv.ParseUint(l.text, 10, 32); err != nil && notUint32 == nil && s.Node.Unsigned {
		l.Constant, err = rule.Constant{Expr: rule.Int(int64(n)), Rank: float64(n)}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s=: %w", l.arg, err)
	}
	return &l, nil
}

func isEmptyRange(kind rule.Kind, low, high *limit) bool {
	order := cmp.Compare(low.Rank, high.Rank)
	switch {
	case kind == version:
		order = semver.MustParse(low.text).Compare(semver.MustParse(high.text))
	case kind == rule.String:
		order = cmp.Compare(low.text, high.text)
	case kind == rule.Integer && low.isExclusive() && high.isExclusive():
		order = cmp.Compare(low.Rank+1, high.Rank)
	}
	return order > 0 || order == 0 && (low.isExclusive() || high.isExclusive())
}

func emptyRange(low, high *limit) error {
	relation := "is above"
	if low.isExclusive() || high.isExclusive() {
		relation = "leaves no room up to"
	}
	return fmt.Errorf("%s=%s %s %s=%s, so no value is valid", low.arg, low.text, relation, high.arg, high.text)
}

func (l *limit) isExclusive() bool { return l != nil && !strings.HasSuffix(l.operator, "=") }

func (l *limit) isPastInt32() bool { return l.Rank > math.MaxInt32 }

// isInexactAsFloat reports whether a keyword, which holds a float64, cannot state the limit.
func (l *limit) isInexactAsFloat() bool { return math.Abs(l.Rank) >= 1<<53 }

func (l *limit) rank() *float64 {
	if l == nil {
		return nil
	}
	return &l.Rank
}
