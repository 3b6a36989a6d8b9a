package plan

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// enum is a marker that limits a node's values.
type enum struct {
	marker *schema.Marker
	decl   *schema.Decl
	stands *rule.Node
	values []apiextensionsv1.JSON
}

// findEnums returns the stock and +cel: enums by the node that they limit.
func (p *planner) findEnums(sites []*site) map[*rule.Node][]enum {
	enums := map[*rule.Node][]enum{}
	if len(sites) == 0 {
		return enums
	}
	for n := range p.Version.Nodes() {
		for decl, m := range p.Version.Markers(n) {
			if m.Enum != nil {
				enums[n] = append(enums[n], enum{m, decl, n, m.Enum})
			}
		}
		if enums[n] == nil && n.Enum != nil {
			enums[n] = []enum{{stands: n, values: n.Enum}} // From +k8s:enum.
		}
	}
	for _, s := range sites {
		if !s.marker.Is("enum") || s.marker.Use.Has("when") || s.some != nil {
			continue
		}
		e := enum{marker: s.marker, decl: s.decl, stands: s.stands}
		for _, literal := range s.marker.Use.Literals("") {
			if constant, err := literal.For(s.node); err == nil {
				e.values = append(e.values, constant.JSON)
			}
		}
		enums[s.node] = append(enums[s.node], e)
	}
	return enums
}

// showEnums sets each node's Enum to what a marker's values are checked against. One use of a type may narrow an
// enum, and that must not make the type's own markers wrong, so enums from further out do not count.
func (p *planner) showEnums(enums map[*rule.Node][]enum, s *site) {
	decls := p.Version.Origin(s.stands).Decls
	furtherOut := func(e enum) bool {
		if e.decl == nil || e.decl == s.decl {
			return false
		}
		if e.stands == s.stands {
			return slices.Index(decls, e.decl) < slices.Index(decls, s.decl)
		}
		return slices.Contains(s.stands.Below(nil), e.stands)
	}
	for n, limits := range enums {
		var visible rule.Schema
		for _, e := range limits {
			if e.marker != s.marker && !furtherOut(e) {
				Merge(&visible, rule.Schema{Enum: e.values})
			}
		}
		n.Enum = visible.Enum
	}
}
