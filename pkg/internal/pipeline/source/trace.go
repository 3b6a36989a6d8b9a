package source

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"sigs.k8s.io/controller-tools/pkg/crd"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
)

const asStringFix = "mark the field +kubebuilder:validation:Schemaless and +kubebuilder:validation:Type=string"

const anyJSONFix = "for any JSON, use apiextensionsv1.JSON; or keep the type, and mark the field " +
	"+kubebuilder:validation:Schemaless and +kubebuilder:pruning:PreserveUnknownFields"

// TraceLoadErrors moves the errors that controller-tools reports inside an imported type, or at no place at all, to the
// user's fields that cause them.
func (r *Reader) TraceLoadErrors(problems report.List) report.List {
	t := tracer{Reader: r, traced: map[diag.Position]bool{}}
	for _, d := range problems {
		if d.Code == diag.CodeLoad {
			t.errors = append(t.errors, d)
		}
	}
	if t.errors == nil {
		return problems
	}
	atFields := r.typeConflicts()
	t.foundConflict = len(atFields) > 0
	for _, decl := range r.types {
		if _, needed := r.schemaTypeOf(decl); !needed || decl.Package.Imported {
			continue
		}
		atFields = append(atFields, t.malformedTags(decl)...)
		for _, f := range decl.parts() {
			t.seen = map[*typeDecl]bool{}
			if why, fix := t.field(decl, f); why != "" {
				atFields.Errorf(f.Pos, diag.CodeLoad, "%s has no schema: %s", f.Name, why).Fix = fix
			}
		}
	}
	return append(slices.DeleteFunc(slices.Clone(problems), func(d diag.Diagnostic) bool {
		return d.Code == diag.CodeLoad && (t.traced[d.Position] || t.foundConflict && upstream.IsTypeConflict(d.Message))
	}), atFields...)
}

// parts returns a struct's fields. For any other type it returns what that is defined as, as if it were a field.
func (t *typeDecl) parts() []fieldDecl {
	if _, isStruct := t.spec.Type.(*ast.StructType); isStruct {
		return t.fields
	}
	return []fieldDecl{{Decl: t.Decl, syntax: &ast.Field{Type: t.spec.Type}}}
}

// schemaTypeOf returns the type in the schema that the parser made for a declaration, and whether it made one.
func (r *Reader) schemaTypeOf(t *typeDecl) (string, bool) {
	props, made := r.parser.Schemata[crd.TypeIdent{Package: t.pkg, Name: t.Name}]
	return props.Type, made
}

type tracer struct {
	*Reader
	errors report.List
	// traced holds the places of the errors that a field now stands for.
	traced        map[diag.Position]bool
	foundConflict bool
	seen          map[*typeDecl]bool
}

// malformedTags returns an error for each field of a struct that has a json tag in which Go finds none.
func (t *tracer) malformedTags(decl *typeDecl) (problems report.List) {
	structType, isStruct := decl.spec.Type.(*ast.StructType)
	if !isStruct {
		return nil
	}
	for _, field := range structType.Fields.List {
		at := position(decl.pkg.Fset, field.Pos())
		failed := slices.ContainsFunc(t.errors, func(d diag.Diagnostic) bool { return d.Position == at && upstream.IsUntaggedField(d.Message) })
		if meant, fix := mendJSONTag(decl.pkg, field); failed && meant != "" {
			d := problems.Errorf(at, diag.CodeLoad, "the field's tag is malformed, so Go finds no JSON name in it")
			d.Fix, d.SuggestedFix, t.traced[at] = "write "+meant, fix, true
		}
	}
	return problems
}

// field says why a field has no schema, and how to mend that. Both are "" if it has one.
func (t *tracer) field(owner *typeDecl, f fieldDecl) (why, fix string) {
	goType := owner.pkg.TypesInfo.TypeOf(f.syntax.Type)
	if f.schemaless || goType == nil {
		return "", ""
	}
	named, direct := innermostNamed(goType)
	if named == nil {
		return "", ""
	}
	name := types.TypeString(named, (*types.Package).Name)
	if named.Obj().Pkg() == nil {
		return name + " is an interface", "use a string"
	}
	decl := t.types[named.Obj()]
	if decl == nil {
		return "", ""
	}
	// The parser gives a field the type of the Go value, unless a marker names another, and then merges in the named type's.
	stated := ""
	switch named.Underlying().(type) {
	case *types.Slice:
		stated = "array"
	case *types.Map:
		stated = "object"
	}
	marked := false
	for _, k := range f.Keywords {
		if k.Name == "type" && k.Applied != nil && direct {
			stated, marked = k.Applied.Type, true
		}
	}
	if own, _ := t.schemaTypeOf(decl); own != "" && stated != "" && own != stated {
		t.foundConflict = true
		if marked {
			return fmt.Sprintf("its marker gives it the type %s, and %s has the type %s", stated, name, own),
				"add +kubebuilder:validation:Schemaless, so that only the field's markers count"
		}
		return fmt.Sprintf("controller-tools gives %s both the types %s and %s", name, stated, own), fixForType(named, direct)
	}
	if why = t.imported(decl); why != "" {
		return fmt.Sprintf("in %s: %s", name, why), fixForType(named, direct)
	}
	return "", ""
}

// imported returns the first error at or below a type that the user cannot edit, or "".
func (t *tracer) imported(decl *typeDecl) (why string) {
	if _, needed := t.schemaTypeOf(decl); !needed || !decl.Package.Imported || t.seen[decl] {
		return ""
	}
	t.seen[decl] = true
	end := position(decl.pkg.Fset, decl.spec.End())
	for _, d := range t.errors {
		if d.File == decl.Pos.File && decl.Pos.Line <= d.Line && d.Line <= end.Line {
			t.traced[d.Position], why = true, cmp.Or(why, d.Message)
		}
	}
	for _, f := range decl.parts() {
		inner, _ := t.field(decl, f)
		why = cmp.Or(why, inner)
	}
	return why
}

// innermostNamed returns the named type that pointers, slices and maps lead to, or nil, and whether only pointers did.
func innermostNamed(t types.Type) (named *types.Named, direct bool) {
	for direct = true; ; {
		switch inner := types.Unalias(t).(type) {
		case *types.Named:
			return inner, direct
		case *types.Pointer:
			t = inner.Elem()
		case interface{ Elem() types.Type }:
			t, direct = inner.Elem(), false
		default:
			return nil, false
		}
	}
}

var standIns = map[string]string{
	"time.Time":   "use metav1.Time",
	"net/url.URL": "use a string, with +cel:format=url and a MaxLength",
	"net.IP":      "use a string, with +cel:format=ip and a MaxLength",
	"net.IPNet":   "use a string, with +cel:format=cidr and a MaxLength",
}

func fixForType(named *types.Named, direct bool) string {
	slice, isSlice := named.Underlying().(*types.Slice)
	isBytes := isSlice && types.Identical(slice.Elem(), types.Typ[types.Byte])
	_, isInterface := named.Underlying().(*types.Interface)
	switch {
	case standIns[named.String()] != "":
		return standIns[named.String()]
	case hasMethod(named, "MarshalJSON"), isInterface:
		return anyJSONFix
	case direct && (isBytes || hasMethod(named, "MarshalText")):
		return asStringFix
	}
	return "declare a type of your own with JSON tags; " +
		"or mark the field +kubebuilder:validation:Schemaless and +kubebuilder:pruning:PreserveUnknownFields"
}
