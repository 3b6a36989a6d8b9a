package resolve

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// ratchets reports whether a marker in decl about node n should ratchet, given what holds where nothing is set.
func (r *resolver) ratchets(decl *schema.Decl, n *rule.Node, fallback bool) bool {
	setting := cmp.Or(r.nearestRatchet(decl, n), decl.Package.Setting(markers.SetsRatchet), r.Version.Package.Setting(markers.SetsRatchet))
	if setting == nil {
		return fallback
	}
	return setting.Use.Bool("", true)
}

// nearestRatchet returns the nearest +cel:ratchet on a field or type at or above n, or nil.
func (r *resolver) nearestRatchet(decl *schema.Decl, n *rule.Node) *schema.Marker {
	for below := (*rule.Node)(nil); n != nil; below, n = n, n.Parent {
		for _, s := range r.sites[n] {
			if s.marker.Has(markers.SetsRatchet) && s.marker.Use.Moved() {
				return s.marker
			}
		}
		// Check the marker's own declaration first, and then the innermost type.
		origin := r.Version.Origin(n)
		if m := decl.Setting(markers.SetsRatchet); m != nil && slices.Contains(origin.Decls, decl) {
			return m
		}
		if m := origin.Setting(markers.SetsRatchet, below); m != nil {
			return m
		}
	}
	return nil
}

// findPerItemLists returns the lists whose +cel:ratchetItems can do its job, given a bound, and reports the others.
func (r *resolver) findPerItemLists(sites []*site, marked []*Check) map[*rule.Node]*schema.Marker {
	lists := map[*rule.Node]*schema.Marker{}
	sites = slices.DeleteFunc(slices.Clone(sites), func(s *site) bool { return !s.marker.Has(markers.RatchetsItems) })
	for _, s := range sites {
		if schema.AtomicListAbove(s.node) == nil && schema.IsAtomicList(s.node) {
			lists[s.node] = s.marker
		}
	}
	for _, s := range sites {
		switch outer := schema.AtomicListAbove(s.node); {
		case !schema.IsAtomicList(s.node):
			r.warnPointless(s.marker, fmt.Sprintf("the server already matches the items of %s by their keys", s.node))
		case outer != nil && lists[outer] == nil:
			r.reportUncorrelatable(s.marker.Span, s.marker.Name(), outer)
		case outer == nil && !hasMaxItems(s.node, marked):
			r.NeedMaxItems = append(r.NeedMaxItems, s.node)
		}
	}
	return lists
}

func hasMaxItems(list *rule.Node, marked []*Check) bool {
	return list.Schema.MaxItems != nil ||
		slices.ContainsFunc(list.Schema.AllOf, func(s rule.Schema) bool { return s.MaxItems != nil }) ||
		slices.ContainsFunc(marked, func(c *Check) bool {
			return c.Subject == list && c.Keywords != nil && c.Keywords.MaxItems != nil && !c.Path.Has(schema.Filter)
		})
}

// perItemAbove returns the list that holds n and forgives its items one by one, or nil.
func (r Result) perItemAbove(n *rule.Node) *rule.Node {
	if list := schema.AtomicListAbove(n); r.perItem[list] != nil {
		return list
	}
	return nil
}

// PerItemMarker returns the +cel:ratchetItems of a list.
func (r Result) PerItemMarker(list *rule.Node) *schema.Marker { return r.perItem[list] }

// warnOfUnguardedLists warns, once for each atomic list, that +cel:ratchet does nothing for the stock rules inside it.
func (r *resolver) warnOfUnguardedLists() {
	var lists []*rule.Node
	counts := map[*rule.Node]int{}
	for _, c := range r.Checks {
		if list := schema.AtomicListAbove(c.Subject); list != nil && c.InSchema() && c.Ratchet && c.Holds != nil && c.PerItem == nil {
			if counts[list]++; counts[list] == 1 {
				lists = append(lists, list)
			}
		}
	}
	for _, list := range lists {
		rules := fmt.Sprintf("the %d rules", counts[list])
		if counts[list] == 1 {
			rules = "the rule"
		}
		field := editableField(r.Version, list)
		path := pathBetween(field, list)
		r.problems.Warnf(r.Version.Decl(field).Pos, diag.CodeWeakRatchet,
			"+cel:ratchet cannot guard %s inside the atomic list %s, so a stored item that breaks one blocks every edit to the list", rules, list).
			Fix = fmt.Sprintf("add %s and a MaxItems, or make it +listType=map; to accept it, add %s",
			markers.New("ratchetItems").With("path", path), markers.New("ratchet").With("", "false").With("path", path))
	}
}
