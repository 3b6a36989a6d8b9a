package rule

import (
	"strconv"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/lists"
)

// Expr is a CEL expression, as a tree. The functions that combine expressions leave out the tests that cannot matter.
type Expr syntax.Handle

func exprOf(tree *syntax.Expr) Expr { return Expr(syntax.HandleOf(tree)) }

func (e Expr) tree() *syntax.Expr { return syntax.Handle(e).Tree() }

func (e Expr) operands() []Expr { return lists.Map(e.tree().Operands, exprOf) }

// The two constants, which vanish from the expressions that they are combined with.
var (
	True  = exprOf(syntax.NewLiteral(true))
	False = exprOf(syntax.NewLiteral(false))
)

// String returns the CEL text, with only the parentheses that are needed.
func (e Expr) String() string {
	if e.tree() == nil {
		return ""
	}
	return syntax.CRD.Print(e.tree())
}

// Is reports whether two expressions are the same.
func (e Expr) Is(other Expr) bool { return e.tree().Is(other.tree()) }

// Term reads CEL text, such as a name or a literal. Text that does not parse is kept as it is, so that compiling the rule
// says what is wrong.
func Term(text string) Expr {
	tree, err := syntax.Parse(text)
	if err != nil {
		tree = syntax.NewIdent(text)
	}
	return exprOf(tree)
}

// Int returns an integer literal.
func Int(n int64) Expr { return exprOf(syntax.NewLiteral(n)) }

// Quote returns a string literal.
func Quote(text string) Expr { return exprOf(syntax.NewLiteral(text)) }

// ListOf returns a list literal.
func ListOf(items ...Expr) Expr { return exprOf(syntax.NewList(lists.Map(items, Expr.tree)...)) }

// Call returns function(args...).
func Call(function string, args ...Expr) Expr {
	return exprOf(syntax.NewCall(function, lists.Map(args, Expr.tree)...))
}

// Method returns e.name(args...).
func (e Expr) Method(name string, args ...Expr) Expr {
	operands := append([]*syntax.Expr{e.tree()}, lists.Map(args, Expr.tree)...)
	return exprOf(syntax.New(syntax.Expr{Kind: syntax.Method, Name: name, Operands: operands}))
}

// Macro returns e.name(variable, body), for all, exists, exists_one, map and filter. The variable is named after
// hint, and captures nothing that the body uses.
func (e Expr) Macro(name, hint string, body func(variable Expr) Expr) Expr {
	// The name depends on the body. Building that twice would double the work at each level of nesting.
	unnamed := syntax.NewVariable()
	inner := body(exprOf(unnamed))
	if name == "all" && inner.Is(True) {
		return True
	}
	free := hint
	for n := 2; e.tree().Names(free) || inner.tree().Names(free); n++ {
		free = hint + strconv.Itoa(n)
	}
	variable := syntax.NewIdent(free)
	return e.Method(name, exprOf(variable), exprOf(inner.tree().Substitute(unnamed.Name, variable)))
}

// Matches is true when text matches an RE2 pattern.
func Matches(text Expr, pattern string) Expr { return text.Method("matches", Quote(pattern)) }

// Index returns e[key].
func (e Expr) Index(key Expr) Expr { return Call(syntax.Index, e, key) }

func (e Expr) optionalIndex(key Expr) Expr { return Call(syntax.OptIndex, e, key) }

func (e Expr) field(name string) Expr {
	return exprOf(syntax.New(syntax.Expr{Kind: syntax.Select, Name: name, Operands: []*syntax.Expr{e.tree()}}))
}

func (e Expr) optionalField(name string) Expr { return Call(syntax.OptSelect, e, Quote(name)) }

// Arithmetic returns "a op b", where op is +, -, *, / or %.
func Arithmetic(a Expr, op string, b Expr) Expr { return Call(syntax.OperatorOf(op), a, b) }

// Sum returns a + b + ..., or 0 for no terms.
func Sum(terms ...Expr) Expr {
	if len(terms) == 0 {
		return Int(0)
	}
	total := terms[0]
	for _, term := range terms[1:] {
		total = Arithmetic(total, "+", term)
	}
	return total
}

// Compare returns "a op b", where op is a comparison operator or "in".
func Compare(a Expr, op string, b Expr) Expr { return Call(syntax.OperatorOf(op), a, b) }
