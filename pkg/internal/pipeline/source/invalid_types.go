package source

import (
	"fmt"
	"go/ast"
	"go/types"

	"sigs.k8s.io/controller-tools/pkg/loader"
)

// reportInvalidCycles reports the types that contain themselves with no pointer between. Go refuses those, and the parser would follow
// them until the stack overflows, which nothing can recover from.
func (r *Reader) reportInvalidCycles(pkg *loader.Package) {
	invalid := types.Typ[types.Invalid]
	loader.EachType(pkg, func(_ *ast.File, _ *ast.GenDecl, spec *ast.TypeSpec) {
		// Any other type is also invalid if it names something from a package that has not been checked.
		_, isStruct := spec.Type.(*ast.StructType)
		if array, isArray := spec.Type.(*ast.ArrayType); !isStruct && (!isArray || pkg.TypesInfo.Types[array.Len].Value == nil) {
			return
		}
		if named, isNamed := pkg.TypesInfo.TypeOf(spec.Name).(*types.Named); isNamed && named.Underlying() == invalid {
			pkg.AddError(loader.ErrFromNode(fmt.Errorf("invalid recursive type %s: it contains itself", spec.Name.Name), spec))
			named.SetUnderlying(types.NewStruct(nil, nil))
			r.undo = append(r.undo, func() { named.SetUnderlying(invalid) })
		}
	})
}
