package source

import (
	"errors"
	"fmt"
	"go/ast"
	"maps"
	"slices"

	"golang.org/x/tools/go/packages"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-tools/pkg/crd"

	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Packages returns the packages that have been read. Call it once, after all kinds are described. In a package with
// +cel:stockMarkers, each type gets a version of its own. With withUnused, so does one with constraints that no kind uses.
func (r *Reader) Packages(withUnused bool) []*schema.Package {
	byPackage, isUsed := map[*schema.Decl][]*typeDecl{}, maps.Clone(r.used)
	for _, t := range r.types {
		if isUsed[t] || !t.Package.Imported {
			byPackage[t.Package] = append(byPackage[t.Package], t)
		}
	}
	for _, pkg := range r.packages {
		types := byPackage[pkg.Decl]
		slices.SortFunc(types, func(a, b *typeDecl) int { return report.ComparePositions(a.Pos, b.Pos) })
		for _, t := range types {
			listed := schema.Type{Decl: t.Decl, Fields: t.allFields, IsUsed: isUsed[t]}
			if pkg.KeepsStockMarkers() && t.mayBeImported() || withUnused && !listed.IsUsed && t.hasConstraints() {
				listed.Alone, listed.Err = r.describeAlone(t)
			}
			pkg.Types = append(pkg.Types, listed)
		}
	}
	return r.packages
}

// KeepsStockMarkers reports whether a package that the user named has +cel:stockMarkers. It has work to do even with no kind.
func (r *Reader) KeepsStockMarkers() bool {
	return slices.ContainsFunc(r.packages, (*schema.Package).KeepsStockMarkers)
}

// hasConstraints reports whether some +cel: marker constrains the type or its fields.
func (t *typeDecl) hasConstraints() bool {
	constrains := func(decl *schema.Decl) bool {
		return slices.ContainsFunc(decl.Markers, func(m *schema.Marker) bool { return m.Use.Marker.Build != nil })
	}
	return constrains(t.Decl) || slices.ContainsFunc(t.allFields, constrains) || len(t.fields) > 0 && constrains(t.Package)
}

// mayBeImported reports whether a type can be part of a CRD. A struct with no JSON field is not, nor is the list of a kind.
func (t *typeDecl) mayBeImported() bool {
	has := func(name string) bool {
		return slices.ContainsFunc(t.fields, func(f fieldDecl) bool { return f.jsonName == name })
	}
	_, isStruct := t.spec.Type.(*ast.StructType)
	return t.hasConstraints() || !isStruct || len(t.fields) > 0 && (!has("metadata") || !has("items"))
}

// schemaOf returns the schema of a type. No kind need use it, so the parser's errors are taken off the packages again.
func (r *Reader) schemaOf(t *typeDecl) (flattened rule.Schema, err error) {
	before := map[*packages.Package][]packages.Error{}
	for pkg := range packages.Postorder([]*packages.Package{t.pkg.Package}) {
		before[pkg] = pkg.Errors
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it panics: %v", cause)
		}
		for pkg, known := range before {
			added := slices.DeleteFunc(slices.Clone(pkg.Errors[len(known):]), func(e packages.Error) bool { return e.Kind == packages.TypeError })
			if pkg.Errors = known; len(added) > 0 && (err == nil || pkg == t.pkg.Package) {
				err = errors.New(added[0].Msg)
			}
		}
	}()
	ident := crd.TypeIdent{Package: t.pkg, Name: t.Name}
	r.parser.NeedFlattenedSchemaFor(ident)
	return r.parser.FlattenedSchemata[ident], nil
}

// describeAlone returns the schema.Type.Alone of a type.
func (r *Reader) describeAlone(t *typeDecl) (*schema.Version, error) {
	item, err := r.schemaOf(t)
	if err != nil {
		return nil, err
	}
	list := rule.Schema{Type: "array", MaxItems: new(int64(1)), Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &item}}
	v := schema.NewVersion(&apiextensionsv1.CustomResourceDefinitionVersion{
		Schema: &apiextensionsv1.CustomResourceValidation{
			OpenAPIV3Schema: &rule.Schema{Type: "object", Properties: map[string]rule.Schema{t.Name: list}},
		},
	})
	v.Package = t.Package
	r.describe(v, v.Root.Fields[0].Elem, t)
	for n := range v.Nodes() {
		n.MissingFromDefault = !n.Required // Some use may have a default such as {}, which the server checks as it is.
	}
	return v, nil
}
