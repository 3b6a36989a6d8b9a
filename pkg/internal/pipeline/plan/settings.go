package plan

import (
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/verify"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// ratchetSetting returns the +cel:ratchet that is nearest to a marker in decl about node n, or nil.
func (p *planner) ratchetSetting(decl *schema.Decl, n *rule.Node) *schema.Marker {
	for below := (*rule.Node)(nil); n != nil; below, n = n, n.Parent {
		origin := p.Version.Origin(n)
		for _, s := range p.sites[n] {
			if s.marker.Is("ratchet") && s.marker.Use.Moved() {
				return s.marker
			}
		}
		// Going inward ends nearest to what lies below. A marker's own declaration is nearer still.
		order := slices.Clone(origin.Decls)
		slices.Reverse(order)
		if slices.Contains(order, decl) {
			order = slices.Insert(order, 0, decl)
		}
		for _, d := range order {
			fields, inlined := origin.Inlined[d]
			if m := d.Setting("ratchet"); m != nil && (!inlined || d == decl || slices.Contains(fields, below)) {
				return m
			}
		}
	}
	if m := decl.Package.Setting("ratchet"); m != nil {
		return m
	}
	return p.Version.Package.Setting("ratchet")
}

// ratchets reports whether a marker's constraints are guarded, given what holds where nothing is set.
func (p *planner) ratchets(decl *schema.Decl, n *rule.Node, fallback bool) bool {
	if m := p.ratchetSetting(decl, n); m != nil {
		return m.Use.Bool("", true)
	}
	return fallback
}

// liftedList returns the list with a usable +cel:ratchetItems that holds n, or nil.
func (p *planner) liftedList(n *rule.Node) *rule.Node {
	list := schema.AtomicListAbove(n)
	if list != nil && p.hasMaxItems(list) && slices.ContainsFunc(p.sites[list], func(s *site) bool { return s.marker.Is("ratchetItems") }) {
		return list
	}
	return nil
}

func (p *planner) hasMaxItems(list *rule.Node) bool {
	return list.Schema.MaxItems != nil ||
		slices.ContainsFunc(list.Schema.AllOf, func(s rule.Schema) bool { return s.MaxItems != nil }) ||
		slices.ContainsFunc(p.sites[list], func(s *site) bool {
			return s.marker.Is("size") && s.marker.Use.Has("max") && !s.marker.Use.Has("when")
		})
}

// checkLift reports a +cel:ratchetItems that cannot do its job.
func (p *planner) checkLift(s *site) {
	outer := schema.AtomicListAbove(s.node)
	switch {
	case !schema.IsAtomicList(s.node):
		p.problems.Warnf(s.marker.Pos, diag.CodePointlessMarker, "+cel:ratchetItems: the server already matches the items of %s by their keys", s.node)
	case outer != nil && p.liftedList(s.node) == nil:
		verify.ReportUncorrelatable(p.Version, s.marker, "+cel:ratchetItems", outer, p.problems)
	case outer == nil && !p.hasMaxItems(s.node):
		p.refuse(s.marker, fmt.Errorf("%s needs MaxItems, because each item is compared with each stored one", s.node), p.boundLine(s.node, 64))
	}
}
