package prover

import (
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/crdcel/crdcel/pkg/rule"
)

// threshold divides the numbers into those above a point and the rest.
type threshold struct {
	at *big.Rat
	// inclusive says that the point itself counts as above.
	inclusive bool
}

func (c threshold) compare(other threshold) int {
	switch order := c.at.Cmp(other.at); {
	case order != 0, c.inclusive == other.inclusive:
		return order
	case c.inclusive:
		return -1
	}
	return 1
}

// forIntegers returns the one form of all thresholds that divide the integers as c does.
func (c threshold) forIntegers() threshold {
	floor := new(big.Int).Div(c.at.Num(), c.at.Denom())
	if c.inclusive && c.at.IsInt() {
		floor.Sub(floor, big.NewInt(1))
	}
	return threshold{at: new(big.Rat).SetInt(floor)}
}

// numberTests holds the thresholds that a value has been compared with, in ascending order.
type numberTests struct {
	value      value
	thresholds []threshold
}

// longestIndexedList is the largest size from which it is worth learning that the indexes below it exist.
const longestIndexedList = 8

// isAbove is true when a value lies above a threshold.
func (ev *evaluator) isAbove(v value, c threshold) formula {
	if v.kind == rule.Integer || v.kind == rule.IntOrString {
		c = c.forIntegers()
	}
	lower := always
	if point, _ := c.at.Float64(); v.terms != nil && v.kind == rule.Integer {
		return ev.atLeast(int(min(max(point+1, 0), float64(len(v.terms)+1))), v.terms)
	} else if v.isSize() && point < 0 {
		return always
	} else if v.isSize() && point <= longestIndexedList {
		lower = ev.isAbove(v, threshold{at: c.at, inclusive: true})
	}
	ev.noteThreshold(v, c)
	return ev.and(lower, ev.unknownTruth(fmt.Sprintf("above(%s,%s,%t)", v.id(), c.at.RatString(), c.inclusive)))
}

func (ev *evaluator) exceeds(v value, n int64) formula {
	return ev.isAbove(v, threshold{at: big.NewRat(n, 1)})
}

// countedTruths returns the truths that an integer counts, or nil.
func countedTruths(v value) []formula {
	switch {
	case v.kind != rule.Integer || v.optional:
		return nil
	case v.isInteger() && (v.number == 0 || v.number == 1):
		return []formula{truth(v.number == 1)}
	}
	return v.terms
}

// atLeast is true when n or more of the terms are.
func (ev *evaluator) atLeast(n int, terms []formula) formula {
	reached := make([]formula, n+1)
	reached[0] = always
	// Earlier atoms lie higher in the diagram, so this order adds to its top.
	for _, term := range slices.Backward(terms) {
		for i := n; i > 0; i-- {
			reached[i] = ev.ifThenElse(term, reached[i-1], reached[i])
		}
	}
	return reached[n]
}

// amountOf returns what a function makes of a constant text, if that is a point on a scale.
func amountOf(function, constant string) *big.Rat {
	switch function {
	case "duration":
		if d, err := time.ParseDuration(constant); err == nil {
			return big.NewRat(int64(d), 1)
		}
	case "timestamp":
		if t, err := time.Parse(time.RFC3339, constant); err == nil {
			return new(big.Rat).Add(big.NewRat(t.Unix(), 1), big.NewRat(int64(t.Nanosecond()), int64(time.Second)))
		}
	case "quantity":
		if q, err := rule.ParseQuantity(constant); err == nil {
			amount, _ := new(big.Rat).SetString(q.AsDec().String())
			return amount
		}
	}
	return nil
}

// thresholdFacts says that what lies above a threshold also lies above the lower ones.
func (ev *evaluator) thresholdFacts(s *numberTests) formula {
	facts := always
	for i := len(s.thresholds) - 1; i > 0; i-- {
		facts = ev.and(facts, ev.implies(ev.isAbove(s.value, s.thresholds[i]), ev.isAbove(s.value, s.thresholds[i-1])))
	}
	return facts
}

// orderFacts says that of two values one is less, or they are equal.
func (ev *evaluator) orderFacts(a, b value) formula {
	below, above := ev.less(a, b), ev.less(b, a)
	facts := ev.not(ev.and(below, above))
	if a.kind == b.kind && slices.Contains([]rule.Kind{rule.Integer, rule.Number, rule.String, rule.Time, rule.Duration}, a.kind) {
		facts = ev.and(facts, ev.iff(ev.equal(a, b), ev.not(ev.or(below, above))))
	}
	return facts
}
