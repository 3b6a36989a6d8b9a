package report

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
)

// Format is a way to print diagnostics.
type Format string

// The formats.
const (
	Text   Format = "text"
	JSON   Format = "json"
	GitHub Format = "github"
)

// Print writes the diagnostics to w, with file names relative to the working directory.
func (l List) Print(w io.Writer, format Format) error {
	shown := make(List, len(l))
	for i, d := range l {
		d.File, d.Caret.File = ShortPath(d.File), ShortPath(d.Caret.File)
		shown[i] = d
	}
	if format == JSON {
		return PrintJSON(w, shown)
	}
	var out strings.Builder
	text := newTextPrinter(w)
	for _, d := range shown {
		if format == GitHub {
			out.WriteString(Annotation(string(d.Severity), d.Position, string(d.Code), strings.TrimSpace(d.Message+"\n"+d.Fix)))
		} else {
			out.WriteString(text.render(d))
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// PrintJSON writes a list as indented JSON. An empty list is [], never null.
func PrintJSON[T any](w io.Writer, items []T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(append([]T{}, items...))
}

var (
	annotationText     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotation returns a GitHub Actions workflow command. The level is error, warning or notice.
func Annotation(level string, at diag.Position, title, message string) string {
	var place string
	if at.File != "" {
		place = "file=" + annotationProperty.Replace(filepath.ToSlash(at.File)) + ","
	}
	if at.Line > 0 {
		place += fmt.Sprintf("line=%d,col=%d,", at.Line, max(at.Column, 1))
	}
	return fmt.Sprintf("::%s %stitle=%s::%s\n", level, place, annotationProperty.Replace(title), annotationText.Replace(message))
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
