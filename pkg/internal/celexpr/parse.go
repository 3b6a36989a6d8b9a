// Package celexpr answers questions about a rule from its syntax tree: what it reads, and whether it is half of a guard.
package celexpr

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/parser"
	"github.com/google/cel-go/parser/gen"

	"github.com/google/cel-go/common/operators"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
)

// Tree is a parsed rule. Macros are not expanded: has(x) and all(x, ...) are calls.
type Tree struct {
	text     string
	ast      *ast.AST
	template func() syntax.Template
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
	result, problems := p.Parse(common.NewTextSource(text))
	if len(problems.GetErrors()) > 0 {
		return nil, errors.New(problems.ToDisplayString())
	}
	if Anywhere(result.Expr(), isMalformedHas) {
		return nil, errors.New("has() takes one field, as in has(self.name)")
	}
	tree := &Tree{text: text, ast: result}
	tree.template = sync.OnceValue(tree.cut)
	parsed.Store(text, tree)
	return tree, nil
}

// isMalformedHas finds what a parser that expands macros would refuse.
func isMalformedHas(e ast.Expr) bool {
	args := Children(e)
	return Function(e) == operators.Has && (len(args) != 1 || args[0].Kind() != ast.SelectKind)
}

// Root returns the outermost expression.
func (t *Tree) Root() ast.Expr { return t.ast.Expr() }

// Offset returns the character at which cel-go places an expression.
func (t *Tree) Offset(e ast.Expr) int {
	span, _ := t.ast.SourceInfo().GetOffsetRange(e.ID())
	return int(span.Start)
}

// Mentions reports whether the rule reads a variable.
func (t *Tree) Mentions(variable string) bool {
	return strings.Contains(t.text, variable) && Mentions(t.Root(), variable)
}

// Mentions reports whether an expression reads a variable.
func Mentions(e ast.Expr, variable string) bool { return len(uses(e, variable)) > 0 }

// uses returns the places where an expression reads a variable that no macro has rebound.
func uses(e ast.Expr, variable string) []ast.Expr {
	if e.Kind() == ast.IdentKind && e.AsIdent() == variable {
		return []ast.Expr{e}
	}
	children := Children(e)
	if variables, _ := Macro(e); slices.Contains(variables, variable) {
		children = children[:1]
	}
	var found []ast.Expr
	for _, child := range children {
		found = append(found, uses(child, variable)...)
	}
	return found
}

// Template returns the rule as its author spelt it, ready to become part of another. It has no comments, because one
// would swallow what follows.
func (t *Tree) Template() syntax.Template { return t.template() }

func (t *Tree) cut() syntax.Template {
	isSelf := map[int]bool{}
	for _, e := range uses(t.Root(), "self") {
		isSelf[t.Offset(e)] = true
	}
	var pieces []string
	var piece strings.Builder
	for _, token := range tokensOf(t.text) {
		switch {
		case isSelf[token.GetStart()]:
			pieces = append(pieces, piece.String())
			piece.Reset()
		case token.GetTokenType() != gen.CELLexerCOMMENT:
			piece.WriteString(token.GetText())
		}
	}
	pieces = append(pieces, strings.TrimRightFunc(piece.String(), unicode.IsSpace))
	return syntax.Template{Pieces: pieces, Outermost: Function(t.Root())}
}
