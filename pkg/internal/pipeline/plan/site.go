package plan

import (
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// site is a +cel: marker at one use of its declaration.
type site struct {
	marker *schema.Marker
	// decl holds the marker. actsAs is the same, or the type that within= names.
	decl, actsAs *schema.Decl
	// stands is the node of actsAs, reached the one that path= leads to, and node the one after the prefixes.
	stands, reached, node *rule.Node
	// fields are those of node, or of them the ones that an inlined declaration brings.
	fields []*rule.Node
	// some holds the lists that the marker enters with some:.
	some []*rule.Node
}

// locateAll finds the node of each +cel: marker.
func (p *planner) locateAll() []*site {
	var all []*site
	for n := range p.Version.Nodes() {
		for decl, m := range p.Version.Markers(n) {
			if m.Use != nil {
				all = append(all, p.standings(n, decl, m)...)
			}
		}
		for _, decl := range p.Version.Origin(n).Keys {
			for _, m := range decl.Markers {
				// A key never changes, so an update marker on its type holds by itself.
				if m.Use != nil && m.Use.Marker.Role != markers.OnUpdate && n.Kind == rule.Map {
					all = append(all, p.standings(p.keyOf(n), decl, m)...)
				}
			}
		}
	}
	return slices.DeleteFunc(all, func(s *site) bool {
		fix, err := p.locate(s)
		if err != nil {
			p.refuse(s.marker, err, fix)
		} else {
			p.sites[s.node] = append(p.sites[s.node], s)
		}
		return err != nil
	})
}

// standings returns a site for the marker's own node, or with within= for each use of that type at or below it.
func (p *planner) standings(n *rule.Node, decl *schema.Decl, m *schema.Marker) []*site {
	if !m.Use.Has("within") {
		return []*site{{marker: m, decl: decl, actsAs: decl, stands: n, reached: n}}
	}
	wanted := m.Use.Text("within")
	var found []*site
	var names []string
	for below := range schema.Subtree(n) {
		for _, t := range p.Version.Origin(below).Decls {
			if t.Owner != nil || t.Package == nil {
				continue
			}
			if names = append(names, t.Name); wanted == t.Name || wanted == t.Package.Name+"."+t.Name {
				found = append(found, &site{marker: m, decl: decl, actsAs: t, stands: below, reached: below})
			}
		}
	}
	if len(found) == 0 {
		p.refuse(m, fmt.Errorf("within=: %s holds no value of a Go type %s%s", n, wanted, rule.DidYouMean(wanted, names)), "")
	}
	return found
}

func (p *planner) refuse(m *schema.Marker, err error, fix string) {
	p.problems.Errorf(m.Pos, diag.CodeInvalidMarker, "+cel:%s: %v", m.Use.Marker.Name, err).Fix = fix
}

func (p *planner) locate(s *site) (fix string, err error) {
	use := s.marker.Use
	if use.Has("path") {
		if s.reached, err = s.stands.Find(use.Text("path")); err != nil {
			return "", err
		}
		p.Version.Declare(s.reached, s.decl)
	}
	s.node = s.reached
	for _, prefix := range use.Prefixes {
		wanted := rule.List
		if prefix == markers.Keys || prefix == markers.Values {
			wanted = rule.Map
		}
		switch {
		case s.node.Kind != wanted:
			return "", fmt.Errorf("%s: needs a %s, but %s is of type %s", prefix, wanted, s.node, s.node.Kind)
		case prefix == markers.Keys:
			s.node = p.keyOf(s.node)
			continue
		case prefix == markers.Some:
			s.some = append(s.some, s.node)
		}
		s.node = s.node.Elem
	}
	s.fields = s.node.Fields
	if own, inlined := p.Version.Origin(s.stands).Inlined[s.actsAs]; inlined && s.node == s.stands {
		s.fields = own
	}

	declared := use.Marker
	if declared.Role == markers.OnField && !s.node.IsField() {
		return "put it on a field, or name one with path=", fmt.Errorf("applies to a field, and %s is not one", s.node)
	}
	if len(declared.Kinds) == 0 || slices.Contains(declared.Kinds, s.node.Kind) {
		return "", nil
	}
	if elem := s.node.Elem; elem != nil && slices.Contains(declared.Kinds, elem.Kind) && declared.Role != markers.OnField {
		prefix := map[rule.Kind]markers.Prefix{rule.List: markers.Items, rule.Map: markers.Values}[s.node.Kind]
		fix = fmt.Sprintf("for what the %s holds, write +cel:%s:%s", s.node.Kind, prefix, declared.Name)
	}
	kinds := each(declared.Kinds, func(k rule.Kind) string { return string(k) })
	return fix, fmt.Errorf("applies to %s, but %s is of type %s", rule.Words(kinds, "or"), s.node, s.node.Kind)
}

// keyOf returns a node that stands for the keys of a map. It is not part of the schema.
func (p *planner) keyOf(m *rule.Node) *rule.Node {
	if p.keys[m] == nil {
		p.keys[m] = &rule.Node{Kind: rule.String, Schema: &rule.Schema{Type: "string"}, Parent: m}
	}
	return p.keys[m]
}

func isKey(n *rule.Node) bool {
	return n.Parent != nil && n.Parent.Kind == rule.Map && n.Parent.Elem != n
}

// view returns a site as a marker's Build function sees it.
func (p *planner) view(s *site) markers.Site {
	return markers.Site{
		Use: s.marker.Use, Node: s.node, Fields: s.fields,
		Pointless: func(message string) {
			p.problems.Warnf(s.marker.Pos, diag.CodePointlessMarker, "+cel:%s: %s", s.marker.Use.Marker.Name, message)
		},
		Siblings: func(name string) []markers.Site { return each(p.siblings(s, name), p.view) },
	}
}

// siblings returns the uses of a marker on a site's node, and on the other fields of its struct. If the struct is
// made of inlined ones, the fields of the site's own come first, and hide the rest.
func (p *planner) siblings(s *site, name string) []*site {
	nodes := []*rule.Node{s.node}
	if s.node.IsField() {
		nodes = s.node.Parent.Fields
	}
	var all, own []*site
	for _, n := range nodes {
		for _, other := range p.sites[n] {
			if !other.marker.Is(name) {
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

func each[In, Out any](items []In, convert func(In) Out) []Out {
	out := make([]Out, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
