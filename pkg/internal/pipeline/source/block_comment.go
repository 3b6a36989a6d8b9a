package source

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
)

// blockMargin matches what stands before the text of a line in a block comment.
var blockMargin = regexp.MustCompile(`^\s*(\*+(\s+|$))?`)

// checkBlockComment warns about the markers in a /* comment, where no generator of CRDs looks.
func (p *packageReader) checkBlockComment(file *ast.File, c *ast.Comment) {
	start := position(p.pkg.Fset, c.Slash)
	lines := strings.Split(c.Text[len("/*"):len(c.Text)-len("*/")], "\n")
	for i, line := range lines {
		margin := blockMargin.FindString(line)
		// Kubernetes' own generators do read their tags there.
		if text := strings.TrimSpace(line[len(margin):]); !strings.HasPrefix(text, "+") || strings.HasPrefix(text, "+k8s:") || !isMarker(text) {
			continue
		}
		at := start
		if i > 0 {
			at.Line, at.Column = start.Line+i, len(margin)+1
		}
		d := p.Problems.Warnf(at, diag.CodeMisplacedMarker, "a marker in a block comment has no effect")
		if d.Fix = "write it after //, and " + moveAbove; isDoc(file, c) && !p.followsCode(file, c) {
			d.Fix = "start each line of the comment with //"
			d.SuggestedFix = &diag.SuggestedFix{Edits: []diag.TextEdit{asLineComments(start, lines)}, Tightens: true}
		}
	}
}

// isDoc reports whether a comment is part of a declaration's doc comment, so that no code shares its last line.
func isDoc(file *ast.File, c *ast.Comment) (found bool) {
	for node := range ast.Preorder(file) {
		var doc *ast.CommentGroup
		switch node := node.(type) {
		case *ast.Field:
			doc = node.Doc
		case *ast.GenDecl:
			doc = node.Doc
		case *ast.TypeSpec:
			doc = node.Doc
		case *ast.File:
			doc = node.Doc
		}
		found = found || doc != nil && slices.Contains(doc.List, c)
	}
	return found
}

// asLineComments returns the edit that turns the block comment with some lines into // comments.
func asLineComments(start diag.Position, lines []string) diag.TextEdit {
	// The comment's own End is too early in a file with CRLF.
	end := diag.Position{File: start.File, Line: start.Line + len(lines) - 1, Column: len(lines[len(lines)-1]) + len("*/") + 1}
	if len(lines) == 1 {
		end.Column += start.Column - 1 + len("/*")
	}
	lines = slices.Clone(lines)
	for i, line := range lines {
		lines[i] = strings.TrimSpace(blockMargin.ReplaceAllString(line, ""))
	}
	lines = strings.Split(strings.TrimSpace(strings.Join(lines, "\n")), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace("// " + line)
	}
	return diag.TextEdit{Start: start, End: end, NewText: strings.Join(lines, "\n"+strings.Repeat("\t", start.Column-1))}
}
