package source

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdmarkers "sigs.k8s.io/controller-tools/pkg/crd/markers"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// constantsOf returns the constants of a declared type, or nil if that is no string or integer type.
func (r *Reader) constantsOf(t *typeDecl) *schema.Constants {
	named, isNamed := types.Unalias(t.pkg.TypesInfo.TypeOf(t.spec.Name)).(*types.Named)
	if !isNamed || !isBasic(named, types.IsString|types.IsInteger) {
		return nil
	}
	if aliased := r.types[named.Obj()]; aliased != nil {
		t = aliased
	}
	found := &schema.Constants{Type: t.Name}
	for name, value := range constantsIn(t.pkg) {
		if name.Name == "_" || !isOfType(t.pkg, name, value, named) {
			continue
		}
		known := r.valueOf(t.pkg, name, value)
		literal := rule.Literal{Text: known.ExactString()}
		switch known.Kind() {
		case constant.Unknown:
			err := fmt.Errorf("cannot tell the value of the constant %s, which is computed from another package's; list the values", name.Name)
			return &schema.Constants{Err: err}
		case constant.String:
			literal = rule.Literal{Text: constant.StringVal(known), Quoted: true}
		default:
		}
		if !slices.Contains(found.Values, literal) {
			found.Values = append(found.Values, literal)
		}
	}
	if len(found.Values) == 0 {
		found.Err = fmt.Errorf("package %s declares no constant of the type %s", t.pkg.Name, t.Name)
	}
	return found
}

// constantsIn visits a package's constants, each with the expression of its value. That is nil where it is implied.
func constantsIn(pkg *loader.Package) iter.Seq2[*ast.Ident, ast.Expr] {
	return func(yield func(*ast.Ident, ast.Expr) bool) {
		for _, file := range pkg.Syntax {
			for _, decl := range file.Decls {
				group, isGroup := decl.(*ast.GenDecl)
				if !isGroup || group.Tok != token.CONST {
					continue
				}
				for _, spec := range group.Specs {
					line := spec.(*ast.ValueSpec)
					for i, name := range line.Names {
						var value ast.Expr
						if i < len(line.Values) {
							value = line.Values[i]
						}
						if !yield(name, value) {
							return
						}
					}
				}
			}
		}
	}
}

func isOfType(pkg *loader.Package, name *ast.Ident, value ast.Expr, t *types.Named) bool {
	if conversion, isCall := value.(*ast.CallExpr); isCall && types.Identical(pkg.TypesInfo.TypeOf(conversion.Fun), t) {
		return true // The checker gives it no type if it does not know what is converted.
	}
	declared := pkg.TypesInfo.Defs[name]
	return declared != nil && types.Identical(declared.Type(), t)
}

// valueOf returns a constant's value. controller-tools checks only the imports that types need, so one that is
// taken from another package is looked up there.
func (r *Reader) valueOf(pkg *loader.Package, name *ast.Ident, value ast.Expr) constant.Value {
	if declared, isConst := pkg.TypesInfo.Defs[name].(*types.Const); isConst && declared.Val().Kind() != constant.Unknown {
		return declared.Val()
	}
	if conversion, isCall := value.(*ast.CallExpr); isCall && len(conversion.Args) == 1 {
		value = conversion.Args[0]
	}
	if selector, isSelector := value.(*ast.SelectorExpr); isSelector {
		if imported := importNamed(pkg, selector.X); imported != nil {
			r.parser.Checker.Check(imported)
			for other, otherValue := range constantsIn(imported) {
				if other.Name == selector.Sel.Name {
					return r.valueOf(imported, other, otherValue)
				}
			}
		}
	}
	return constant.MakeUnknown()
}

// importNamed returns the package that a qualifier stands for in its file, or nil.
func importNamed(pkg *loader.Package, qualifier ast.Expr) *loader.Package {
	for _, file := range pkg.Syntax {
		if qualifier.Pos() < file.FileStart || qualifier.Pos() > file.FileEnd {
			continue
		}
		for _, spec := range file.Imports {
			path, _ := strconv.Unquote(spec.Path.Value)
			imported := pkg.Imports()[path]
			if imported != nil && cmp.Or(spec.Name, ast.NewIdent(imported.Name)).Name == types.ExprString(qualifier) {
				return imported
			}
		}
	}
	return nil
}

// applyIntegerEnum does for an integer type what +k8s:enum does for a string type. It reports whether the type is one.
func (s *stockMarker) applyIntegerEnum(ctx *crdmarkers.SchemaContext, props *rule.Schema) bool {
	if _, isEnum := s.inner.(crdmarkers.K8sEnum); !isEnum || ctx == nil || ctx.TypeInfo == nil {
		return false
	}
	name, _ := ctx.Package.TypesInfo.Defs[ctx.TypeInfo.RawSpec.Name].(*types.TypeName)
	t := s.reader.types[name]
	if t == nil || !isBasic(name.Type(), types.IsInteger) {
		return false
	}
	constants := s.reader.constantsOf(t)
	switch {
	case constants == nil, props.Type == "string":
		return false
	case constants.Err != nil:
		s.reader.Problems.Errorf(s.keyword.Pos, diag.CodeInvalidMarker, "%v", constants.Err)
	}
	for _, literal := range constants.Values {
		props.Enum = append(props.Enum, apiextensionsv1.JSON{Raw: []byte(literal.Text)})
	}
	noteRepair(s.decl, schema.Repair{
		Pos: s.keyword.Pos, What: "listed the constants of an integer type, where controller-gen fails",
		Marker: s.keyword.Span, Respelt: schema.ValidationPrefix + "Enum=" + strings.Join(schema.EnumTexts(props.Enum), ";"),
	})
	return true
}
