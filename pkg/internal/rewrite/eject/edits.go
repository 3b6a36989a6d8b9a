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

// editor collects edits.
type editor struct {
	edits
	// replacements are by the position of their marker. A later one wins.
	replacements map[diag.Position]*replacement
	// homes holds the position of the declaration that each marker stands on.
	homes map[diag.Position]diag.Position
}

// edits returns the edits for all that is not left.
func (e *ejector) edits(ctx context.Context) (edits, error) {
	translation, err := e.translator.Translate(ctx)
	if err != nil {
		return edits{}, err
	}
	ed := &editor{
		edits:        edits{fix: &diag.SuggestedFix{}},
		replacements: map[diag.Position]*replacement{}, homes: map[diag.Position]diag.Position{},
	}
	stays := e.staying()
	for _, pkg := range e.before.Packages {
		if pkg.Imported {
			continue
		}
		for _, m := range pkg.Continued {
			ed.replace(m, m.OnOneLine())
		}
		for _, decl := range pkg.Decls() {
			ed.clear(decl, stays)
		}
	}
	for _, m := range translation.Spent {
		ed.replace(m)
	}
	for _, m := range translation.Markers {
		ed.add(m)
	}
	for _, r := range ed.replacements {
		ed.fix.Edits = append(ed.fix.Edits, report.Replace(r.Span, r.lines...))
	}
	return ed.edits, nil
}

func (ed *editor) replace(m *schema.Span, lines ...string) {
	ed.replacements[m.Pos] = &replacement{m, lines}
}

// clear takes off a declaration what controller-gen cannot read, apart from the markers that stay.
func (ed *editor) clear(decl *schema.Decl, stays func(*schema.Marker) bool) {
	for _, repair := range decl.AllRepairs() {
		if repair.Respelt != "" {
			ed.replace(repair.Marker, repair.Respelt)
		}
	}
	for _, v := range decl.Validations {
		ed.homes[v.Pos] = decl.Pos
	}
	for _, m := range decl.Markers {
		ed.homes[m.Pos] = decl.Pos
		switch {
		case m.Has(markers.StartsGenerated):
			for _, generated := range append(m.Generated, m.Span) {
				ed.replace(generated)
			}
		case stays(m):
			ed.total++
		default:
			ed.total, ed.removed = ed.total+1, ed.removed+1
			ed.replace(m.Span)
		}
	}
}

// add writes a marker in the place of its source, if that stands on the same declaration, and else at the end of the comment.
func (ed *editor) add(m stock.Marker) {
	if r := ed.replacements[m.Source.Pos]; r != nil && ed.homes[m.Source.Pos] == m.Decl.Pos {
		r.lines = append(r.lines, m.Text)
	} else {
		ed.fix.Edits = append(ed.fix.Edits, report.Insert(m.Decl, m.Text))
	}
}

// staying returns the test for the +cel: markers that are not removed: those that are left, and the settings for them.
func (e *ejector) staying() func(*schema.Marker) bool {
	needsCrdcel, needsGuards := e.problems() != nil, slices.ContainsFunc(e.translator.Left(), stock.Leftover.IsConstraint)
	return func(m *schema.Marker) bool {
		switch {
		case e.translator.IsLeft(m.Span):
			return true
		case m.Use.Marker.Build != nil:
			return false
		case m.Has(markers.SetsRatchet), m.Has(markers.RatchetsItems):
			return needsGuards
		}
		return needsCrdcel
	}
}
