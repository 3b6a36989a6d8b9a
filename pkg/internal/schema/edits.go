package schema

import (
	"strconv"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
)

// Editable reports whether the span is a comment that has its lines of a Go file to itself.
func (s *Span) Editable() bool {
	return len(s.Lines) > 0 && !s.Trailing && strings.HasSuffix(s.Pos.File, ".go")
}

// Correct makes a diagnostic's fix the comment lines that should take the place of a marker. The CRD changes with them.
func (s *Span) Correct(d *diag.Diagnostic, lines ...string) {
	if d.Fix = "write " + lines[0]; len(lines) > 1 {
		d.Fix = "write each on a line of its own:\n" + strings.Join(lines, "\n")
	}
	if s.Editable() {
		d.SuggestedFix = &diag.SuggestedFix{Edits: []diag.TextEdit{s.Replace(lines...)}, Tightens: true}
	}
}

// Removal returns the fix for a marker that has no effect, or nil.
func (s *Span) Removal() *diag.SuggestedFix {
	if !s.Editable() {
		return nil
	}
	return &diag.SuggestedFix{Edits: []diag.TextEdit{s.Replace()}}
}

// End returns the position just after the span.
func (s *Span) End() diag.Position { return s.At(len(s.Text)) }

// Replace returns the edit that puts some markers, or none, in the place of one that has its lines to itself.
func (s *Span) Replace(markers ...string) diag.TextEdit {
	if len(markers) == 0 {
		return diag.TextEdit{Start: lineStart(s.Pos, 0), End: lineStart(s.End(), 1)}
	}
	return diag.TextEdit{Start: s.At(0), End: s.End(), NewText: strings.Join(markers, "\n"+commentStart(s.Pos))}
}

// Insert returns the edit that adds a marker to a declaration that is the first thing on its line.
func (d *Decl) Insert(marker string) diag.TextEdit {
	return diag.TextEdit{Start: lineStart(d.Pos, 0), End: lineStart(d.Pos, 0), NewText: commentStart(d.Pos) + marker + "\n"}
}

func lineStart(at diag.Position, later int) diag.Position {
	return diag.Position{File: at.File, Line: at.Line + later, Column: 1}
}

func commentStart(at diag.Position) string { return strings.Repeat("\t", at.Column-1) + "// " }

// gofmt turns these pairs into curly quotes in the doc comment of a type.
var safeFromGofmt = strings.NewReplacer("''", `'\x27`, "``", "`\\x60")

// QuoteInMarker quotes the value of a marker's argument, with as few escapes as it can.
func QuoteInMarker(text string) string {
	if strings.ContainsAny(text, `"\`) && strconv.CanBackquote(text) && !strings.Contains(text, "''") && !strings.Contains(text, "\t") {
		return "`" + text + "`"
	}
	return safeFromGofmt.Replace(strconv.Quote(text))
}
