// Package schema is the model that the pipeline's stages share: each version of a CRD as a tree of nodes, and for each
// node the declarations and markers that it comes from.
//
// A tree has its own copy of each node's keywords. Once it is reshaped and repaired it is read-only, and later stages keep what they
// would change in an Overlay.
package schema

import (
	"fmt"
	"iter"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/rule"
)

// CRD is a definition and the trees of its versions.
type CRD struct {
	Definition *apiextensionsv1.CustomResourceDefinition
	Versions   []*Version
	// Pos is where problems of the CRD as a whole are reported.
	Pos diag.Position
	// Policies are those that were read beside a finished CRD.
	Policies []Policy
	// MaxDescLen is the option of that name with which the descriptions were cut, or nil.
	MaxDescLen *int
}

// Version is one version of a CRD.
type Version struct {
	*apiextensionsv1.CustomResourceDefinitionVersion
	Root *rule.Node
	// Package is the Go package that declares the kind, or nil.
	Package *Decl
	// Converts says that the kind has the methods of a conversion webhook.
	Converts bool
	origins  map[*rule.Node]*Origin
	sources  map[*rule.Node][]StockRule
}

// NewCRD builds the trees for the versions of a definition that have a schema.
func NewCRD(definition *apiextensionsv1.CustomResourceDefinition) *CRD {
	crd := &CRD{Definition: definition}
	for i := range definition.Spec.Versions {
		spec := &definition.Spec.Versions[i]
		if spec.Schema != nil && spec.Schema.OpenAPIV3Schema != nil {
			crd.Versions = append(crd.Versions, NewVersion(spec))
		}
	}
	return crd
}

// NewVersion builds the tree of a version that has a schema.
func NewVersion(spec *apiextensionsv1.CustomResourceDefinitionVersion) *Version {
	return &Version{
		CustomResourceDefinitionVersion: spec, Root: newTree(*spec.Schema.OpenAPIV3Schema),
		origins: map[*rule.Node]*Origin{}, sources: map[*rule.Node][]StockRule{},
	}
}

// Version returns the version of a name, or nil if there is none or it has no schema.
func (c *CRD) Version(name string) *Version {
	if i := slices.IndexFunc(c.Versions, func(v *Version) bool { return v.Name == name }); i >= 0 {
		return c.Versions[i]
	}
	return nil
}

// Storage returns the storage version, or nil.
func (c *CRD) Storage() *Version {
	if i := slices.IndexFunc(c.Versions, func(v *Version) bool { return v.Storage }); i >= 0 {
		return c.Versions[i]
	}
	return nil
}

// HasWebhook reports whether a webhook turns one version into another. Without one, the server only changes apiVersion.
func (c *CRD) HasWebhook() bool {
	conversion := c.Definition.Spec.Conversion
	return conversion != nil && conversion.Strategy == apiextensionsv1.WebhookConverter
}

// Nodes visits all nodes, parents first.
func (v *Version) Nodes() iter.Seq[*rule.Node] { return Subtree(v.Root) }

var noOrigin = &Origin{}

// Origin returns where a node comes from. It is empty for a node that controller-tools made up.
func (v *Version) Origin(n *rule.Node) *Origin {
	if origin := v.origins[n.InSchema()]; origin != nil {
		return origin
	}
	return noOrigin
}

// SetOrigin records where a node comes from, while the tree is built.
func (v *Version) SetOrigin(n *rule.Node, origin *Origin) { v.origins[n] = origin }

// Decl returns the declaration nearest to a node.
func (v *Version) Decl(n *rule.Node) *Decl {
	for ; n != nil; n = n.Parent {
		if decls := v.Origin(n).Decls; len(decls) > 0 {
			return decls[0]
		}
	}
	return &Decl{}
}

// OwnDecls returns the declarations of a node, without those that only hold the items: markers of its list.
func (v *Version) OwnDecls(n *rule.Node) []*Decl {
	return slices.DeleteFunc(slices.Clone(v.Origin(n).Decls), func(decl *Decl) bool {
		return !n.IsField() && slices.ContainsFunc(v.Origin(n.Parent).Decls, func(list *Decl) bool { return list.Pos == decl.Pos })
	})
}

// KeywordPos returns the position of the marker that sets a keyword on a node, or else of the node's declaration.
func (v *Version) KeywordPos(n *rule.Node, keyword string) diag.Position {
	for _, k := range v.Origin(n).Keywords() {
		if k.Name == keyword {
			return k.Pos
		}
	}
	return v.Decl(n).Pos
}

// KindMarkerPos returns the position of the kind's marker with a keyword and an index among those. It is zero if there is none.
func (v *Version) KindMarkerPos(keyword string, index int) diag.Position {
	for _, k := range v.Origin(v.Root).Keywords() {
		if k.Name != keyword {
			continue
		}
		if index--; index < 0 {
			return k.Pos
		}
	}
	return diag.Position{}
}

// UnderStatus reports whether n is written through the status subresource.
func (v *Version) UnderStatus(n *rule.Node) bool {
	steps := n.Below(v.Root)
	return v.HasStatus() && len(steps) > 0 && steps[0].Name == "status"
}

// HasStatus reports whether the version has the status subresource.
func (v *Version) HasStatus() bool { return v.Subresources != nil && v.Subresources.Status != nil }

// EnumValues returns those of the values of a marker that limits them which a node can hold.
func (v *Version) EnumValues(m *Marker, n *rule.Node) []apiextensionsv1.JSON {
	literals := m.Use.Literals("")
	if len(literals) == 0 {
		literals, _ = v.GoConstants(n) // The marker itself reports that.
	}
	var values []apiextensionsv1.JSON
	for _, literal := range literals {
		if constant, err := literal.For(n); err == nil {
			values = append(values, constant.JSON)
		}
	}
	return values
}

// GoConstants returns the constants of a node's Go type.
func (v *Version) GoConstants(n *rule.Node) ([]rule.Literal, error) {
	constants := v.Origin(n).Constants
	if IsKey(n) {
		constants = v.Origin(n.Parent).KeyConstants
	}
	if constants == nil {
		return nil, fmt.Errorf("%s has no named string or integer type to take constants from; list the values, as in +cel:enum=A;B", n)
	}
	// A quoted literal is a string.
	if constants.Err == nil && n.Kind != rule.IntOrString && constants.Values[0].Quoted != (n.Kind == rule.String) {
		return nil, fmt.Errorf("the constants of %s are not what JSON holds for %s, which is of type %s; list the values",
			constants.Type, n, n.Kind)
	}
	return constants.Values, constants.Err
}
