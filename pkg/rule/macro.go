package rule

import (
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/google/cel-go/common/operators"
)

var placeholders atomic.Uint64

// newPlaceholder returns a provisional name for a variable. No CEL text holds one, because it is not UTF-8. All have
// one length, so that the length of a rule in the making does not depend on what was built before.
func newPlaceholder() string {
	const digits, base = 4, 0xff - 0x80
	name := []byte{0xff}
	for n := placeholders.Add(1); len(name) <= digits; n /= base {
		name = append(name, 0x80+byte(n%base))
	}
	return string(name)
}

// Macro returns e.name(variable, body), for all, exists, exists_one, map and filter. The variable is named after
// hint, and captures nothing that the body uses.
func (e Expr) Macro(name, hint string, body func(variable Expr) Expr) Expr {
	// The name depends on the body. Building that twice would double the work at each level of nesting, so it is built
	// around a placeholder.
	placeholder := newPlaceholder()
	inner := body(Term(placeholder))
	if name == operators.All && inner.Is(True) {
		return True
	}
	variable := hint
	for n := 2; hasWord(e.text, variable) || hasWord(inner.text, variable); n++ {
		variable = hint + strconv.Itoa(n)
	}
	return e.Method(name, Term(variable), inner.renamed(placeholder, variable))
}

// hasWord reports whether a name stands in a text, other than as part of a longer one.
func hasWord(text, word string) bool {
	continuesWord := func(i int) bool {
		if i < 0 || i >= len(text) {
			return false
		}
		c := text[i]
		return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	}
	for start := 0; start < len(text); start++ {
		found := strings.Index(text[start:], word)
		if found < 0 {
			break
		}
		if start += found; !continuesWord(start-1) && !continuesWord(start+len(word)) {
			return true
		}
	}
	return false
}

func (e Expr) renamed(placeholder, variable string) Expr {
	if !strings.Contains(e.text, placeholder) {
		return e
	}
	e.text, e.name = strings.ReplaceAll(e.text, placeholder, variable), strings.ReplaceAll(e.name, placeholder, variable)
	e.operands = each(e.operands, func(operand Expr) Expr { return operand.renamed(placeholder, variable) })
	return e
}
