package report

import (
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// IsEditable reports whether a span is a comment that has its lines of a Go file to itself.
func IsEditable(s *schema.Span) bool {
	return len(s.Lines) > 0 && !s.Trailing && strings.HasSuffix(s.Pos.File, ".go")
}

// Correct makes a diagnostic's fix the comment lines that should take the place of a marker. The CRD changes with them.
func Correct(d *diag.Diagnostic, s *schema.Span, lines ...string) {
	if d.Fix = "write " + lines[0]; len(lines) > 1 {
		d.Fix = "write each on a line of its own:\n" + strings.Join(lines, "\n")
	}
	if IsEditable(s) {
		d.SuggestedFix = &diag.SuggestedFix{Edits: []diag.TextEdit{Replace(s, lines...)}, Tightens: true}
	}
}

// Addition returns the fix that adds a marker to a declaration, or nil if there is no line for it. The CRD changes with it.
func Addition(d *schema.Decl, marker string) *diag.SuggestedFix {
	if d.Package == nil || d.SharesLine {
		return nil
	}
	return &diag.SuggestedFix{Edits: []diag.TextEdit{Insert(d, marker)}, Tightens: true}
}

// Removal returns the fix for a marker that has no effect, or nil.
func Removal(s *schema.Span) *diag.SuggestedFix {
	if !IsEditable(s) {
		return nil
	}
	return &diag.SuggestedFix{Edits: []diag.TextEdit{Replace(s)}}
}

// Replace returns the edit that puts some markers, or none, in the place of one.
func Replace(s *schema.Span, lines ...string) diag.TextEdit {
	if len(lines) == 0 && s.Trailing {
		return diag.TextEdit{Start: s.Pos, End: s.End()}
	}
	if len(lines) == 0 {
		return diag.TextEdit{Start: lineStart(s.Pos, 0), End: lineStart(s.End(), 1)}
	}
	return diag.TextEdit{Start: s.At(0), End: s.End(), NewText: strings.Join(lines, "\n"+commentStart(s.Pos))}
}

// Insert returns the edit that adds markers to a declaration that is the first thing on its line. They go above any that
// are generated.
func Insert(d *schema.Decl, lines ...string) diag.TextEdit {
	at := d.Start
	if generated := d.Setting(markers.StartsGenerated); generated != nil {
		at = generated.Pos
	}
	text := commentStart(at) + strings.Join(lines, "\n"+commentStart(at)) + "\n"
	return diag.TextEdit{Start: lineStart(at, 0), End: lineStart(at, 0), NewText: text}
}

func lineStart(at diag.Position, later int) diag.Position {
	return diag.Position{File: at.File, Line: at.Line + later, Column: 1}
}

func commentStart(at diag.Position) string { return strings.Repeat("\t", at.Column-1) + "// " }

// EarlierBounds is the fix of a diagnostic whose bounds are too many to list again.
const EarlierBounds = "add the bounds that the other diagnostics about this CRD list"

// IgnoreMarker returns the marker that waives a code.
func IgnoreMarker(code diag.Code) string {
	return markers.New("ignore").With("", string(code)).String()
}
