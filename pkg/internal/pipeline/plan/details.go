package plan

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
)

// withDetails makes the errors say what is wrong with the value, or which entry is, as far as the budget has room left.
func (b budget) withDetails(s selection) selection {
	s.choices = slices.Clone(s.choices)
	for i, c := range s.choices {
		detailed, hasDetails := c.withDetails()
		if !hasDetails {
			continue
		}
		if added := b.price(c.placement, onlyMessages(detailed)); added.fits && s.total+added.total <= compile.SchemaBudget {
			s.total += added.total
			s.choices[i].encoding, s.choices[i].total = detailed, c.total+added.total
		}
	}
	return s
}

// onlyMessages returns an encoding whose rules cost nothing, so that pricing it does not compile them again.
func onlyMessages(e encoding) encoding {
	e.rules = slices.Clone(e.rules)
	for i := range e.rules {
		e.rules[i].Rule = "true"
	}
	return e
}

// withDetails returns the encoding with a messageExpression on each rule that has more to say, and whether any has.
func (c choice) withDetails() (detailed encoding, hasDetails bool) {
	// A messageExpression does the work of its rule again, and under the same limit.
	if !c.fits || c.once > compile.RunBudget/4 && c.Pairwise {
		return detailed, false
	}
	detailed = c.encoding
	detailed.rules, detailed.terms = slices.Clone(c.rules), nil
	for i, e := range c.exprs {
		if message, isKnown := c.DetailedMessage(c.host, e); isKnown {
			detailed.rules[i].MessageExpression, hasDetails = message.String(), true
		}
	}
	return detailed, hasDetails
}
