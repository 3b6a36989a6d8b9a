package rule

import (
	"strconv"
	"strings"
	"unicode"
)

// Int returns an integer literal.
func Int(n int64) Expr { return Term(strconv.FormatInt(n, 10)) }

// Quote returns a string literal.
func Quote(text string) Expr {
	// CEL's escapes are Go's; only the quotes differ.
	inner := strconv.Quote(text)
	inner = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`).Replace(inner[1 : len(inner)-1])
	return Term("'" + inner + "'")
}

// Matches is true when text matches an RE2 pattern.
func Matches(text Expr, pattern string) Expr {
	awkward := func(r rune) bool { return r == '\'' || !unicode.IsPrint(r) }
	if strings.Contains(pattern, `\`) && !strings.HasSuffix(pattern, `\`) && !strings.ContainsFunc(pattern, awkward) {
		return text.Method("matches", Term("r'"+pattern+"'"))
	}
	return text.Method("matches", Quote(pattern))
}
