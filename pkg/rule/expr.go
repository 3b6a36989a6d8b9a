package rule

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/operators"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
)

// precedence orders CEL's operators from the loosest to the tightest.
type precedence int

const (
	conditional precedence = iota
	disjunction
	conjunction
	relation
	sum
	product
	unary
	primary
)

// Expr is a CEL expression, as a tree. The functions that combine expressions add only the parentheses that are
// needed, and leave out the tests that cannot matter.
type Expr struct {
	kind     syntax.Kind
	name     string
	operands []Expr
	// ofBools marks an == that Iff made, whose operands can be simplified.
	ofBools bool

	text  string
	binds precedence
}

// The two constants, which vanish from the expressions that they are combined with.
var (
	True  = Term("true")
	False = Term("false")
)

// String returns the CEL text.
func (e Expr) String() string { return e.text }

// Is reports whether two expressions are the same.
func (e Expr) Is(other Expr) bool { return e.text == other.text }

// Syntax returns the root of the tree. It is for crdcel's own use.
func (e Expr) Syntax() (kind syntax.Kind, name string, operands []Expr) {
	return e.kind, e.name, e.operands
}

// Term wraps CEL text that no operator can split: a name, a literal, a call or a selection.
func Term(text string) Expr { return Expr{kind: syntax.Text, name: text, text: text, binds: primary} }

// Source wraps any CEL text, given its outermost operator as cel-go names it, such as "_||_".
func Source(text, outermost string) Expr {
	e := Term(text)
	switch outermost {
	case operators.Conditional:
		e.binds = conditional
	case operators.LogicalOr:
		e.binds = disjunction
	case operators.LogicalAnd:
		e.binds = conjunction
	default:
		e.binds = relation
	}
	return e
}

// Into returns a hand-written rule that reads e where it says self. It is for crdcel's own use.
func (e Expr) Into(written syntax.Template) Expr {
	filled := Source(strings.Join(written.Pieces, "self"), written.Outermost)
	filled.operands, filled.text = []Expr{e}, strings.Join(written.Pieces, e.within(primary))
	return filled
}

func (e Expr) within(p precedence) string {
	if e.binds < p {
		return "(" + e.text + ")"
	}
	return e.text
}

func joined(terms []Expr, separator string, p precedence) string {
	return strings.Join(each(terms, func(term Expr) string { return term.within(p) }), separator)
}

// operation returns an operator's expression, which is printed as text.
func operation(operator string, binds precedence, text string, operands ...Expr) Expr {
	return Expr{kind: syntax.Call, name: operator, operands: operands, text: text, binds: binds}
}

// calls reports whether the outermost part of e is this function or operator.
func (e Expr) calls(name string) bool { return e.kind == syntax.Call && e.name == name }

// Call returns function(args...).
func Call(function string, args ...Expr) Expr {
	return operation(function, primary, function+"("+joined(args, ", ", conditional)+")", slices.Clone(args)...)
}

// Method returns e.name(args...).
func (e Expr) Method(name string, args ...Expr) Expr {
	text := e.within(primary) + "." + name + "(" + joined(args, ", ", conditional) + ")"
	return Expr{kind: syntax.Method, name: name, operands: append([]Expr{e}, args...), text: text, binds: primary}
}

// Index returns e[key].
func (e Expr) Index(key Expr) Expr {
	return operation(operators.Index, primary, e.within(primary)+"["+key.text+"]", e, key)
}

func (e Expr) optionalIndex(key Expr) Expr {
	return operation(operators.OptIndex, primary, e.within(primary)+"[?"+key.text+"]", e, key)
}

func (e Expr) field(name string) Expr {
	return Expr{kind: syntax.Select, name: name, operands: []Expr{e}, text: e.within(primary) + "." + name, binds: primary}
}

func (e Expr) optionalField(name string) Expr {
	return Expr{kind: syntax.OptionalSelect, name: name, operands: []Expr{e}, text: e.within(primary) + ".?" + name, binds: primary}
}

// ListOf returns a list literal.
func ListOf(items ...Expr) Expr {
	return Expr{kind: syntax.List, operands: slices.Clone(items), text: "[" + joined(items, ", ", conditional) + "]", binds: primary}
}

// Arithmetic returns "a op b", where op is +, -, *, / or %.
func Arithmetic(a Expr, op string, b Expr) Expr {
	binds := product
	if op == "+" || op == "-" {
		binds = sum
	}
	return operation("_"+op+"_", binds, a.within(binds)+" "+op+" "+b.within(binds+1), a, b)
}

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
func Compare(a Expr, op string, b Expr) Expr {
	operator, _ := operators.Find(op)
	return operation(operator, relation, a.within(sum)+" "+op+" "+b.within(sum), a, b)
}
