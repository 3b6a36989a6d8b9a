package source

import (
	"go/ast"
	"strconv"

	"sigs.k8s.io/controller-tools/pkg/loader"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// controller-tools decides which declaration a comment belongs to, but tells neither a marker's position nor the
// markers that it does not know. So it is shown numbered anchors in their place, and the numbers lead back.
const anchorName = "crdcel:anchor"

type anchor int

// ParseMarker spares the general parser, which is slow.
func (a *anchor) ParseMarker(_, _, value string) error {
	n, err := strconv.Atoi(value)
	*a = anchor(n)
	return err
}

var targets = []toolmarkers.TargetType{toolmarkers.DescribesField, toolmarkers.DescribesType, toolmarkers.DescribesPackage}

// associate returns each node's markers in source order, and the collector's own table of values, in which only the
// packages' entries are final.
func (r *Reader) associate(
	pkg *loader.Package, found map[*ast.Comment]*schema.Span,
) (map[ast.Node][]*schema.Span, map[ast.Node]toolmarkers.MarkerValues) {
	var numbered []*schema.Span
	originals := map[*ast.CommentGroup][]*ast.Comment{}
	for _, file := range pkg.Syntax {
		for _, group := range file.Comments {
			var shown []*ast.Comment
			for _, c := range group.List {
				m := found[c]
				if m == nil || r.stock.Lookup(m.Text, toolmarkers.DescribesPackage) != nil {
					shown = append(shown, c)
				}
				if m != nil {
					shown = append(shown, &ast.Comment{Slash: c.Slash, Text: "//+" + anchorName + "=" + strconv.Itoa(len(numbered))})
					numbered = append(numbered, m)
				}
			}
			originals[group], group.List = group.List, shown
		}
	}
	values, err := r.parser.Collector.MarkersInPackage(pkg)
	for group, list := range originals {
		group.List = list
	}
	if err != nil {
		pkg.AddError(err)
		return nil, nil
	}

	byNode := map[ast.Node][]*schema.Span{}
	for node, nodeValues := range values {
		for _, value := range nodeValues[anchorName] {
			byNode[node] = append(byNode[node], numbered[value.(anchor)])
		}
		delete(nodeValues, anchorName)
	}
	return byNode, values
}
