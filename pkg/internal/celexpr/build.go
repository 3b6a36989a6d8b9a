package celexpr

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/rule"
)

// factory builds expressions that stand in no text, and so need no IDs.
var factory = ast.NewExprFactory()

// AST returns a marker's expression as the tree that Parse would give for its text.
func AST(e rule.Expr) ast.Expr {
	kind, name, parts := e.Syntax()
	operands := make([]ast.Expr, len(parts))
	for i, part := range parts {
		operands[i] = AST(part)
	}
	switch {
	case kind == syntax.Select:
		return factory.NewSelect(0, operands[0], name)
	case kind == syntax.OptionalSelect:
		return factory.NewCall(0, operators.OptSelect, operands[0], factory.NewLiteral(0, types.String(name)))
	case kind == syntax.Method:
		return factory.NewMemberCall(0, name, operands[0], operands[1:]...)
	case kind == syntax.List:
		return factory.NewList(0, operands, nil)
	case kind == syntax.Call && (name == operators.LogicalAnd || name == operators.LogicalOr):
		return chain(name, operands)
	case kind == syntax.Call:
		return factory.NewCall(0, name, operands...)
	}
	tree, err := Parse(name)
	if err != nil {
		return factory.NewIdent(0, "self") // It may read anything. Compiling it will tell what is wrong.
	}
	if len(operands) == 0 {
		return tree.Root()
	}
	return Substitute(tree.Root(), "self", operands[0])
}

// AnyOf joins expressions with ||. It is nil for none.
func AnyOf(terms []ast.Expr) ast.Expr { return chain(operators.LogicalOr, terms) }

// chain joins operands in a balanced tree, as the parser does.
func chain(operator string, operands []ast.Expr) ast.Expr {
	switch len(operands) {
	case 0:
		return nil
	case 1:
		return operands[0]
	}
	middle := (len(operands) + 1) / 2
	return factory.NewCall(0, operator, chain(operator, operands[:middle]), chain(operator, operands[middle:]))
}

// AllOf joins expressions with &&. It is nil for none.
func AllOf(terms []ast.Expr) ast.Expr { return chain(operators.LogicalAnd, terms) }

// Not returns the opposite of a test.
func Not(e ast.Expr) ast.Expr {
	switch Function(e) {
	case operators.LogicalNot:
		return Children(e)[0]
	case operators.Equals:
		return factory.NewCall(0, operators.NotEquals, Children(e)...)
	case operators.NotEquals:
		return factory.NewCall(0, operators.Equals, Children(e)...)
	}
	return factory.NewCall(0, operators.LogicalNot, e)
}

// Substitute returns an expression with another in the place of a variable.
func Substitute(e ast.Expr, variable string, value ast.Expr) ast.Expr {
	filled := factory.CopyExpr(e)
	for _, use := range uses(filled, variable) {
		use.SetKindCase(value)
	}
	return filled
}
