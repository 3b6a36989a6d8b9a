// Package reshape holds the two stages that change a CRD's trees. After them the trees are read-only.
//
// CRD makes one variant: it applies the feature gates, +cel:omit, +cel:loosen and +cel:trimDescriptions. Later stages
// see the tree that the sources would give if they had been edited so by hand, and only the error for a missing field
// tells why it is gone. Repair then mends what controller-gen gets wrong.
package reshape

import (
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// CRD reshapes the trees of a CRD, and returns it with the versions that are left. It is nil if none is.
func CRD(crd *schema.CRD, gates schema.Gates) (*schema.CRD, report.List) {
	variant, problems := withoutGatedVersions(crd, gates)
	if variant == nil {
		return nil, problems
	}
	for _, v := range variant.Versions {
		r := &reshaper{version: v, gates: gates, variants: map[*schema.Decl]*schema.Decl{}, loosened: map[loosening]bool{}}
		r.reshape()
		problems = append(problems, r.problems...)
	}
	return variant, problems
}

type reshaper struct {
	version *schema.Version
	gates   schema.Gates
	// variants holds the declarations without the markers that are spent or gated off.
	variants map[*schema.Decl]*schema.Decl
	loosened map[loosening]bool
	problems report.List
}

// edit is a marker of this stage, at one place where it acts.
type edit struct {
	schema.Target
	marker *schema.Marker
	// decl holds the marker.
	decl *schema.Decl
}

func isEdit(m *schema.Marker) bool {
	return m.Has(markers.Gates) || m.Has(markers.Omits) || m.Has(markers.Loosens) || m.Has(markers.TrimsDescriptions)
}

func (r *reshaper) reshape() {
	// All are found first, so that no path depends on what another marker removes.
	for _, e := range r.findEdits() {
		switch {
		case e.marker.Has(markers.Gates):
			r.gate(e)
		case e.marker.Has(markers.Omits):
			r.omit(e)
		case e.marker.Has(markers.Loosens):
			r.loosen(e)
		default:
			r.trim(e)
		}
	}
	r.warnOfIdleLoosenings()
	r.version.Package = r.variant(r.version.Package)
	for n := range r.version.Nodes() {
		r.replaceDecls(n, r.variant)
	}
}

func (r *reshaper) findEdits() []edit {
	var edits []edit
	for n := range r.version.Nodes() {
		for _, decl := range r.version.Origin(n).Decls {
			for _, m := range decl.Markers {
				if !isEdit(m) || !m.Has(markers.Gates) && !r.gates.Hold(m.GateTerms()) {
					continue
				}
				targets, err := r.version.Targets(n, decl, m)
				if err != nil {
					r.refuse(m, "%v", err)
				}
				for _, t := range targets {
					edits = append(edits, edit{t, m, decl})
				}
			}
		}
	}
	return edits
}

func (r *reshaper) refuse(m *schema.Marker, format string, args ...any) {
	r.problems.Errorf(m.Pos, diag.CodeInvalidMarker, "%s: %s", m.Name(), fmt.Sprintf(format, args...))
}

// variant returns a declaration without the markers that are spent or gated off. Other CRDs share the original.
func (r *reshaper) variant(decl *schema.Decl) *schema.Decl {
	if decl == nil {
		return nil
	}
	if known := r.variants[decl]; known != nil {
		return known
	}
	isGone := func(m *schema.Marker) bool { return isEdit(m) || !r.gates.Hold(m.GateTerms()) }
	changed := decl
	if pkg := r.variant(decl.Package); pkg != decl.Package || slices.ContainsFunc(decl.Markers, isGone) {
		changed = new(*decl)
		changed.Package, changed.Markers = pkg, slices.DeleteFunc(slices.Clone(decl.Markers), isGone)
	}
	r.variants[decl] = changed
	return changed
}

// replaceDecls changes the declarations of one node.
func (r *reshaper) replaceDecls(n *rule.Node, replace func(*schema.Decl) *schema.Decl) {
	origin := r.version.Origin(n)
	for _, decls := range [][]*schema.Decl{origin.Decls, origin.Keys} {
		for i, decl := range decls {
			replaced := replace(decl)
			if replaced == decl {
				continue
			}
			rules := r.version.StockRules(n)
			for j := range rules {
				if rules[j].Decl == decl {
					rules[j].Decl = replaced
				}
			}
			r.version.SetStockRules(n, rules)
			if fields, inlined := origin.Inlined[decl]; inlined {
				origin.Inlined[replaced] = fields
			}
			decls[i] = replaced
		}
	}
}
