package schema

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
)

// Span is a marker comment or a line of YAML, and where it stands.
type Span struct {
	Pos diag.Position
	// Text runs from a marker's "+" on, with continuation lines joined.
	Text string
	// Lines say where each line of Text stands.
	Lines []Line
	// Trailing says that code precedes it on its line. It is known once the whole package has been read.
	Trailing bool
}

// Line is the part of a span's text, from Offset on, that stands on one line.
type Line struct {
	Offset int
	Pos    diag.Position
}

// At returns the position of a byte of Text.
func (s *Span) At(offset int) diag.Position {
	var at diag.Position
	for _, line := range s.Lines {
		if line.Offset <= offset {
			at = line.Pos
			at.Column += offset - line.Offset
		}
	}
	return at
}

// End returns the position just after the span.
func (s *Span) End() diag.Position { return s.At(len(s.Text)) }

// InString returns the position of a character of a string that the span holds, such as a rule. The result is zero
// if the span does not spell the string out.
func (s *Span) InString(value string, character int) diag.Position {
	runes := []rune(value)
	before := string(runes[:min(max(character, 0), len(runes))])
	for start := strings.IndexByte(s.Text, '"'); start >= 0; {
		quoted, err := strconv.QuotedPrefix(s.Text[start:])
		if err != nil {
			break
		}
		if text, _ := strconv.Unquote(quoted); text == value {
			rest := quoted[1:]
			for range utf8.RuneCountInString(before) {
				_, _, rest, _ = strconv.UnquoteChar(rest, '"')
			}
			return s.At(start + len(quoted) - len(rest))
		}
		next := strings.IndexByte(s.Text[start+len(quoted):], '"')
		if next < 0 {
			break
		}
		start += len(quoted) + next
	}
	if start := strings.Index(s.Text, value); start >= 0 {
		return s.At(start + len(before))
	}
	return diag.Position{}
}

// CurlyQuotesFix is the fix for quotes that a formatter has changed.
const CurlyQuotesFix = "in a type's doc comment gofmt turns '' into ” and two backticks into “; " +
	"write an empty string as \\\"\\\", or test size()"

// QuotedText matches a value in quotes or backticks.
var QuotedText = regexp.MustCompile("\"(\\\\.|[^\"\\\\])*\"|`[^`]*`")

// OnOneLine returns a marker without its continuation lines, quoted so that gofmt leaves it alone.
func (s *Span) OnOneLine() string {
	return QuotedText.ReplaceAllStringFunc(s.Text, func(part string) string {
		if text, err := strconv.Unquote(part); err == nil && (strings.Contains(part, "''") || strings.Contains(part, "``")) {
			return markers.Quote(text)
		}
		return part
	})
}
