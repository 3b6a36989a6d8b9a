package source

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/loader"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
)

// deepest is the greatest +cel:maxDepth. Each level indents all the YAML below it.
const deepest = 64

// mostValues limits how often the types with a maxDepth are written out. Each time brings all their rules.
const mostValues = 400

// unroll gives the parser a finite schema for each type of a package that has +cel:maxDepth.
//
// With maxDepth=2, Filter refers to a copy of itself, and that to another. This third level is refused by a rule. It has
// the fields of the type all the same, so that the rules and list keys of the second can name them. Below it, any content is
// kept, so that the server prunes nothing, not even of an object that was stored before.
func (r *Reader) unroll(pkg *loader.Package) {
	u := &unroller{parser: r.parser, limited: map[crd.TypeIdent]*typeDecl{}}
	var idents []crd.TypeIdent
	loader.EachType(pkg, func(_ *ast.File, _ *ast.GenDecl, spec *ast.TypeSpec) {
		name, _ := pkg.TypesInfo.Defs[spec.Name].(*types.TypeName)
		if t := r.types[name]; t != nil && t.Setting(markers.Unrolls) != nil {
			ident := crd.TypeIdent{Package: pkg, Name: t.Name}
			t.maxDepth, u.limited[ident], idents = t.Setting(markers.Unrolls).Use.Int("", 0), t, append(idents, ident)
		}
	})
	if idents != nil {
		defer r.hideImportedKinds(maps.Clone(r.parser.Types))
	}
	unrolled := map[crd.TypeIdent]apiextensionsv1.JSONSchemaProps{}
	for _, ident := range idents {
		u.bytes, u.values, u.recurs = 0, 0, map[crd.TypeIdent]bool{}
		unrolled[ident] = u.schemaOf(ident, nil)
		switch m := u.limited[ident].Setting(markers.Unrolls); {
		case u.isTooLarge():
			r.Problems.Errorf(m.Pos, diag.CodeInvalidMarker,
				"%s: at this depth the CRD is too large: it would hold %s more than %d times, or pass the 1.5 MiB that a cluster stores",
				m.Name(), ident.Name, mostValues).
				Fix = "lower the depth: each level multiplies the size by the number of fields that lead back to the type"
			unrolled[ident], u.limited[ident].maxDepth = anyContent(r.parser.Schemata[ident]), unrollingFailed
		case !u.recurs[ident]:
			r.Problems.Warnf(m.Pos, diag.CodePointlessMarker, "%s: %s does not contain itself", m.Name(), ident.Name)
		}
	}
	maps.Copy(r.parser.Schemata, unrolled)
}

// hideImportedKinds hides the kinds of the packages that have been imported since some were known. The parser normally loads
// those only after it has found the kinds, and would now make CRDs of theirs too.
func (r *Reader) hideImportedKinds(known map[crd.TypeIdent]*toolmarkers.TypeInfo) {
	for ident, info := range r.parser.Types {
		if known[ident] != nil || slices.ContainsFunc(ident.Package.CompiledGoFiles, func(file string) bool { return r.roots[file] }) {
			continue
		}
		delete(r.parser.GroupVersions, ident.Package)
		for i := range info.Fields {
			// The parser knows a kind by its fields that have no name. The schema does not depend on this one.
			info.Fields[i].Name = cmp.Or(info.Fields[i].Name, "Embedded")
		}
	}
}

// unrollingFailed is the maxDepth of a type whose schema has no fields, because it would be too large.
const unrollingFailed = -1

type unroller struct {
	parser *crd.Parser
	// limited holds the types that have +cel:maxDepth, and recurs those of them that were found inside themselves.
	limited map[crd.TypeIdent]*typeDecl
	recurs  map[crd.TypeIdent]bool
	// bytes is the size of the schemas so far, without descriptions, and values the number of those of limited types.
	bytes, values int
}

func (u *unroller) isTooLarge() bool { return u.bytes > kube.EtcdBytes || u.values > mostValues }

// schemaOf returns the schema of a type that lies inside some others. It refers to copies of the types that it holds.
func (u *unroller) schemaOf(ident crd.TypeIdent, outer []crd.TypeIdent) apiextensionsv1.JSONSchemaProps {
	u.parser.NeedSchemaFor(ident)
	props := *new(u.parser.Schemata[ident]).DeepCopy()
	if u.limited[ident] != nil && slices.Contains(outer, ident) {
		u.recurs[ident] = true
	}
	if u.limited[ident] != nil && u.isTooDeep(outer) || u.isTooLarge() {
		return anyContent(props)
	}
	nested := append(slices.Clip(outer), ident)
	if u.limited[ident] != nil && !u.isTooDeep(nested) {
		u.values++
	}
	u.bytes += sizeWithoutDescriptions(props)
	crd.EditSchema(&props, linkEditor(func(link string) string { return u.linkToCopy(link, nested) }))
	return props
}

// linkToCopy returns the link to a new copy of the type that the last of some nested types refers to.
func (u *unroller) linkToCopy(link string, outer []crd.TypeIdent) string {
	name, path, err := crd.RefParts(link)
	ident := crd.TypeIdent{Package: outer[len(outer)-1].Package, Name: name}
	if path != "" {
		ident.Package = ident.Package.Imports()[path]
	}
	if err != nil || ident.Package == nil || u.recursWithoutLimit(ident, outer) {
		return link // The parser reports the first two, and the server's validation the last.
	}
	props := u.schemaOf(ident, outer)
	ident.Name = fmt.Sprintf("%s#%d", name, len(u.parser.Schemata))
	u.parser.Schemata[ident] = props
	return crd.TypeRefLink(path, ident.Name)
}

// isTooDeep reports whether some nested types have more of one than its maxDepth allows.
func (u *unroller) isTooDeep(nested []crd.TypeIdent) bool {
	depths := map[crd.TypeIdent]int64{}
	return slices.ContainsFunc(nested, func(ident crd.TypeIdent) bool {
		depths[ident]++
		return u.limited[ident] != nil && depths[ident] > u.limited[ident].maxDepth
	})
}

// recursWithoutLimit reports whether a type lies inside itself, with no type on the way that has a maxDepth.
func (u *unroller) recursWithoutLimit(ident crd.TypeIdent, outer []crd.TypeIdent) bool {
	for _, above := range slices.Backward(outer) {
		if u.limited[above] != nil {
			break
		}
		if above == ident {
			return true
		}
	}
	return false
}

// anyContent returns the schema of a value of the same JSON type as the given one, in which anything is kept.
func anyContent(like apiextensionsv1.JSONSchemaProps) apiextensionsv1.JSONSchemaProps {
	props := apiextensionsv1.JSONSchemaProps{Type: like.Type, XPreserveUnknownFields: new(true)}
	if like.Type == "array" {
		// No rule can stand on a list whose items have no type.
		props.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: new(anyContent(apiextensionsv1.JSONSchemaProps{Type: "object"}))}
	}
	return props
}

func sizeWithoutDescriptions(props apiextensionsv1.JSONSchemaProps) int {
	bare := props.DeepCopy()
	crd.TruncateDescription(bare, 0)
	text, _ := json.Marshal(bare) // A schema always has a JSON form.
	return len(text)
}

// linkEditor replaces each link to another type in a schema.
type linkEditor func(link string) string

func (replace linkEditor) Visit(s *apiextensionsv1.JSONSchemaProps) crd.SchemaVisitor {
	if s == nil || s.Ref == nil {
		return replace
	}
	s.Ref = new(replace(*s.Ref))
	return nil // Else the new link would be visited too.
}
