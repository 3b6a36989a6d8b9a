// Package schema is the model that the pipeline's stages share: CRD versions as trees of nodes, and for each node the
// declarations and markers that it comes from.
package schema

import (
	"strconv"
	"strings"
	"unicode/utf8"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
)

// Decl is a Go package, type or field, or a node of a CRD that was read from YAML.
type Decl struct {
	// Name is "Spec" for a type, and "Spec.Port" for a field.
	Name    string
	Pos     diag.Position
	Markers []*Marker
	// Owner is the struct type that declares a field.
	Owner   *Decl
	Package *Decl
	// Imported marks a package that the user did not name, and probably cannot edit.
	Imported bool
	// Items holds the +kubebuilder:validation:items: markers, which are about another node.
	Items *Decl
}

// Setting returns the last use of a +cel: marker that is about the declaration itself, or nil.
func (d *Decl) Setting(name string) *Marker {
	var found *Marker
	if d != nil {
		for _, m := range d.Markers {
			if m.Is(name) && !m.Use.Moved() {
				found = m
			}
		}
	}
	return found
}

// Marker is one marker comment, or one keyword or rule of a CRD that was read from YAML.
type Marker struct {
	Pos diag.Position
	// Text runs from the "+" on, with continuation lines joined.
	Text string
	// Pieces say where each line of Text stands.
	Pieces []Piece

	// Use is set for a +cel: marker.
	Use *markers.Use
	// Keyword is the OpenAPI keyword that a stock marker sets.
	Keyword string
	// Enum holds the values of a stock Enum marker.
	Enum []apiextensionsv1.JSON
	// Rules holds the text of the rules that a stock marker writes.
	Rules []string
	// Names are the fields that those rules read, if controller-tools composed them.
	Names []string
	// Unchecked says that controller-tools could not tell whether Keyword suits the type.
	Unchecked bool
	// Repair says what crdcel does for a stock marker that controller-gen loses or fails on.
	Repair string
}

// Piece is a part of a marker's text that stands on one line.
type Piece struct {
	Offset int
	Pos    diag.Position
}

// Is reports whether this is a use of the +cel: marker of that name.
func (m *Marker) Is(name string) bool { return m.Use != nil && m.Use.Marker.Name == name }

// At returns the position of a byte of Text.
func (m *Marker) At(offset int) diag.Position {
	var at diag.Position
	for _, piece := range m.Pieces {
		if piece.Offset <= offset {
			at = piece.Pos
			at.Column += offset - piece.Offset
		}
	}
	return at
}

// Inside returns the position of a character of a string that the marker holds, such as a rule. The result is zero
// if the marker does not spell the string out.
func (m *Marker) Inside(value string, character int) diag.Position {
	runes := []rune(value)
	before := string(runes[:min(max(character, 0), len(runes))])
	for start := strings.IndexByte(m.Text, '"'); start >= 0; {
		quoted, err := strconv.QuotedPrefix(m.Text[start:])
		if err != nil {
			break
		}
		if text, _ := strconv.Unquote(quoted); text == value {
			rest := quoted[1:]
			for range utf8.RuneCountInString(before) {
				_, _, rest, _ = strconv.UnquoteChar(rest, '"')
			}
			return m.At(start + len(quoted) - len(rest))
		}
		next := strings.IndexByte(m.Text[start+len(quoted):], '"')
		if next < 0 {
			break
		}
		start += len(quoted) + next
	}
	if start := strings.Index(m.Text, value); start >= 0 {
		return m.At(start + len(before))
	}
	return diag.Position{}
}

// ForItems returns the name of the stock marker that does for a list's items what m does for a value.
func ForItems(m *Marker) string {
	return "+kubebuilder:validation:items:" + strings.ToUpper(m.Keyword[:1]) + m.Keyword[1:]
}

// CurlyQuotesFix is the cure for quotes that a formatter has changed.
const CurlyQuotesFix = "in a type's doc comment gofmt turns '' into ” and two backticks into “; write an empty string as \\\"\\\", or test size()"
