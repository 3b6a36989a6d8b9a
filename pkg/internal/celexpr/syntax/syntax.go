// Package syntax holds what rule.Expr and celexpr must agree on, and what other programs have no use for.
package syntax

// Kind is the form of an expression's outermost part.
type Kind int

// The kinds.
const (
	// Text is CEL that was not built from parts: a name, a literal, or what a person wrote. If it has an operand, that
	// stands for self.
	Text Kind = iota
	// Select is operand.name.
	Select
	// OptionalSelect is operand.?name.
	OptionalSelect
	// Call is a function or an operator, by the name that cel-go gives it.
	Call
	// Method is a call on the first operand.
	Method
	// List is a list literal.
	List
)

// Template is a rule as a person wrote it, cut where it says self.
type Template struct {
	Pieces []string
	// Outermost is the rule's outermost operator, as cel-go names it.
	Outermost string
}
