package source

import (
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// depthOf returns how many nodes above n have a type.
func (d describer) depthOf(n *rule.Node, t *typeDecl) (depth int64) {
	for n = n.Parent; n != nil; n = n.Parent {
		if slices.Contains(d.version.Origin(n).Decls, t.Decl) {
			depth++
		}
	}
	return depth
}

// emptyTooDeep leaves a node that nests a type too deep with no marker but those of its own field, and that type's
// +cel:maxDepth. Other rules and descriptions there would only take up the CRD's budget.
func emptyTooDeep(v *schema.Version, top *rule.Node, t *typeDecl) {
	var own []*schema.Decl
	if top.IsField() {
		own = v.Origin(top).Decls[:1]
	}
	for n := range schema.Subtree(top) {
		n.Schema.XValidations, n.Schema.Description = nil, ""
		n.Schema.XListType, n.Schema.XListMapKeys = nil, nil // The items further down declare no key.
		origin := *v.Origin(n)
		origin.Decls, origin.Keys, origin.Inlined = nil, nil, nil
		v.SetOrigin(n, &origin)
	}
	limit := &schema.Decl{Name: t.Name, Pos: t.Pos, Start: t.Start, Package: t.Package, Markers: []*schema.Marker{t.Setting(markers.Unrolls)}}
	top.TooDeep, v.Origin(top).Decls = true, slices.Concat(own, []*schema.Decl{limit})
}
