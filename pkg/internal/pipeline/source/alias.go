package source

import (
	"go/ast"
	"go/types"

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
				noteKept(p.types[alias.Obj()].Decl)
				p.undo = append(p.undo, func() { info.Types[ident] = original })
			}
			return true
		})
	})
}

func noteKept(alias *schema.Decl) {
	const what = "kept this marker, which controller-gen loses on an alias"
	for _, k := range alias.Keywords {
		noteRepair(alias, schema.Repair{Pos: k.Pos, Kind: schema.OnAlias, What: what})
	}
	for _, v := range alias.Validations {
		noteRepair(alias, schema.Repair{Pos: v.Pos, Kind: schema.OnAlias, What: what})
	}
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
		shapesSchema := t.Items != nil || len(t.Validations) > 0 || len(p.values[t.spec][orderedKey]) > 0
		// The parser looks for a named basic type in the wrong package, and panics.
		return shapesSchema || isBasic && target.Obj().Pkg() != p.pkg.Types
	default:
		return true
	}
}
