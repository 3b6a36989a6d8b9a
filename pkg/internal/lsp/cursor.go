package lsp

import (
	"go/ast"
	"go/parser"
	"go/token"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/source"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// cursor is a position in a marker of a Go file.
type cursor struct {
	diag.Position
	marker *schema.Span
	// typed is the marker up to the position, with its continuation lines joined.
	typed string
	// decl names the declaration below the marker as schema.Decl does, or is "".
	decl string
}

// cursorAt returns false if a position is in no marker. The file need not compile.
func cursorAt(t text, at diag.Position) (cursor, bool) {
	if !strings.Contains(t.before(at), "//") {
		return cursor{}, false
	}
	fset := token.NewFileSet()
	file, _ := parser.ParseFile(fset, at.File, t.content, parser.ParseComments|parser.AllErrors|parser.SkipObjectResolution)
	scanned, _ := source.Scan(fset, file)
	for _, m := range scanned {
		for _, line := range m.Lines {
			if line.Pos.Line == at.Line && line.Pos.Column <= at.Column {
				typed := m.Text[:line.Offset] + t.before(at)[line.Pos.Column-1:]
				return cursor{Position: at, marker: m.Span, typed: typed, decl: declarationAfter(file, m.First.Slash)}, true
			}
		}
	}
	return cursor{}, false
}

func declarationAfter(file *ast.File, at token.Pos) string {
	for node := range ast.Preorder(file) {
		spec, isType := node.(*ast.TypeSpec)
		switch {
		case !isType || spec.End() < at:
		case spec.Pos() > at:
			return spec.Name.Name
		default:
			if fields, isStruct := spec.Type.(*ast.StructType); isStruct {
				if i := slices.IndexFunc(fields.Fields.List, func(field *ast.Field) bool { return field.Pos() > at }); i >= 0 {
					return source.FieldName(spec.Name.Name, fields.Fields.List[i])
				}
			}
			return ""
		}
	}
	return ""
}

// place is a use of a declaration in a CRD.
type place struct {
	*schema.Version
	decl *schema.Decl
	node *rule.Node
}

// placesIn visits the uses of declarations in a CRD.
func placesIn(result pipeline.Result) iter.Seq[place] {
	return func(yield func(place) bool) {
		for _, v := range result.Versions {
			for n := range v.Nodes() {
				for _, decl := range v.Origin(n).Decls {
					if !yield(place{v.Version, decl, n}) {
						return
					}
				}
			}
		}
	}
}

// placeOf finds the declaration by its name, since the findings may be from before the last edits.
func (f *findings) placeOf(c cursor) (place, bool) {
	for _, result := range slices.Concat(f.results(), lists.Map(f.kinds.fromGo, func(k kind) pipeline.Result { return k.result() })) {
		for p := range placesIn(result) {
			if p.decl.Name == c.decl && filepath.Dir(p.decl.Pos.File) == filepath.Dir(c.File) {
				return p, true
			}
		}
	}
	return place{}, false
}
