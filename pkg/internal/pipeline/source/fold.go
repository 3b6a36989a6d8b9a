package source

import (
	"go/ast"
	"slices"
)

// Fold rewrites the comments of the file that markers were scanned from, as controller-tools needs them: each marker is
// whole on its first line, and a malformed one is blank.
func Fold(file *ast.File, scanned []Comment) {
	folded := map[*ast.Comment]bool{}
	for _, c := range scanned {
		if c.Malformed {
			c.First.Text = "// +"
		} else if len(c.Rest) > 0 {
			c.First.Text = "// " + c.Text
		}
		for _, line := range c.Rest {
			folded[line] = true
		}
	}
	for _, group := range file.Comments {
		if len(folded) > 0 {
			group.List = slices.DeleteFunc(slices.Clone(group.List), func(c *ast.Comment) bool { return folded[c] })
		}
	}
}
