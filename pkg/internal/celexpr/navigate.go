package celexpr

import (
	"math"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"
	apiservercel "k8s.io/apiserver/pkg/cel"
)

// Function returns the name of the function or operator that e calls, or "".
func Function(e ast.Expr) string {
	if e.Kind() != ast.CallKind {
		return ""
	}
	return e.AsCall().FunctionName()
}

// Children returns the expressions directly inside e. A method's target comes first.
func Children(e ast.Expr) []ast.Expr {
	var children []ast.Expr
	switch e.Kind() {
	case ast.CallKind:
		if e.AsCall().IsMemberFunction() {
			children = append(children, e.AsCall().Target())
		}
		return append(children, e.AsCall().Args()...)
	case ast.SelectKind:
		return []ast.Expr{e.AsSelect().Operand()}
	case ast.ListKind:
		return e.AsList().Elements()
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			children = append(children, entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
		}
	case ast.StructKind:
		for _, field := range e.AsStruct().Fields() {
			children = append(children, field.AsStructField().Value())
		}
	default:
	}
	return children
}

// Macro splits a call such as list.all(x, body) into its variables and bodies. Both are nil for any other expression.
func Macro(e ast.Expr) (variables []string, bodies []ast.Expr) {
	count := 1
	switch Function(e) {
	case "all", "exists", "exists_one", "existsOne":
		count = len(e.AsCall().Args()) - 1
	case "transformList", "transformMap", "transformMapEntry":
		count = 2
	case "map", "filter", "sortBy", "optMap", "optFlatMap":
	default:
		return nil, nil
	}
	args := e.AsCall().Args()
	if !e.AsCall().IsMemberFunction() || count < 1 || len(args) <= count {
		return nil, nil
	}
	for _, arg := range args[:count] {
		variables = append(variables, arg.AsIdent())
	}
	return variables, args[count:]
}

// Selection splits a.b, a.?b and a['b'] into the operand and the field's JSON name.
func Selection(e ast.Expr) (operand ast.Expr, name string, ok bool) {
	switch Function(e) {
	case operators.OptSelect, operators.Index, operators.OptIndex:
		args := e.AsCall().Args()
		key, isString := args[1].AsLiteral().(types.String)
		operand, name, ok = args[0], string(key), isString
	default:
		if e.Kind() == ast.SelectKind {
			operand, name, ok = e.AsSelect().Operand(), e.AsSelect().FieldName(), true
		}
	}
	if strings.Contains(name, "__") {
		if unescaped, valid := apiservercel.Unescape(name); valid {
			name = unescaped
		}
	}
	return operand, name, ok
}

// Text prints an expression in cel-go's normal form, which is equal for equal expressions.
func Text(e ast.Expr) string {
	text, err := parser.Unparse(e, ast.NewSourceInfo(nil), parser.WrapOnColumn(math.MaxInt))
	if err != nil {
		return "(an expression)"
	}
	return text
}

// WithoutNot returns an expression without the ! before it, and whether that leaves its opposite.
func WithoutNot(e ast.Expr) (inner ast.Expr, negated bool) {
	for Function(e) == operators.LogicalNot {
		e, negated = Children(e)[0], !negated
	}
	return e, negated
}

// Disjuncts returns the operands of a chain of ||.
func Disjuncts(e ast.Expr) []ast.Expr { return operands(e, operators.LogicalOr) }

// Conjuncts returns the operands of a chain of &&.
func Conjuncts(e ast.Expr) []ast.Expr { return operands(e, operators.LogicalAnd) }

func operands(e ast.Expr, operator string) []ast.Expr {
	if Function(e) != operator {
		return []ast.Expr{e}
	}
	args := e.AsCall().Args()
	return append(operands(args[0], operator), operands(args[1], operator)...)
}

// Anywhere reports whether a test holds for an expression, or for one inside it.
func Anywhere(e ast.Expr, test func(ast.Expr) bool) bool {
	return test(e) || slices.ContainsFunc(Children(e), func(child ast.Expr) bool { return Anywhere(child, test) })
}

// Same reports whether two expressions differ only in layout and quoting.
func Same(a, b ast.Expr) bool {
	if a.Kind() != b.Kind() || Function(a) != Function(b) {
		return false
	}
	same := true
	switch a.Kind() {
	case ast.LiteralKind:
		same = a.AsLiteral().Type() == b.AsLiteral().Type() && a.AsLiteral().Equal(b.AsLiteral()) == types.True
	case ast.IdentKind:
		same = a.AsIdent() == b.AsIdent()
	case ast.SelectKind:
		_, nameA, _ := Selection(a)
		_, nameB, _ := Selection(b)
		same = nameA == nameB
	case ast.ListKind:
		same = slices.Equal(a.AsList().OptionalIndices(), b.AsList().OptionalIndices())
	default:
	}
	return same && slices.EqualFunc(Children(a), Children(b), Same)
}
