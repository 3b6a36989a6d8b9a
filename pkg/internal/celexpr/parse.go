// Package celexpr answers questions about a rule from its syntax tree.
package celexpr

import (
	"errors"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/crdcel/crdcel/pkg/rule"
)

// Tree is a parsed rule. Macros are not expanded: has(x) and all(x, ...) are calls.
type Tree struct {
	text   string
	syntax *ast.AST
}

var (
	celParser = sync.OnceValues(func() (*parser.Parser, error) { return parser.NewParser(parser.EnableOptionalSyntax(true)) })
	// parsed holds the trees by text, since a type's rules come up at each use of the type.
	parsed sync.Map
)

// Parse reads a CEL expression.
func Parse(text string) (*Tree, error) {
	if cached, ok := parsed.Load(text); ok {
		return cached.(*Tree), nil
	}
	p, err := celParser()
	if err != nil {
		return nil, err
	}
	syntax, problems := p.Parse(common.NewTextSource(text))
	if len(problems.GetErrors()) > 0 {
		return nil, errors.New(problems.ToDisplayString())
	}
	tree := &Tree{text: text, syntax: syntax}
	parsed.Store(text, tree)
	return tree, nil
}

// Root returns the outermost expression.
func (t *Tree) Root() ast.Expr { return t.syntax.Expr() }

// Offset returns the character at which cel-go places an expression.
func (t *Tree) Offset(e ast.Expr) int {
	span, _ := t.syntax.SourceInfo().GetOffsetRange(e.ID())
	return int(span.Start)
}

// With returns the rule as its author wrote it, but reading value where it says self.
func (t *Tree) With(value rule.Expr) rule.Expr {
	text := []rune(t.text)
	var starts []int
	t.free(t.Root(), "self", func(e ast.Expr) { starts = append(starts, t.Offset(e)) })
	slices.Sort(starts)
	for _, start := range slices.Backward(starts) {
		text = slices.Replace(text, start, start+len("self"), []rune(value.String())...)
	}
	return rule.Source(string(text), Function(t.Root()))
}

// Mentions reports whether the rule reads a variable.
func (t *Tree) Mentions(variable string) bool {
	found := false
	t.free(t.Root(), variable, func(ast.Expr) { found = true })
	return found
}

// free visits the uses of a variable that no macro has rebound.
func (t *Tree) free(e ast.Expr, variable string, visit func(ast.Expr)) {
	if e.Kind() == ast.IdentKind && e.AsIdent() == variable {
		visit(e)
	}
	children := Children(e)
	if variables, _ := Macro(e); slices.Contains(variables, variable) {
		children = children[:1]
	}
	for _, child := range children {
		t.free(child, variable, visit)
	}
}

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
