package rule

import (
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/lists"
)

// Condition is a test on which a constraint depends.
type Condition struct {
	// On is the node whose value is tested. It is the constraint's subject, or lies above that.
	On    *Node
	Holds func(Value) Expr
	// Keywords say the same as Holds in OpenAPI, if anything does.
	Keywords *Schema
	// Words say that it holds, as in "mode is A", and Opposite that it does not.
	Words, Opposite string
	// IsNegative says that "unless" and Opposite read better than "when" and Words.
	IsNegative bool
	// Written is the CEL that it comes from, if a person wrote that.
	Written string
}

// Not returns the opposite condition.
func (c Condition) Not() Condition {
	holds := c.Holds
	c.Holds, c.Keywords = func(v Value) Expr { return Not(holds(v)) }, Negated(c.Keywords)
	c.Words, c.Opposite, c.IsNegative = c.Opposite, c.Words, !c.IsNegative
	return c
}

// Clause returns the words with which a message ends that holds under all of some conditions, such as "when mode is A".
func Clause(conditions ...Condition) string {
	if len(conditions) == 1 && conditions[0].IsNegative {
		return "unless " + conditions[0].Opposite
	}
	words, and := lists.Map(conditions, func(c Condition) string { return c.Words }), " and "
	if slices.ContainsFunc(words, func(clause string) bool { return strings.Contains(clause, " or ") || strings.Contains(clause, "||") }) {
		and = ", and "
	}
	return "when " + strings.Join(words, and)
}
