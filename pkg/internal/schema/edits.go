package schema

import (
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
)

// InGo reports whether the span is a comment in a Go file, and so can be edited.
func (s *Span) InGo() bool { return len(s.Lines) > 0 && strings.HasSuffix(s.Pos.File, ".go") }

// End returns the position just after the span.
func (s *Span) End() diag.Position { return s.At(len(s.Text)) }

// Replace returns the edit that puts some markers, or none, in the place of one that has its lines to itself.
func (s *Span) Replace(markers ...string) diag.TextEdit {
	if len(markers) == 0 {
		return diag.TextEdit{Start: lineStart(s.Pos, 0), End: lineStart(s.End(), 1)}
	}
	return diag.TextEdit{Start: s.At(0), End: s.End(), NewText: strings.Join(markers, "\n"+commentStart(s.Pos))}
}

// ReplacePart returns the edit that replaces the first occurrence of some text in the span.
func (s *Span) ReplacePart(old, replacement string) diag.TextEdit {
	start := strings.Index(s.Text, old)
	return diag.TextEdit{Start: s.At(start), End: s.At(start + len(old)), NewText: replacement}
}

// Insert returns the edit that adds a marker to a declaration that is the first thing on its line.
func (d *Decl) Insert(marker string) diag.TextEdit {
	return diag.TextEdit{Start: lineStart(d.Pos, 0), End: lineStart(d.Pos, 0), NewText: commentStart(d.Pos) + marker + "\n"}
}

func lineStart(at diag.Position, later int) diag.Position {
	return diag.Position{File: at.File, Line: at.Line + later, Column: 1}
}

func commentStart(at diag.Position) string { return strings.Repeat("\t", at.Column-1) + "// " }
