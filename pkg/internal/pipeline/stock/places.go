package stock

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// place is where a stock marker can stand: on a declaration, or there with the prefix items:.
type place struct {
	decl     *schema.Decl
	forItems bool
}

// placeKey is equal for the same place in all versions, each of which may have its own copy of the declaration.
type placeKey struct {
	diag.Position
	forItems bool
}

func (p place) key() placeKey { return placeKey{p.decl.Pos, p.forItems} }

// holder returns what holds the stock markers that the place has already.
func (p place) holder() *schema.Decl {
	if p.forItems {
		return cmp.Or(p.decl.Items, &schema.Decl{})
	}
	return p.decl
}

func (p place) keyword(name string) *schema.Keyword { return p.holder().Keyword(name) }

// spell returns a marker as it is written at the place.
func (p place) spell(text string) string {
	if p.forItems {
		return strings.Replace(text, schema.ValidationPrefix, schema.ValidationPrefix+"items:", 1)
	}
	return text
}

// chainOf returns the places whose markers reach a node, from its field to its innermost type.
func (v *version) chainOf(n *rule.Node) (chain []place) {
	if n.Parent != nil && n.Parent.Kind == rule.List {
		// The prefix works only where the brackets are written, and only one level deep.
		if above := v.chainOf(n.Parent); len(above) > 0 && !above[len(above)-1].forItems {
			chain = append(chain, place{above[len(above)-1].decl, true})
		}
	}
	for _, decl := range v.OwnDecls(n) {
		chain = append(chain, place{decl: decl})
	}
	return chain
}

// placesOf returns those of a node's places that can get a marker.
func (v *version) placesOf(n *rule.Node) []place {
	return slices.DeleteFunc(v.chainOf(n), func(p place) bool {
		return p.decl.Package.Imported || p.decl.IsAlias || p.decl.SharesLine || !v.owns(p.decl) || schema.IsMetadata(n)
	})
}

// typeAfter returns the named type that a place gives a need's node, or nil if it spells the type out.
func typeAfter(n need, at place) *schema.Decl {
	chain := n.version.chainOf(n.node)
	if after := chain[slices.Index(chain, at)+1:]; len(after) > 0 && after[0].decl.Owner == nil {
		return after[0].decl
	}
	return n.version.Origin(n.node).WellKnown
}

// typeHint returns the marker that tells controller-gen the type of a need's node, or "" if it need not be told. It applies
// keywords before it looks into a named type, unless that is a list, a map, or a scalar of the same package.
func typeHint(n need, at place) string {
	named := typeAfter(n, at)
	needsType := n.keyword == "pattern" || slices.Contains(numericKeywords, n.keyword) || slices.Contains(sizeKeywords, n.keyword)
	if named == nil || !needsType || n.node.Elem != nil || at.keyword("type") != nil || at.keyword("x-kubernetes-int-or-string") != nil {
		return ""
	}
	isScalar := n.node.Kind != rule.Struct && !n.node.Schema.XIntOrString && n.version.Origin(n.node).WellKnown == nil
	if isScalar && named.Keyword("type") == nil && filepath.Dir(named.Pos.File) == filepath.Dir(at.decl.Pos.File) {
		return ""
	}
	return spellType(n.node)
}
