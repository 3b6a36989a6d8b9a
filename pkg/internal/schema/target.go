package schema

import (
	"errors"
	"fmt"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Target is a place where a marker acts, before its prefixes.
type Target struct {
	// ActsAs is the declaration that holds the marker, or the type that within= names. Start is its node.
	ActsAs *Decl
	Start  *rule.Node
	// Node is where path= leads from Start.
	Node *rule.Node
}

// Targets follows the within= and path= of a marker in one of a node's declarations. What lies in a field that is gated
// off or omitted is left out, because that takes its markers with it.
func (v *Version) Targets(n *rule.Node, decl *Decl, m *Marker) ([]Target, error) {
	modifiers := m.Use.Modifiers()
	starts := []Target{{ActsAs: decl, Start: n}}
	if modifiers.Has("within") {
		var err error
		if starts, err = v.usesOf(modifiers.Text("within"), n, reachesKeys(m)); err != nil {
			return nil, err
		}
	}
	var targets []Target
	for _, t := range starts {
		var err error
		if t.Node = t.Start; modifiers.Has("path") {
			t.Node, err = t.Start.Find(modifiers.Text("path"))
		}
		if err == nil {
			targets = append(targets, t)
		} else if !errors.Is(err, rule.ErrRemoved) {
			return nil, err
		}
	}
	return targets, nil
}

// reachesKeys reports whether a marker can be about the keys of a map. They have no schema, and never change.
func reachesKeys(m *Marker) bool { return m.Use.Marker.Role == markers.OnValue }

// usesOf finds a Go type at and below a node.
func (v *Version) usesOf(typeName string, n *rule.Node, inKeys bool) ([]Target, error) {
	var found []Target
	var names []string
	wasRemoved := false
	look := func(at *rule.Node, decls ...*Decl) {
		for _, t := range decls {
			if t == nil || t.Owner != nil || t.Package == nil {
				continue
			}
			if names = append(names, t.Name); t.IsNamed(typeName) {
				found = append(found, Target{ActsAs: t, Start: at})
			}
		}
	}
	for below := range Subtree(n) {
		if below.TooDeep {
			continue
		}
		origin := v.Origin(below)
		look(below, origin.Decls...)
		look(below, origin.WellKnown)
		if inKeys && below.Kind == rule.Map {
			look(below.Key, origin.Keys...)
		}
		for _, removed := range origin.Removed {
			_, err := v.usesOf(typeName, removed, inKeys)
			wasRemoved = wasRemoved || err == nil
		}
	}
	if len(found) == 0 && !wasRemoved {
		return nil, fmt.Errorf("within=: %s holds no value of a Go type %s%s", n, typeName, rule.DidYouMean(typeName, names))
	}
	return found, nil
}

// Fields returns the fields of the target's node; for an inlined struct, only those that it brings.
func (v *Version) Fields(t Target) (fields []*rule.Node, inlined bool) {
	if own, inlined := v.Origin(t.Start).Inlined[t.ActsAs]; inlined && t.Node == t.Start {
		return own, true
	}
	return t.Node.Fields, false
}
