package rule

import (
	"slices"
	"strings"
)

// precedence orders CEL's operators from the loosest to the tightest.
type precedence int

const (
	conditional precedence = iota
	disjunction
	conjunction
	relation
	sum
	unary
	primary
)

type operator int

const (
	atom operator = iota
	and
	or
	not
	iff
	choice
)

// Expr is a CEL expression. The functions that combine expressions add only the parentheses that are needed, and
// leave out the tests that cannot matter.
type Expr struct {
	text     string
	binds    precedence
	operator operator
	terms    []Expr
	// negated is the opposite of a comparison, which reads better than !(...).
	negated string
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

// Term wraps CEL text that no operator can split: a name, a literal, a call or a selection.
func Term(text string) Expr { return Expr{text: text, binds: primary} }

// Source wraps any CEL text, given its outermost operator as cel-go names it, such as "_||_".
func Source(text, outermost string) Expr {
	binds, listed := map[string]precedence{"_?_:_": conditional, "_||_": disjunction, "_&&_": conjunction}[outermost]
	if !listed {
		binds = relation
	}
	return Expr{text: text, binds: binds}
}

func (e Expr) within(p precedence) string {
	if e.binds < p {
		return "(" + e.text + ")"
	}
	return e.text
}

func joined(terms []Expr, separator string, p precedence) string {
	texts := make([]string, len(terms))
	for i, term := range terms {
		texts[i] = term.within(p)
	}
	return strings.Join(texts, separator)
}

// Call returns function(args...).
func Call(function string, args ...Expr) Expr {
	return Term(function + "(" + joined(args, ", ", conditional) + ")")
}

// Method returns e.name(args...).
func (e Expr) Method(name string, args ...Expr) Expr {
	return Call(e.within(primary)+"."+name, args...)
}

// Index returns e[key].
func (e Expr) Index(key Expr) Expr { return Term(e.within(primary) + "[" + key.text + "]") }

// ListOf returns a list literal.
func ListOf(items ...Expr) Expr { return Term("[" + joined(items, ", ", conditional) + "]") }

// Sum returns a + b + ...
func Sum(terms ...Expr) Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return Expr{text: joined(terms, " + ", sum), binds: sum}
}

var opposites = map[string]string{"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

// Compare returns "a op b", where op is a comparison operator or "in".
func Compare(a Expr, op string, b Expr) Expr {
	left, right := a.within(sum), b.within(sum)
	e := Expr{text: left + " " + op + " " + right, binds: relation}
	if opposite, ok := opposites[op]; ok {
		e.negated = left + " " + opposite + " " + right
	}
	return e
}

// Macro returns e.name(variable, body), for all, exists, exists_one, map and filter. The variable is named after
// hint, and captures nothing that the body uses.
func (e Expr) Macro(name, hint string, body func(variable Expr) Expr) Expr {
	taken := strings.FieldsFunc(e.text+" "+body(Term("_")).text, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
	variable := Term(hint)
	for n := int64(2); slices.Contains(taken, variable.text); n++ {
		variable = Term(hint + Int(n).text)
	}
	inner := body(variable)
	if name == "all" && inner.Is(True) {
		return True
	}
	return e.Method(name, variable, inner)
}
