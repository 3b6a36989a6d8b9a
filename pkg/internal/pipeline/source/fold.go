package source

import (
	"go/ast"
	"slices"
)

// Fold rewrites the comments of the file that markers were scanned from, as controller-tools needs them: each marker is
// whole on its first line, and one that is malformed or generated is blank. It returns what restores them.
func Fold(file *ast.File, scanned []Comment) (unfold func()) {
	firstLines, folded := map[*ast.Comment]string{}, map[*ast.Comment]bool{}
	for _, c := range scanned {
		if c.Malformed || c.Below != nil {
			firstLines[c.First], c.First.Text = c.First.Text, "// +"
		} else if len(c.Rest) > 0 {
			firstLines[c.First], c.First.Text = c.First.Text, "// "+c.Text
		}
		for _, line := range c.Rest {
			folded[line] = true
		}
	}
	lists := map[*ast.CommentGroup][]*ast.Comment{}
	for _, group := range file.Comments {
		if len(folded) > 0 {
			lists[group] = group.List
			group.List = slices.DeleteFunc(slices.Clone(group.List), func(c *ast.Comment) bool { return folded[c] })
		}
	}
	return func() {
		for c, text := range firstLines {
			c.Text = text
		}
		for group, list := range lists {
			group.List = list
		}
	}
}
