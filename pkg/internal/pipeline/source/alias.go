package source

import (
	"go/ast"
	"go/types"
	"slices"

	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// keepAliases makes the parser treat an alias as a named type wherever it would lose the alias's markers or fail.
func (p *packageReader) keepAliases() {
	info := p.pkg.TypesInfo
	loader.EachType(p.pkg, func(_ *ast.File, _ *ast.GenDecl, spec *ast.TypeSpec) {
		ast.Inspect(spec.Type, func(node ast.Node) bool {
			ident, isIdent := node.(*ast.Ident)
			if !isIdent {
				return true
			}
			original := info.Types[ident]
			if alias, isAlias := original.Type.(*types.Alias); isAlias && p.wouldBeLost(alias) {
				name := types.NewTypeName(alias.Obj().Pos(), alias.Obj().Pkg(), alias.Obj().Name(), nil)
				named := original
				named.Type = types.NewNamed(name, alias.Underlying(), nil)
				info.Types[ident] = named
				for _, m := range p.types[alias.Obj()].Markers {
					if m.Use == nil {
						m.Repair = "kept this marker, which controller-gen loses on an alias"
					}
				}
				p.undo = append(p.undo, func() { info.Types[ident] = original })
			}
			return true
		})
	})
}

func (p *packageReader) wouldBeLost(alias *types.Alias) bool {
	t := p.types[alias.Obj()]
	if t == nil || t.pkg != p.pkg {
		return false
	}
	switch target := alias.Rhs().(type) {
	case *types.Basic, *types.Interface:
		return false
	case interface{ Obj() *types.TypeName }:
		_, isBasic := alias.Underlying().(*types.Basic)
		shapesSchema := func(m *schema.Marker) bool {
			return m.Use == nil && (len(m.Names) > 0 || len(p.values[t.spec][orderedKey]) > 0)
		}
		// The parser looks for a named basic type in the wrong package, and panics.
		return t.Items != nil || slices.ContainsFunc(t.Markers, shapesSchema) || isBasic && target.Obj().Pkg() != p.pkg.Types
	default:
		return true
	}
}
