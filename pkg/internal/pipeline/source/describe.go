package source

import (
	"go/ast"
	"go/types"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

const metav1Path = "k8s.io/apimachinery/pkg/apis/meta/v1"

// Describe ties a CRD that the parser built to the Go declarations that it comes from.
func (r *Reader) Describe(definition *apiextensionsv1.CustomResourceDefinition) *schema.CRD {
	crd := schema.NewCRD(definition)
	for _, v := range crd.Versions {
		kind := r.kind(definition.Spec.Group, v.Name, definition.Spec.Names.Kind)
		if kind == nil {
			continue
		}
		goType := kind.pkg.TypesInfo.TypeOf(kind.spec.Name)
		v.Package, v.Converts = kind.Package, hasMethod(goType, "Hub") || hasMethod(goType, "ConvertTo")
		if v.Storage || crd.Pos.File == "" {
			crd.Pos = kind.Pos
		}
		r.describe(v, v.Root, kind)
	}
	return crd
}

// describe ties a node that has a type, and all below it, to their declarations.
func (r *Reader) describe(v *schema.Version, top *rule.Node, t *typeDecl) {
	origin := &schema.Origin{}
	v.SetOrigin(top, origin)
	d := describer{Reader: r, version: v, declared: map[*rule.Node]declaredField{}, tooDeep: map[*rule.Node]*typeDecl{}}
	d.named(top, origin, t)
	for n, limited := range d.tooDeep {
		emptyTooDeep(v, n, limited)
	}
	for n := range schema.Subtree(top) {
		r.checkDeferred(v, n)
	}
}

func (r *Reader) kind(group, version, name string) *typeDecl {
	for pkg, gv := range r.parser.GroupVersions {
		if gv.Group != group || gv.Version != version || pkg.Types == nil {
			continue
		}
		if object, ok := pkg.Types.Scope().Lookup(name).(*types.TypeName); ok {
			return r.types[object]
		}
	}
	return nil
}

// describer walks Go types and a version's nodes side by side.
type describer struct {
	*Reader
	version *schema.Version
	// inlineDepth counts the inlined structs between the node in hand and the fields that are being read.
	inlineDepth int
	declared    map[*rule.Node]declaredField
	// tooDeep holds the nodes at which a type passes its +cel:maxDepth. inTooDeep says that the node in hand lies in one.
	tooDeep   map[*rule.Node]*typeDecl
	inTooDeep bool
}

// expr follows a type expression, and returns the fields of n that it brings.
func (d describer) expr(n *rule.Node, origin *schema.Origin, pkg *loader.Package, expr ast.Expr) []*rule.Node {
	switch expr := expr.(type) {
	case *ast.StarExpr:
		return d.expr(n, origin, pkg, expr.X)
	case *ast.SelectorExpr:
		return d.expr(n, origin, pkg, expr.Sel)
	case *ast.ArrayType:
		d.elem(n, origin, pkg, expr.Elt)
	case *ast.MapType:
		d.elem(n, origin, pkg, expr.Value)
		if keyType := pkg.TypesInfo.TypeOf(expr.Key); keyType != nil && !types.Comparable(keyType) {
			break // Go refuses it, and it may be the map itself.
		}
		key := &schema.Origin{}
		d.expr(&rule.Node{Kind: rule.String, Schema: &rule.Schema{}}, key, pkg, expr.Key)
		origin.Keys, origin.KeyConstants = key.Decls, key.Constants
	case *ast.Ident:
		name, _ := pkg.TypesInfo.Uses[expr].(*types.TypeName)
		if name == nil {
			return nil
		}
		// The outermost type has the last word, since it is the one that is decoded.
		defer func() { n.Unsigned, n.GoType = isBasic(name.Type(), types.IsUnsigned), decodedAs(name.Type()) }()
		if name.Pkg() == nil || wellKnown(n, origin, name) {
			return nil
		}
		// The parser does not look at the type of a map's keys.
		if imported := pkg.Imports()[name.Pkg().Path()]; d.types[name] == nil && imported != nil {
			d.parser.NeedPackage(imported)
		}
		if t := d.types[name]; t != nil {
			return d.named(n, origin, t)
		}
	}
	return nil
}

// wellKnown handles the types whose schema controller-tools does not derive from their fields.
func wellKnown(n *rule.Node, origin *schema.Origin, name *types.TypeName) bool {
	path := loader.NonVendorPath(name.Pkg().Path())
	switch {
	case path == "k8s.io/apimachinery/pkg/api/resource" && name.Name() == "Quantity":
		if n.Kind == rule.IntOrString {
			n.Kind = rule.Quantity
		}
	case path == metav1Path && name.Name() == "Duration":
		if n.Kind == rule.String {
			n.Kind = rule.Duration
		}
	case path == metav1Path && name.Name() == "Time":
		origin.Go.WholeSeconds = n.Kind == rule.Time
	case path == metav1Path && name.Name() == "ObjectMeta":
		origin.ObjectMeta = true
	case path == metav1Path+"/unstructured" && name.Name() == "Unstructured":
		origin.Unstructured = true
	default:
		return false
	}
	origin.WellKnown = &schema.Decl{Name: name.Name(), Package: &schema.Decl{Name: name.Pkg().Name(), Path: path, Imported: true}}
	return true
}

func (d describer) elem(n *rule.Node, origin *schema.Origin, pkg *loader.Package, expr ast.Expr) {
	if n.Elem == nil {
		return
	}
	inner := &schema.Origin{}
	for _, decl := range origin.Decls {
		if decl.Items != nil {
			inner.Decls = append(inner.Decls, decl.Items)
		}
	}
	d.version.SetOrigin(n.Elem, inner)
	d.expr(n.Elem, inner, pkg, expr)
}

func (d describer) named(n *rule.Node, origin *schema.Origin, t *typeDecl) []*rule.Node {
	if slices.Contains(origin.Decls, t.Decl) {
		return nil // A struct that inlines itself.
	}
	switch {
	case t.maxDepth == 0:
	case d.inTooDeep, t.maxDepth == unrollingFailed:
		return nil // The schema has no fields here.
	case d.depthOf(n, t) == t.maxDepth:
		d.tooDeep[n], d.inTooDeep = t, true
	}
	if !d.used[t] {
		t.Doc, t.MarshalsItself = d.docOf(t), marshalsItself(t)
		d.checkJSONTags(t)
	}
	origin.Decls, d.used[t] = append(origin.Decls, t.Decl), true
	if (d.needsConstants || n.Enum != nil) && origin.Constants == nil {
		if t.constants == nil {
			t.constants = d.constantsOf(t)
		}
		origin.Constants = t.constants
	}
	if _, isStruct := t.spec.Type.(*ast.StructType); !isStruct {
		return d.expr(n, origin, t.pkg, t.spec.Type)
	}
	var fields []*rule.Node
	for _, f := range t.fields {
		if f.jsonName == "" {
			fields = append(fields, d.inlined(n, origin, t.pkg, f)...)
		} else if field := n.Field(f.jsonName); field != nil {
			d.field(field, t.pkg, f)
			fields = append(fields, field)
		} else if n.Schema.Type != "" {
			d.reportUnreachable(f.Decl, "is not in the schema of "+n.String())
		}
	}
	origin.Declared = fields // The struct that inlines others is the last to be done.
	return fields
}

func (d describer) inlined(n *rule.Node, origin *schema.Origin, pkg *loader.Package, f fieldDecl) []*rule.Node {
	first := len(origin.Decls)
	origin.Decls = append(origin.Decls, f.Decl)
	d.inlineDepth++
	fields := d.expr(n, origin, pkg, f.syntax.Type)
	if n.Kind != rule.Struct {
		return nil
	}
	if _, isPointer := f.syntax.Type.(*ast.StarExpr); isPointer {
		for _, field := range fields {
			d.version.Origin(field).Go.InPointer = true
		}
	}
	if origin.Inlined == nil {
		origin.Inlined = map[*schema.Decl][]*rule.Node{}
	}
	for _, decl := range origin.Decls[first:] {
		if _, deeper := origin.Inlined[decl]; !deeper {
			origin.Inlined[decl] = fields
		}
	}
	return fields
}

func (d describer) field(n *rule.Node, pkg *loader.Package, f fieldDecl) {
	d.checkShadowing(n, pkg, f)
	d.inlineDepth = 0
	// A field that shadows an inlined one shares its node, and comes first, so that problems are reported there.
	earlier := d.version.Origin(n).Decls
	origin := &schema.Origin{Decls: append(slices.Clone(earlier), f.Decl)}
	if d.version.SetOrigin(n, origin); len(earlier) > 0 && d.declared[n].Decl == f.Decl {
		defer func() { origin.Decls = slices.Concat(origin.Decls[len(earlier):], earlier) }()
	}
	if goType := pkg.TypesInfo.TypeOf(f.syntax.Type); goType != nil {
		_, isPointer := goType.Underlying().(*types.Pointer)
		_, isStruct := goType.Underlying().(*types.Struct)
		origin.Go = schema.GoField{
			IsValue: !isPointer, IsStruct: isStruct, OmitEmpty: f.omitEmpty, OmitZero: f.omitZero,
			EncodesItself: n.Kind == rule.Struct && hasMethod(goType, "MarshalJSON"),
			ZeroIsNull:    n.Elem != nil || n.Kind == rule.Bytes || n.Kind == rule.Time || n.Kind == rule.Opaque,
		}
	}
	if !f.schemaless {
		d.expr(n, origin, pkg, f.syntax.Type)
	}
}

func (r *Reader) docOf(t *typeDecl) string {
	if info := r.parser.LookupType(t.pkg, t.Name); info != nil {
		return info.Doc
	}
	return ""
}
