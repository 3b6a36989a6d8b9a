// Package diag describes the problems that crdcel finds, as data.
package diag

import "fmt"

// Position is a place in a file. Lines and columns count from 1, columns in bytes; 0 means unknown.
type Position struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// String returns file:line:column, without the parts that are unknown.
func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Severity says whether a problem stops generation.
type Severity string

const (
	// Error means that the server would refuse the CRD, or that a marker cannot be honoured.
	Error Severity = "error"
	// Warning means that the CRD installs, but probably does not do what its author meant.
	Warning Severity = "warning"
)

// Code names a kind of problem. Codes are stable across releases.
type Code string

// Diagnostic is one problem.
type Diagnostic struct {
	Position
	Severity Severity `json:"severity"`
	Code     Code     `json:"code"`
	Message  string   `json:"message"`
	// Fix says how to mend the problem. It may have several lines.
	Fix string `json:"fix,omitempty"`
	// Caret is the exact spot of the mistake, when that is known.
	Caret Position `json:"caret,omitzero"`
	// End is just after the marker that the problem is about, when that is known.
	End Position `json:"end,omitzero"`
	// SuggestedFix is Fix as edits, where no choice is left to the author. It may be nil.
	SuggestedFix *SuggestedFix `json:"suggestedFix,omitempty"`
}

// SuggestedFix is some edits that belong together.
type SuggestedFix struct {
	Edits []TextEdit `json:"edits"`
	// Tightens says that verdicts change, mostly because a constraint comes into force. Any other fix leaves every verdict as it is.
	Tightens bool `json:"tightens,omitempty"`
	// AddsBounds says that the edits limit the size of lists, maps or strings, so that rules fit the cost budget.
	AddsBounds bool `json:"addsBounds,omitempty"`
}

// TextEdit replaces the text from Start to just before End.
type TextEdit struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
	// NewText ends its lines with \n, whatever the file does.
	NewText string `json:"newText"`
}

// String returns the diagnostic's one-line form.
func (d Diagnostic) String() string {
	place := d.Position.String()
	if place == "" {
		place = "crdcel"
	}
	return fmt.Sprintf("%s: %s: %s [%s]", place, d.Severity, d.Message, d.Code)
}
