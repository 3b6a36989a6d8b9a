package resolve

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// enum is a marker that limits a node's values.
type enum struct {
	source *schema.Span
	// decl holds the marker, and start is decl's node. decl is nil for the enum of +k8s:enum.
	decl   *schema.Decl
	start  *rule.Node
	values []apiextensionsv1.JSON
}

// findEnums returns the stock and +cel: enums by the node that they limit.
func (r *resolver) findEnums(sites []*site) map[*rule.Node][]enum {
	enums := map[*rule.Node][]enum{}
	for n := range r.Version.Nodes() {
		for decl, k := range r.Version.Origin(n).Keywords() {
			if k.Enum != nil {
				enums[n] = append(enums[n], enum{k.Span, decl, n, k.Enum})
			}
		}
		if enums[n] == nil && n.Schema.Enum != nil {
			enums[n] = []enum{{start: n, values: n.Schema.Enum}}
		}
	}
	for _, s := range sites {
		if s.marker.Has(markers.LimitsValues) && !s.marker.Use.Conditional() && !s.marker.Use.Warns() && s.some == nil {
			enums[s.node] = append(enums[s.node], enum{s.marker.Span, s.decl, s.start, r.Version.EnumValues(s.marker, s.node)})
		}
	}
	return enums
}

// enumFor returns the values that a site's marker may name for a node. One use of a type may narrow an enum, and that
// must not make the type's own markers wrong, so enums from further out do not count.
func (r *resolver) enumFor(s *site, n *rule.Node) []apiextensionsv1.JSON {
	decls := r.Version.Origin(s.start).Decls
	furtherOut := func(e enum) bool {
		switch {
		case e.decl == nil, e.decl == s.decl:
			return false
		case e.start == s.start:
			return slices.Index(decls, e.decl) < slices.Index(decls, s.decl)
		}
		return schema.Contains(e.start, s.start)
	}
	var visible rule.Schema
	for _, e := range r.enums[n] {
		if e.source != s.marker.Span && !furtherOut(e) {
			visible = schema.Merged(visible, rule.Schema{Enum: e.values})
		}
	}
	return visible.Enum
}
