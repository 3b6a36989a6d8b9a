package celexpr

import (
	"strconv"
	"strings"

	"github.com/antlr4-go/antlr/v4"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/parser/gen"

	"github.com/crdcel/crdcel/pkg/rule"
)

// Source is Text for a marker. Its strings have single quotes, which need no escape there. The empty one keeps its
// double quotes, because gofmt makes a curly quote of two single ones.
func Source(e ast.Expr) string {
	var text strings.Builder
	for _, token := range tokensOf(Text(e)) {
		piece := token.GetText()
		if value, err := strconv.Unquote(piece); err == nil && value != "" && token.GetTokenType() == gen.CELLexerSTRING {
			piece = rule.Quote(value).String()
		}
		text.WriteString(piece)
	}
	return text.String()
}

func tokensOf(text string) []antlr.Token {
	return gen.NewCELLexer(antlr.NewInputStream(text)).GetAllTokens()
}

// Range returns the characters of a rule that spell one of its expressions, without parentheses around it.
func (t *Tree) Range(e ast.Expr) (start, end int, found bool) {
	// cel-go knows only where each operator is, so the range grows from those until it reads as the expression.
	const mostTokensBeyond = 12
	first, last := len(t.text), 0
	Anywhere(e, func(inner ast.Expr) bool {
		first, last = min(first, t.Offset(inner)), max(last, t.Offset(inner))
		return false
	})
	var starts, ends []int
	for _, token := range tokensOf(t.text) {
		if token.GetStart() <= first {
			starts = append([]int{token.GetStart()}, starts[:min(len(starts), mostTokensBeyond)]...)
		}
		if token.GetStop() >= last && len(ends) < mostTokensBeyond {
			ends = append(ends, token.GetStop()+1)
		}
	}
	characters := []rune(t.text)
	for _, start := range starts {
		for _, end := range ends {
			if part, err := Parse(string(characters[start:end])); err == nil && Same(part.Root(), e) {
				return start, end, true
			}
		}
	}
	return 0, 0, false
}
