package report

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Format is a way to print diagnostics.
type Format string

// The formats.
const (
	Text   Format = "text"
	JSON   Format = "json"
	GitHub Format = "github"
)

// Print writes the diagnostics to a stream, and closes it.
func (l List) Print(stream *Stream) error {
	for _, d := range l {
		stream.Print(d)
	}
	return stream.Close()
}

// Stream prints diagnostics as they come, with file names relative to the working directory.
type Stream struct {
	out    *bufio.Writer
	format Format
	text   *textPrinter
	// separator precedes the next item of JSON.
	separator string
}

// NewStream returns a stream that must be closed.
func NewStream(w io.Writer, format Format, manifests Quoter) *Stream {
	return &Stream{out: bufio.NewWriter(w), format: format, text: newTextPrinter(w, manifests), separator: "["}
}

// Print prints a diagnostic. An error in writing comes up in Flush and Close.
func (s *Stream) Print(d diag.Diagnostic) {
	d = withShortPaths(d)
	var text string
	switch s.format {
	case JSON:
		item, _ := json.MarshalIndent(d, "  ", "  ") // Strings and numbers always encode.
		text, s.separator = s.separator+"\n  "+schema.PlainJSON(item), ","
	case GitHub:
		text = Annotation(string(d.Severity), d.Position, string(d.Code), strings.TrimSpace(d.Message+"\n"+d.Fix))
	default:
		text = s.text.render(d)
	}
	_, _ = s.out.WriteString(text)
}

func withShortPaths(d diag.Diagnostic) diag.Diagnostic {
	positions := []*diag.Position{&d.Position, &d.Caret, &d.End}
	if d.SuggestedFix != nil {
		d.SuggestedFix = new(*d.SuggestedFix)
		d.SuggestedFix.Edits = slices.Clone(d.SuggestedFix.Edits)
		for i := range d.SuggestedFix.Edits {
			positions = append(positions, &d.SuggestedFix.Edits[i].Start, &d.SuggestedFix.Edits[i].End)
		}
	}
	for _, at := range positions {
		at.File = ShortPath(at.File)
	}
	return d
}

// Flush writes what has been printed so far.
func (s *Stream) Flush() error { return s.out.Flush() }

// Close ends the output.
func (s *Stream) Close() error {
	if s.format == JSON {
		end := "\n]\n"
		if s.separator == "[" {
			end = "[]\n"
		}
		_, _ = s.out.WriteString(end)
	}
	return s.Flush()
}

// Result is what a command prints on standard output. Its JSON form is its own.
type Result interface {
	Text() string
	// Annotations returns commands for GitHub Actions.
	Annotations() string
}

// Write writes a command's result to w.
func Write(w io.Writer, format Format, result Result) error {
	var text string
	switch format {
	case JSON:
		encoded, err := json.MarshalIndent(result, "", "  ")
		if err != nil {
			return err
		}
		text = schema.PlainJSON(encoded) + "\n"
	case GitHub:
		text = result.Annotations()
	default:
		text = result.Text()
	}
	_, err := io.WriteString(w, text)
	return err
}

// MarshalList returns the JSON of a result that is a list. An empty one is [], never null.
func MarshalList[T any](items []T) ([]byte, error) { return Marshal(append([]T{}, items...)) }

// Marshal returns JSON on one line, with <, > and & as they are.
func Marshal[T any](v T) ([]byte, error) {
	encoded, err := json.Marshal(v)
	return []byte(schema.PlainJSON(encoded)), err
}

// ShortPath returns path relative to the working directory if it lies below it, and else as it is.
func ShortPath(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	dir, err := os.Getwd()
	if err != nil {
		return path
	}
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// Where returns a position as it should appear inside a message.
func Where(at diag.Position) string {
	return diag.Position{File: ShortPath(at.File), Line: at.Line}.String()
}
