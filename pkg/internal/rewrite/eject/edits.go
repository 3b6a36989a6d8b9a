package eject

import (
	"context"
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/stock"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// edits change the sources.
type edits struct {
	fix *diag.SuggestedFix
	// removed counts the +cel: markers that they remove, of total.
	removed, total int
}

// replacement is what takes the place of a marker.
type replacement struct {
	*schema.Span
	lines []string
}

// edits returns the edits for all that is not left.
func (e *ejector) edits(ctx context.Context) (edits, error) {
	all, err := e.translator.Translate(ctx)
	if err != nil {
		return edits{}, err
	}
	result := edits{fix: &diag.SuggestedFix{}}
	// A later replacement of a marker wins.
	replacements := map[diag.Position]*replacement{}
	replace := func(m *schema.Span, lines ...string) { replacements[m.Pos] = &replacement{m, lines} }
	// home holds the declaration of each marker that is removed, if it is known.
	home, stays := map[diag.Position]diag.Position{}, e.staying()
	for _, pkg := range e.before.Packages {
		if pkg.Imported {
			continue
		}
		for _, m := range pkg.Continued {
			replace(m, stock.OnOneLine(m))
		}
		for _, decl := range pkg.Decls() {
			for _, repair := range decl.AllRepairs() {
				if repair.Respelt != "" {
					replace(repair.Marker, repair.Respelt)
				}
			}
			for _, v := range decl.Validations {
				home[v.Pos] = decl.Pos
			}
			for _, m := range decl.Markers {
				for _, generated := range m.Generated {
					replace(generated)
				}
				if home[m.Pos] = decl.Pos; !stays(m) {
					replace(m.Span)
				}
				result.count(m, !stays(m))
			}
		}
	}
	for _, m := range all.Spent {
		replace(m)
	}
	for _, m := range all.Markers {
		if r := replacements[m.Source.Pos]; r != nil && home[m.Source.Pos] == m.Decl.Pos {
			r.lines = append(r.lines, m.Text)
		} else {
			result.fix.Edits = append(result.fix.Edits, report.Insert(m.Decl, m.Text))
		}
	}
	for _, r := range replacements {
		result.fix.Edits = append(result.fix.Edits, report.Replace(r.Span, r.lines...))
	}
	return result, nil
}

func (e *edits) count(m *schema.Marker, isRemoved bool) {
	if m.Has(markers.StartsGenerated) {
		return
	}
	if e.total++; isRemoved {
		e.removed++
	}
}

// staying returns the test for the +cel: markers that are not removed: those that are left, and the settings for them.
func (e *ejector) staying() func(*schema.Marker) bool {
	needsCrdcel, needsGuards := e.problems() != nil, slices.ContainsFunc(e.translator.Left(), stock.Leftover.IsConstraint)
	return func(m *schema.Marker) bool {
		switch {
		case e.translator.IsLeft(m.Span):
			return true
		case m.Use.Marker.Build != nil, m.Has(markers.StartsGenerated):
			return false
		case m.Has(markers.SetsRatchet), m.Has(markers.RatchetsItems):
			return needsGuards
		}
		return needsCrdcel
	}
}
