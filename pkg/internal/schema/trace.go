package schema

import (
	"iter"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Markers visits the markers that stand on a node, from the field's to the innermost type's.
func (v *Version) Markers(n *rule.Node) iter.Seq2[*Decl, *Marker] {
	return func(yield func(*Decl, *Marker) bool) {
		for _, decl := range v.Origin(n).Decls {
			for _, m := range decl.Markers {
				if !yield(decl, m) {
					return
				}
			}
		}
	}
}

// Decl returns the declaration nearest to a node.
func (v *Version) Decl(n *rule.Node) *Decl {
	for ; n != nil; n = n.Parent {
		if decls := v.Origin(n).Decls; len(decls) > 0 {
			return decls[0]
		}
	}
	return &Decl{}
}

// KeywordPos returns the position of the marker that sets a keyword on a node, or else of the node's declaration.
func (v *Version) KeywordPos(n *rule.Node, keyword string) diag.Position {
	for _, m := range v.Markers(n) {
		if m.Keyword == keyword && keyword != "" {
			return m.Pos
		}
	}
	return v.Decl(n).Pos
}

// Written is a rule that was in the schema before crdcel added any.
type Written struct {
	Node   *rule.Node
	Rule   *apiextensionsv1.ValidationRule
	Decl   *Decl
	Marker *Marker
}

// WrittenRules returns the rules that are in the schema, each with the marker that wrote it.
func (v *Version) WrittenRules() []Written {
	var all []Written
	for n := range v.Nodes() {
		for i := range n.Schema.XValidations {
			decl, m := v.ruleSource(n, i)
			all = append(all, Written{Node: n, Rule: &n.Schema.XValidations[i], Decl: decl, Marker: m})
		}
	}
	return all
}

func (v *Version) ruleSource(n *rule.Node, index int) (*Decl, *Marker) {
	text := n.Schema.XValidations[index].Rule
	earlier := 0
	for _, other := range n.Schema.XValidations[:index] {
		if other.Rule == text {
			earlier++
		}
	}
	// +k8s:immutable also writes a rule on the struct that holds its field, after the struct's own markers.
	for _, holder := range append([]*rule.Node{n}, n.Fields...) {
		for decl, m := range v.Markers(holder) {
			own := len(m.Rules) > 0 && m.Rules[0] == text
			if holder == n && own || holder != n && !own && slices.Contains(m.Rules, text) {
				if earlier--; earlier < 0 {
					return decl, m
				}
			}
		}
	}
	decl := v.Decl(n)
	return decl, &Marker{Pos: decl.Pos}
}
