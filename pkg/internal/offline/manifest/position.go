package manifest

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	yamlv3 "go.yaml.in/yaml/v3"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Pos returns where a field stands, given a path as the server writes it, such as spec.rules[0].name. For a field
// that is absent, it is where the nearest one above it stands.
func (d Document) Pos(path string) diag.Position {
	at, _ := d.find(d.syntax, path)
	return d.position(at)
}

func (d Document) position(n *yamlv3.Node) diag.Position {
	if n == nil {
		return d.text.position(d.text.firstLine(), 0)
	}
	l := d.line(n.Line)
	return d.text.position(l.number, l.offset(l.skipped+n.Column-1))
}

// position takes a line of the text, and an offset in that.
func (t Text) position(line, offset int) diag.Position {
	if line == 1 {
		offset += t.column - 1
	}
	return diag.Position{File: t.File, Line: t.line + line - 1, Column: offset + 1}
}

// line is a line as the parser counts them. For that, some Unicode characters end one too, so that several can share a
// line of the file.
type line struct {
	// number and text are those of the file's line, and skipped counts the characters of it that come before this one.
	number, skipped int
	text            string
	// starts holds the offset of each character, unless all are ASCII.
	starts []int32
}

func linesOf(text []byte) []line {
	var lines []line
	for i, text := range strings.Split(string(text), "\n") {
		l, skips := line{number: i + 1, text: text}, []int{0}
		if utf8.RuneCountInString(text) < len(text) {
			for start, r := range text {
				if l.starts = append(l.starts, int32(start)); strings.ContainsRune("\u0085\u2028\u2029", r) {
					skips = append(skips, len(l.starts))
				}
			}
		}
		for _, l.skipped = range skips {
			lines = append(lines, l)
		}
	}
	return lines
}

// offset returns where a character starts. The parser counts characters, and a position bytes.
func (l line) offset(character int) int {
	switch {
	case l.starts == nil:
		return min(character, len(l.text))
	case character < len(l.starts):
		return int(l.starts[character])
	}
	return len(l.text)
}

// line returns a line of the document by the parser's number for it.
func (d Document) line(number int) line {
	if lines := d.lines(); number <= len(lines) {
		return lines[number-1]
	}
	return line{number: number}
}

// PathAt returns the keys and indexes that lead to what is written at a position: the last field or item that starts on its line, at
// or before it. It is nil if there is none.
func (d Document) PathAt(at diag.Position) (found []string) {
	var visit func(n *yamlv3.Node, path []string)
	visit = func(n *yamlv3.Node, path []string) {
		for _, e := range entries(n) {
			start, longer := d.position(e.key), append(slices.Clip(path), e.name)
			if start.Line == at.Line && start.Column <= at.Column {
				found = longer
			}
			if start.Line <= at.Line && e.value.Alias == nil {
				visit(e.value, longer)
			}
		}
	}
	visit(d.syntax, nil)
	return found
}

// find follows a path as far as it can. It returns the key or item that it reached, and the value there.
func (d Document) find(n *yamlv3.Node, path string) (at, value *yamlv3.Node) {
	if n == nil || path == "" {
		return n, n
	}
	for _, split := range schema.Splits(path) {
		name, rest := split.Name, split.Rest
		if next, found := d.entriesByName(n)[name]; found {
			if at, value = d.find(next.value, rest); at == next.value {
				at = next.key
			}
			return at, value
		}
	}
	return n, n
}

// entriesByName indexes a node once, since a list or map can have an error in each of thousands of entries.
func (d Document) entriesByName(n *yamlv3.Node) map[string]entry {
	if known, found := d.indexes.Load(n); found {
		return known.(map[string]entry)
	}
	index := map[string]entry{}
	for _, e := range slices.Backward(entries(n)) {
		index[e.name] = e
	}
	d.indexes.Store(n, index)
	return index
}

type entry struct {
	name       string
	key, value *yamlv3.Node
}

// entries returns the items of a sequence, or the pairs of a mapping followed by those that it merges.
func entries(n *yamlv3.Node) []entry {
	if n == nil {
		return nil
	}
	if n.Alias != nil {
		return entries(n.Alias)
	}
	var own, merged []entry
	for i, child := range n.Content {
		switch {
		case n.Kind == yamlv3.SequenceNode:
			own = append(own, entry{strconv.Itoa(i), child, child})
		case i%2 == 1:
		case child.Value != "<<":
			own = append(own, entry{child.Value, child, n.Content[i+1]})
		case n.Content[i+1].Kind == yamlv3.SequenceNode:
			for _, source := range n.Content[i+1].Content {
				merged = append(merged, entries(source)...)
			}
		default:
			merged = append(merged, entries(n.Content[i+1])...)
		}
	}
	return append(own, merged...)
}
