package syntax

import "github.com/google/cel-go/common/operators"

// The names of the operators, and of the macro has.
const (
	Conditional   = operators.Conditional
	Or            = operators.LogicalOr
	And           = operators.LogicalAnd
	Not           = operators.LogicalNot
	Equals        = operators.Equals
	NotEquals     = operators.NotEquals
	Less          = operators.Less
	LessEquals    = operators.LessEquals
	Greater       = operators.Greater
	GreaterEquals = operators.GreaterEquals
	In            = operators.In
	Add           = operators.Add
	Subtract      = operators.Subtract
	Multiply      = operators.Multiply
	Divide        = operators.Divide
	Modulo        = operators.Modulo
	Negate        = operators.Negate
	Index         = operators.Index
	OptIndex      = operators.OptIndex
	// OptSelect is a.?b, whose second operand is the field's name as a string.
	OptSelect = operators.OptSelect
	Has       = operators.Has
)

// OperatorOf returns the name of a binary operator such as "<=" or "in".
func OperatorOf(symbol string) string {
	name, _ := operators.Find(symbol)
	return name
}

// IsOperator reports whether a name is that of an operator, and not of a function.
func IsOperator(name string) bool {
	_, found := operators.FindReverse(name)
	return found
}

// symbolOf returns how a unary or binary operator is written, or "".
func symbolOf(name string) string {
	symbol, _ := operators.FindReverse(name)
	return symbol
}
