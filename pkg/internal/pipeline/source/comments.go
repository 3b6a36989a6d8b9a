package source

import (
	"go/ast"
	"go/token"
	"regexp"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

const maxMarkerBytes = 64 << 10

var (
	// Other tools' markers may end in a backslash for reasons of their own.
	continuable = regexp.MustCompile(`^\+(cel|kubebuilder|k8s):`)
	continues   = regexp.MustCompile(`\s\\$`)
	listItem    = regexp.MustCompile(`^//(\t|\s\s)\s*([-+*•]|\d+[.)])\s`)
)

func position(fset *token.FileSet, pos token.Pos) diag.Position {
	p := fset.PositionFor(pos, false)
	return diag.Position{File: p.Filename, Line: p.Line, Column: p.Column}
}

// commentText returns the trimmed text of a // comment and where that starts. A /* comment has none.
func commentText(c *ast.Comment) (string, token.Pos) {
	body, isLine := strings.CutPrefix(c.Text, "//")
	if !isLine {
		return "", c.Slash
	}
	text := strings.TrimSpace(body)
	return text, c.Slash + token.Pos(len("//")+strings.Index(body, text))
}

// JoinLines folds each marker's continuation lines into its first comment, where every generator expects a marker to
// be whole, and returns the markers. One that cannot be read is reported, blanked and left out.
func JoinLines(fset *token.FileSet, file *ast.File, problems *report.List) map[*ast.Comment]*schema.Marker {
	found := map[*ast.Comment]*schema.Marker{}
	for _, group := range file.Comments {
		kept := group.List[:0]
		for rest := group.List; len(rest) > 0; {
			first := rest[0]
			kept, rest = append(kept, first), rest[1:]
			text, start := commentText(first)
			if !strings.HasPrefix(text, "+") {
				continue
			}
			m := &schema.Marker{Pos: position(fset, first.Slash), Text: text, Pieces: []schema.Piece{{Pos: position(fset, start)}}}
			if continuable.MatchString(text) {
				before := len(*problems)
				rest = continueMarker(fset, m, rest, problems)
				if len(*problems) > before {
					first.Text = "// +"
					continue
				}
				first.Text = "// " + m.Text
			}
			found[first] = m
		}
		group.List = kept
	}
	return found
}

// continueMarker appends continuation lines to m, and returns the comments that are left.
func continueMarker(fset *token.FileSet, m *schema.Marker, rest []*ast.Comment, problems *report.List) []*ast.Comment {
	var joined strings.Builder
	line := m.Text
	for continues.MatchString(line) {
		// gofmt puts an empty line before an indented one.
		for len(rest) > 0 && strings.TrimSpace(rest[0].Text) == "//" {
			rest = rest[1:]
		}
		var next string
		var start token.Pos
		if len(rest) > 0 {
			next, start = commentText(rest[0])
		}
		if next == "" || continuable.MatchString(next) {
			problems.Errorf(m.Pos, diag.CodeMarkerSyntax, `the marker ends in \, but no continuation line follows`)
			return rest
		}
		if listItem.MatchString(rest[0].Text) {
			problems.Errorf(position(fset, rest[0].Slash), diag.CodeMarkerSyntax,
				"gofmt rewrites this indented continuation line as a list item").
				Fix = "end the line before with the operator, or do not indent this one"
		}
		joined.WriteString(strings.TrimSpace(strings.TrimSuffix(line, `\`)) + " ")
		m.Pieces = append(m.Pieces, schema.Piece{Offset: joined.Len(), Pos: position(fset, start)})
		line, rest = next, rest[1:]
	}
	m.Text = joined.String() + line
	if len(m.Text) > maxMarkerBytes {
		problems.Errorf(m.Pos, diag.CodeMarkerSyntax, "the marker is %d bytes long; the limit is 64 KiB", len(m.Text))
	}
	return rest
}
