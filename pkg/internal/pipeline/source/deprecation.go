package source

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"
)

// deprecated matches the paragraph by which Go marks what is deprecated. A marker ends it too.
var deprecated = regexp.MustCompile(`(?m)^Deprecated:((?:.*\n[ \t]*[^+\s])*.*)`)

// deprecationIn returns what a comment says after "Deprecated:", on one line.
func deprecationIn(comment *ast.CommentGroup) string {
	isStart := func(line *ast.Comment) bool { return strings.Contains(line.Text, "Deprecated:") }
	if comment == nil || !slices.ContainsFunc(comment.List, isStart) {
		return ""
	}
	found := deprecated.FindStringSubmatch(comment.Text())
	if found == nil {
		return ""
	}
	return strings.Join(strings.Fields(found[1]), " ")
}
