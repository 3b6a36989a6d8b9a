package source

import (
	"go/ast"
	"go/types"
	"slices"

	"sigs.k8s.io/controller-tools/pkg/loader"
)

// isBasic reports whether a type is defined as a basic one, with any of some properties.
func isBasic(t types.Type, properties types.BasicInfo) bool {
	basic, isBasic := t.Underlying().(*types.Basic)
	return isBasic && basic.Info()&properties != 0
}

func method(t types.Type, name string) *types.Func {
	found, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	method, _ := found.(*types.Func)
	return method
}

func hasMethod(t types.Type, name string) bool { return method(t, name) != nil }

var knownDecoders = []string{
	metav1Path + ".Duration", metav1Path + ".Time", metav1Path + ".MicroTime", "k8s.io/apimachinery/pkg/util/intstr.IntOrString",
}

// decodedAs returns the rule.Node.GoType of a type.
func decodedAs(t types.Type) string {
	if decoder := method(t, "UnmarshalJSON"); decoder != nil {
		receiver := decoder.Signature().Recv().Type()
		if pointer, isPointer := receiver.(*types.Pointer); isPointer {
			receiver = pointer.Elem()
		}
		if named, isNamed := receiver.(*types.Named); isNamed && slices.Contains(knownDecoders, loader.NonVendorPath(named.String())) {
			return named.Obj().Name()
		}
		return ""
	}
	if basic, isBasic := t.Underlying().(*types.Basic); isBasic && !hasMethod(t, "UnmarshalText") {
		return types.Typ[basic.Kind()].Name()
	}
	return ""
}

// marshalsItself returns the schema.Decl.MarshalsItself of a type. A method is taken to hand the value back to encoding/json if it
// declares a type, as in "type plain Spec", or converts to one with the same definition.
func marshalsItself(t *typeDecl) bool {
	own := t.pkg.TypesInfo.TypeOf(t.spec.Name)
	encoder := method(own, "MarshalJSON")
	if encoder == nil {
		return false
	}
	keepsShape := func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.TypeSpec:
			return true
		case *ast.Ident:
			other, isType := t.pkg.Types.Scope().Lookup(node.Name).(*types.TypeName)
			return isType && other.Type() != own && types.Identical(other.Type().Underlying(), own.Underlying())
		case *ast.CallExpr:
			return !isBasic(own, types.IsNumeric) && types.ExprString(node.Fun) == types.ExprString(t.spec.Type)
		}
		return false
	}
	for _, file := range t.pkg.Syntax {
		for _, decl := range file.Decls {
			if function, isFunction := decl.(*ast.FuncDecl); isFunction && function.Name.Pos() == encoder.Pos() && function.Body != nil {
				return !slices.ContainsFunc(slices.Collect(ast.Preorder(function.Body)), keepsShape)
			}
		}
	}
	return true
}

// isKind reports whether a type has what controller-tools knows a kind by.
func isKind(t types.Type) bool {
	embeds := func(name string) bool {
		field, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
		variable, isField := field.(*types.Var)
		return isField && variable.Embedded()
	}
	return embeds("TypeMeta") && embeds("ObjectMeta")
}
