package rewrite

import (
	"bytes"
	"cmp"
	"go/format"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/files"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

// Sources holds the content of edited files by their paths. Any other file is as it is on disk.
type Sources map[string][]byte

// Files returns the edited files.
func (s Sources) Files() []files.File {
	var edited []files.File
	for _, path := range slices.Sorted(maps.Keys(s)) {
		edited = append(edited, files.File{Path: path, Content: s[path]})
	}
	return edited
}

// Edit returns the files that a fix changes.
func Edit(fix *diag.SuggestedFix) (Sources, error) {
	edited, _, err := Sources{}.with([]*diag.SuggestedFix{fix})
	return edited, err
}

// formatted is gofmt, but keeps the line ends. What does not parse stays as it is.
func formatted(source []byte) []byte {
	out, err := format.Source(source)
	if err != nil {
		return source
	}
	return bytes.ReplaceAll(out, []byte("\n"), []byte(lineEnd(source)))
}

func lineEnd(text []byte) string {
	if line, _, _ := bytes.Cut(text, []byte("\n")); bytes.HasSuffix(line, []byte("\r")) {
		return "\r\n"
	}
	return "\n"
}

// ownedEdit is an edit, and the fix that it is part of.
type ownedEdit struct {
	diag.TextEdit
	fix *diag.SuggestedFix
}

// authors says which fix wrote a line. Its keys have no column.
type authors map[diag.Position]*diag.SuggestedFix

// with returns the sources after some fixes, of which no two overlap.
func (s Sources) with(fixes []*diag.SuggestedFix) (Sources, authors, error) {
	byFile := map[string][]ownedEdit{}
	for _, fix := range fixes {
		for _, edit := range fix.Edits {
			byFile[edit.Start.File] = append(byFile[edit.Start.File], ownedEdit{edit, fix})
		}
	}
	edited, written := Sources{}, authors{}
	maps.Copy(edited, s)
	for path, edits := range byFile {
		content, isEdited := s[path]
		if !isEdited {
			var err error
			if content, err = os.ReadFile(path); err != nil {
				return nil, nil, err
			}
		}
		applied, byLine := apply(content, edits)
		// A comment can change how gofmt aligns the fields around it, and where it wants an empty line.
		if edited[path] = applied; bytes.Equal(formatted(content), content) {
			edited[path] = formatted(applied)
		}
		now := numberLines(edited[path])
		for text, line := range numberLines(applied) {
			if fix := byLine[line]; fix != nil && now[text] > 0 {
				written[diag.Position{File: path, Line: now[text]}] = fix
			}
		}
	}
	return edited, written, nil
}

// lineText tells a line from all others of its file, in a way that gofmt does not change.
type lineText struct {
	withoutSpaces string
	// earlier counts the lines before it that have the same text.
	earlier int
}

func numberLines(content []byte) map[lineText]int {
	numbers, seen, number := map[lineText]int{}, map[string]int{}, 0
	for line := range bytes.Lines(content) {
		text := string(bytes.Join(bytes.Fields(line), nil))
		number++
		numbers[lineText{text, seen[text]}] = number
		seen[text]++
	}
	return numbers
}

// apply makes the edits of one file, and says which fix wrote a line. Edits at the same place keep their order.
func apply(content []byte, edits []ownedEdit) ([]byte, map[int]*diag.SuggestedFix) {
	written := map[int]*diag.SuggestedFix{}
	starts := []int{0}
	for line := range bytes.Lines(content) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	offset := func(at diag.Position) int { return min(starts[min(at.Line, len(starts))-1]+at.Column-1, len(content)) }
	slices.SortStableFunc(edits, func(a, b ownedEdit) int {
		return cmp.Or(report.ComparePositions(a.Start, b.Start), report.ComparePositions(a.End, b.End))
	})

	var out []byte
	done, line := 0, 1
	for _, edit := range edits {
		start := offset(edit.Start)
		line += bytes.Count(content[done:start], []byte("\n"))
		for text := range strings.Lines(edit.NewText) {
			written[line] = edit.fix
			line += strings.Count(text, "\n")
		}
		out = append(append(out, content[done:start]...), strings.ReplaceAll(edit.NewText, "\n", lineEnd(content[start:]))...)
		done = offset(edit.End)
	}
	return append(out, content[done:]...), written
}
