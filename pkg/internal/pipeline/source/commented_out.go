package source

import (
	"go/ast"
	"regexp"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// declarationLine matches a struct field with a JSON tag, or the start of a type.
var declarationLine = regexp.MustCompile("^([\\w.*\\[\\]{}]+\\s+){1,2}`[^`]*json:\"|^type \\w+ (struct ?\\{.*|(= )?[\\w.*\\[\\]]+)$")

// commentedOut returns the markers that stand above a field or type which was commented out with them.
func commentedOut(files []*ast.File, found map[*ast.Comment]*schema.Span) map[*schema.Span]bool {
	markers := map[*schema.Span]bool{}
	for _, file := range files {
		for _, group := range file.Comments {
			first := slices.IndexFunc(group.List, func(c *ast.Comment) bool { return found[c] != nil })
			if first < 0 {
				continue
			}
			above := false
			for _, c := range slices.Backward(group.List[first:]) {
				if m := found[c]; m == nil {
					text, _ := commentText(c)
					above = above || declarationLine.MatchString(text)
				} else if above {
					markers[m] = true
				}
			}
		}
	}
	return markers
}
