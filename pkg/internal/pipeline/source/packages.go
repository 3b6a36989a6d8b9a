package source

import (
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-tools/pkg/crd"

	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Packages returns the packages that have been read. Call it once, after all kinds are described. Types with constraints
// get a version of their own in a package with +cel:stockMarkers, and with withUnused also where no kind uses them.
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
			// A kind shows what the rules of the types inside it cost there.
			isWanted := t.mayNeedStockMarkers() || slices.Contains(r.kinds, t)
			if isWanted && (pkg.KeepsStockMarkers() || withUnused && !listed.IsUsed) {
				listed.Alone = r.describeAlone(t)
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

// mayNeedStockMarkers reports whether some constraint is about the type or its fields. The stock markers count that
// controller-gen may drop, or fail on.
func (t *typeDecl) mayNeedStockMarkers() bool {
	constrains := func(decl *schema.Decl) bool {
		return decl.Items != nil || slices.ContainsFunc(decl.Markers, func(m *schema.Marker) bool { return m.Use.Marker.Build != nil }) ||
			slices.ContainsFunc(decl.Keywords, func(k *schema.Keyword) bool { return k.Name == "enum" || typedKeywords[k.Name].kinds != nil })
	}
	return constrains(t.Decl) || slices.ContainsFunc(t.allFields, constrains) || len(t.fields) > 0 && constrains(t.Package)
}

// describeAlone returns the schema.Type.Alone of a type.
func (r *Reader) describeAlone(t *typeDecl) *schema.Version {
	ident := crd.TypeIdent{Package: t.pkg, Name: t.Name}
	r.parser.NeedFlattenedSchemaFor(ident)
	item := r.parser.FlattenedSchemata[ident]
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
	return v
}
