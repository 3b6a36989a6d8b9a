package resolve

import (
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/equality"
	"github.com/crdcel/crdcel/pkg/internal/roundtrip"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// site is a +cel: marker at one use of its declaration.
type site struct {
	marker    *schema.Marker
	modifiers *markers.Use
	// decl holds the marker. actsAs is the same, or the type that within= names.
	decl, actsAs *schema.Decl
	// start is the node of actsAs, target the one that path= leads to, and node the one after the prefixes.
	start, target, node *rule.Node
	// origin is the node of decl, and home the struct where the marker is written.
	origin, home *rule.Node
	// inlined says that the marker is about a struct that is inlined into node.
	inlined bool
	// fields are those of node, or of them the ones that the inlined struct brings.
	fields []*rule.Node
	// some holds the lists that the marker enters with some:.
	some []*rule.Node
	// filters is nil until they are asked for.
	filters *filters
	// siblings are the markers that its Build function has asked for.
	siblings []*schema.Marker
}

// locateAll finds the node of each +cel: marker.
func (r *resolver) locateAll() []*site {
	var all []*site
	for n := range r.Version.Nodes() {
		origin := r.Version.Origin(n)
		all = append(all, r.packageSites(n)...)
		for _, decl := range origin.Decls {
			for _, m := range decl.Markers {
				all = append(all, r.sitesOf(n, decl, m)...)
			}
		}
		for _, decl := range origin.Keys {
			for _, m := range decl.Markers {
				// A key never changes, so an update marker on its type holds by itself.
				if m.Use.Marker.Role != markers.OnUpdate && n.Kind == rule.Map {
					all = append(all, r.sitesOf(n.Key, decl, m)...)
				}
			}
		}
	}
	var located []*site
	for _, s := range all {
		if err := r.follow(s); err != nil {
			var fix string
			if slices.Contains(s.marker.Use.Prefixes, markers.Some) && lastEntry(s.start, s.target) != nil {
				fix = `prefixes act after path=; for a test of a field of some item, write +cel:size:min=1,where="CEL"`
			}
			r.refuse(s.marker, err, fix)
		} else if r.fitsNode(s) {
			located, r.sites[s.node] = append(located, s), append(r.sites[s.node], s)
		}
	}
	return located
}

// packageSites returns the sites of the constraints that stand on a package, where a node is the first to have one of
// that package's types.
func (r *resolver) packageSites(n *rule.Node) []*site {
	var sites []*site
	for _, decl := range r.Version.Origin(n).Decls {
		if decl.Package == nil {
			continue
		}
		for _, m := range decl.Package.Markers {
			covered := func(s *site) bool { return s.marker == m && schema.Contains(s.start, n) }
			if m.Use.Marker.Build != nil && !slices.ContainsFunc(r.onPackages, covered) {
				s := r.sitesOf(n, decl, m)[0]
				sites, r.onPackages = append(sites, s), append(r.onPackages, s)
			}
		}
	}
	return sites
}

// homeOf returns the struct where a marker in one of a node's declarations is written.
func (r *resolver) homeOf(n *rule.Node, decl *schema.Decl) *rule.Node {
	if _, inlined := r.Version.Origin(n).Inlined[decl]; decl.Owner != nil && !inlined {
		n = n.Parent
	}
	for n.Kind != rule.Struct && n.Parent != nil {
		n = n.Parent
	}
	return n
}

// sitesOf returns the sites of a marker in one of a node's declarations, before its prefixes.
func (r *resolver) sitesOf(n *rule.Node, decl *schema.Decl, m *schema.Marker) []*site {
	targets, err := r.Version.Targets(n, decl, m)
	if err != nil {
		r.refuse(m, err, "")
	}
	var sites []*site
	for _, t := range targets {
		s := &site{
			marker: m, modifiers: m.Use.Modifiers(), decl: decl, actsAs: t.ActsAs,
			start: t.Start, target: t.Node, origin: n, home: r.homeOf(n, decl),
		}
		s.fields, s.inlined = r.Version.Fields(t)
		sites = append(sites, s)
	}
	return sites
}

// follow takes a site from its target along the prefixes. key= picks an entry of the first map on the way.
func (r *resolver) follow(s *site) error {
	key := s.modifiers.Text("key")
	enter := func(n *rule.Node) {
		if s.node = n; key != "" && n.Kind == rule.Map {
			s.node, key = n.Entry(key), ""
		}
	}
	enter(s.target)
	for _, prefix := range s.marker.Use.Prefixes {
		wanted := rule.List
		if prefix == markers.Keys || prefix == markers.Values {
			wanted = rule.Map
		}
		switch {
		case s.node.Kind != wanted:
			return fmt.Errorf("%s: needs a %s, but %s is of type %s", prefix, wanted, s.node, s.node.Kind)
		case prefix == markers.Keys:
			s.node = s.node.Key
			continue
		case prefix == markers.Some:
			s.some = append(s.some, s.node)
		}
		enter(s.node.Elem)
	}
	if s.node.CopyOf != nil && len(s.some) > 0 && s.some[0].CopyOf == nil {
		return errors.New(`key= does not go with some:; to count items, write +cel:size:min=1,where="CEL"`)
	}
	if key != "" {
		return fmt.Errorf("key= needs a map, but %s is of type %s", s.node, s.node.Kind)
	}
	if s.node != s.target {
		s.fields = s.node.Fields
	}
	return nil
}

// fitsNode reports a marker that cannot stand on the node that it has come to.
func (r *resolver) fitsNode(s *site) bool {
	declared := s.marker.Use.Marker
	if declared.Role == markers.OnField && s.inlined {
		err := errors.New("an inlined struct is no field, and has no presence of its own")
		r.refuse(s.marker, err, "put it on a field of that struct, or name one with path=")
		return false
	}
	if declared.Role == markers.OnField && !s.node.IsField() {
		r.refuse(s.marker, fmt.Errorf("applies to a field, and %s is not one", s.node), "put it on a field, or name one with path=")
		return false
	}
	allowed := s.marker.Use.Kinds()
	if len(allowed) == 0 || slices.Contains(allowed, s.node.Kind) {
		return true
	}
	var fix string
	switch elem := s.node.Elem; {
	case elem != nil && slices.Contains(allowed, elem.Kind) && declared.Role != markers.OnField:
		fix = fmt.Sprintf("for what the %s holds, write %s", s.node.Kind, markers.New(declared.Name, schema.EntryPrefix(s.node)))
	case s.node.Kind == rule.String && declared.ReadsText():
		fix = "say how to read the string: as=int, as=duration, as=quantity, as=semver or as=text"
	}
	var kinds []string
	for _, kind := range allowed {
		kinds = append(kinds, string(kind))
	}
	r.refuse(s.marker, fmt.Errorf("applies to %s, but %s is of type %s", rule.Words(kinds, "or"), s.node, s.node.Kind), fix)
	return false
}

// view returns a site as a marker's Build function sees it.
func (r *resolver) view(s *site) markers.Site {
	return markers.Site{
		Use: s.marker.Use, Node: s.node, Fields: s.fields, Home: s.home, Deprecation: r.Version.Origin(s.node).Deprecation(),
		GoConstants:   func() ([]rule.Literal, error) { return r.Version.GoConstants(s.node) },
		Pointless:     func(message string) { r.warnPointless(s.marker, message) },
		Enum:          func(n *rule.Node) []apiextensionsv1.JSON { return r.enumFor(s, n) },
		IsSet:         func(v rule.Value) rule.Expr { return equality.IsSet(r.Version, v) },
		DropsFraction: roundtrip.ClientOf(r.Version).DropsFraction,
		Conditions: func() ([]rule.Condition, bool) {
			f := r.filtersOf(s)
			return lists.Map(f.steps, func(step filter) rule.Condition { return step.Condition.Condition }), !f.neverHold
		},
		Siblings: func(name string) []markers.Site {
			var views []markers.Site
			for _, sibling := range r.siblings(s, name) {
				views, s.siblings = append(views, r.view(sibling)), lists.AppendNew(s.siblings, sibling.marker)
			}
			return views
		},
	}
}

// siblings returns the uses of a marker on a site's node, and on the other fields of its struct. If the struct is
// made of inlined ones, the fields of the site's own come first, and hide the rest.
func (r *resolver) siblings(s *site, name string) []*site {
	nodes := []*rule.Node{s.node}
	if s.node.IsField() && !s.node.IsEntry() {
		nodes = s.node.Parent.Fields
	}
	var all, own []*site
	for _, n := range nodes {
		for _, other := range r.sites[n] {
			// Markers that only warn are not joined with those of their name that refuse.
			if other.marker.Use.Marker.Name != name || name == s.marker.Use.Marker.Name && other.marker.Use.Warns() != s.marker.Use.Warns() {
				continue
			}
			if all = append(all, other); n == s.node || other.decl.Owner == s.decl.Owner {
				own = append(own, other)
			}
		}
	}
	if len(own) > 0 {
		return own
	}
	return all
}
