package lsp

import (
	"strings"
	"sync"
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"github.com/crdcel/crdcel/pkg/diag"
)

// text is the content of a file. It converts between crdcel's positions, which count bytes from 1, and the protocol's, which count
// UTF-16 code units from 0.
type text struct {
	content string
	lines   func() []string
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func newText(content string) text {
	return text{content, sync.OnceValue(func() []string { return strings.Split(lineEnds.Replace(content), "\n") })}
}

// line returns one by its number from 1, without its end. Past the last it is "".
func (t text) line(number int) string {
	if number < 1 || number > len(t.lines()) {
		return ""
	}
	return t.lines()[number-1]
}

// before returns the part of a position's line that comes before it.
func (t text) before(at diag.Position) string {
	line := t.line(at.Line)
	return line[:min(max(at.Column-1, 0), len(line))]
}

func (t text) toProtocol(at diag.Position) protocol.Position {
	// An editor shows no byte-order mark.
	units := len(utf16.Encode([]rune(strings.TrimPrefix(t.before(at), "\ufeff"))))
	return protocol.Position{Line: uint32(max(at.Line-1, 0)), Character: uint32(units)} //nolint:gosec // Neither is negative.
}

func (t text) rangeOf(start, end diag.Position) protocol.Range {
	return protocol.Range{Start: t.toProtocol(start), End: t.toProtocol(end)}
}

func (t text) fromProtocol(path string, at protocol.Position) diag.Position {
	number := int(at.Line) + 1
	units := utf16.Encode([]rune(t.line(number)))
	return diag.Position{File: path, Line: number, Column: len(string(utf16.Decode(units[:min(int(at.Character), len(units))]))) + 1}
}

// endOfLine returns the position after the last character of a position's line that is no space.
func (t text) endOfLine(at diag.Position) diag.Position {
	at.Column = max(at.Column, len(strings.TrimRight(t.line(at.Line), " \t"))+1)
	return at
}

// withLineEnds gives new text the line ends that the file has.
func (t text) withLineEnds(added string) string {
	if strings.HasPrefix(t.content[len(t.line(1)):], "\r\n") {
		return strings.ReplaceAll(added, "\n", "\r\n")
	}
	return added
}
