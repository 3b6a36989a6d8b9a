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

// Comment is a marker of any tool, as it is written.
type Comment struct {
	*schema.Span
	// First is its first line, and Rest are the others, empty ones included.
	First *ast.Comment
	Rest  []*ast.Comment
	// Malformed says that its lines cannot be joined. Scan has reported that.
	Malformed bool
	// Below is the +cel:generated that it follows in its comment, or nil. Such a marker is not read.
	Below *schema.Span
}

// Scan returns the markers of a file, each with its continuation lines joined.
func Scan(fset *token.FileSet, file *ast.File) ([]Comment, report.List) {
	var found []Comment
	var problems report.List
	for _, group := range file.Comments {
		var below *schema.Span
		for i := 0; i < len(group.List); i++ {
			first := group.List[i]
			text, start := commentText(first)
			if !strings.HasPrefix(text, "+") {
				continue
			}
			span := &schema.Span{Pos: position(fset, first.Slash), Text: text, Lines: []schema.Line{{Pos: position(fset, start)}}}
			c := Comment{First: first, Span: span, Below: below}
			if continuable.MatchString(text) {
				mistakes := c.join(fset, group.List[i+1:])
				c.Malformed, problems = len(mistakes) > 0, append(problems, mistakes...)
				i += len(c.Rest)
			}
			if found = append(found, c); below == nil && startsGenerated(text) {
				below = span
			}
		}
	}
	return found, problems
}

// join takes the continuation lines from the start of the comments that follow.
func (c *Comment) join(fset *token.FileSet, following []*ast.Comment) report.List {
	var problems report.List
	var joined strings.Builder
	line, taken := c.Text, 0
	for continues.MatchString(line) {
		// gofmt puts an empty line before an indented one.
		for taken < len(following) && strings.TrimSpace(following[taken].Text) == "//" {
			taken++
		}
		var next string
		var start token.Pos
		if taken < len(following) {
			next, start = commentText(following[taken])
		}
		if next == "" || continuable.MatchString(next) {
			problems.Errorf(c.Pos, diag.CodeMarkerSyntax, `the marker ends in \, but no continuation line follows`)
			break
		}
		if listItem.MatchString(following[taken].Text) {
			problems.Errorf(position(fset, following[taken].Slash), diag.CodeMarkerSyntax,
				"gofmt rewrites this indented continuation line as a list item").
				Fix = "end the line before with the operator, or do not indent this one"
		}
		joined.WriteString(strings.TrimSpace(strings.TrimSuffix(line, `\`)) + " ")
		c.Lines = append(c.Lines, schema.Line{Offset: joined.Len(), Pos: position(fset, start)})
		line, taken = next, taken+1
	}
	c.Text, c.Rest = joined.String()+line, following[:taken:taken]
	if len(c.Text) > maxMarkerBytes {
		problems.Errorf(c.Pos, diag.CodeMarkerSyntax, "the marker is %d bytes long; the limit is 64 KiB", len(c.Text))
	}
	return problems
}
