// Package manifest reads YAML and JSON files as kubectl does, and knows on which line each field stands.
package manifest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/crdcel/crdcel/pkg/diag"
)

// The limits on one document.
const (
	maxBytes = 16 << 20
	maxDepth = 200
)

// Error is input that cannot be read.
type Error struct {
	Pos     diag.Position
	Message string
}

func (e *Error) Error() string { return e.Pos.String() + ": " + e.Message }

// Text is one document of a file, not yet parsed.
type Text struct {
	File string
	// Line is the line of the file on which Bytes start.
	Line  int
	Bytes []byte
}

// Stdin is the path that stands for standard input.
const Stdin = "-"

// IsManifestName reports whether a file that is found in a folder is read.
func IsManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// Read visits the documents of files, of the folders' files at any depth, and of standard input. It goes on after an
// error, and holds only one document at a time.
func Read(paths []string, stdin io.Reader) iter.Seq2[Text, *Error] {
	return func(yield func(Text, *Error) bool) {
		for _, path := range paths {
			if path == Stdin && stdin != nil {
				if !split("<stdin>", stdin, yield) {
					return
				}
			} else if !readPath(path, yield) {
				return
			}
		}
	}
}

func readPath(path string, yield func(Text, *Error) bool) bool {
	fail := func(err error) bool {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return yield(Text{}, &Error{diag.Position{File: path}, err.Error()})
	}
	file, err := os.Open(path)
	if err != nil {
		return fail(err)
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && !info.IsDir() {
		return split(path, file, yield)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return fail(err)
	}
	for _, entry := range entries {
		wanted := entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") || !entry.IsDir() && IsManifestName(entry.Name())
		if wanted && !readPath(filepath.Join(path, entry.Name()), yield) {
			return false
		}
	}
	return true
}

// Split visits the documents of one stream, as Read does.
func Split(name string, r io.Reader) iter.Seq2[Text, *Error] {
	return func(yield func(Text, *Error) bool) { split(name, r, yield) }
}

func split(name string, r io.Reader, yield func(Text, *Error) bool) bool {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxBytes+2)
	lines.Split(scanLines)
	text, number := Text{File: name, Line: 1}, 0
	tooLarge := func() *Error {
		return &Error{diag.Position{File: name, Line: text.Line}, "the document is larger than 16 MiB; split it, or dump one namespace or kind at a time"}
	}
	flush := func() bool {
		defer func() { text = Text{File: name, Line: number} }()
		if len(text.Bytes) > maxBytes {
			return yield(Text{}, tooLarge())
		}
		return len(content(text.Bytes)) == 0 || yield(text, nil)
	}
	for lines.Scan() {
		number++
		// Files that were joined with cat can have a byte-order mark each.
		line := bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff"))
		if isMarker(line, "---") || isMarker(line, "...") {
			if !flush() {
				return false
			}
			line = append([]byte("   "), line[3:]...)
		} else if startsNextJSON(text.Bytes, line) && !flush() {
			return false
		}
		if len(text.Bytes) <= maxBytes {
			text.Bytes = append(append(text.Bytes, line...), '\n')
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return yield(Text{}, tooLarge())
	case err != nil:
		return yield(Text{}, &Error{diag.Position{File: name}, fmt.Sprint(err)})
	}
	return flush()
}

// scanLines ends a line where YAML does: at LF, CRLF or a lone CR.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	switch end := bytes.IndexAny(data, "\r\n"); {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	default:
		return end + 1, data[:end], nil
	}
}

func isMarker(line []byte, marker string) bool {
	rest, found := bytes.CutPrefix(line, []byte(marker))
	return found && (len(rest) == 0 || bytes.ContainsAny(rest[:1], " \t#"))
}

// startsNextJSON reports whether line starts another object in a stream of JSON, such as jq writes.
func startsNextJSON(before, line []byte) bool {
	return bytes.HasPrefix(line, []byte("{")) && bytes.HasSuffix(bytes.TrimSpace(before), []byte("}")) && json.Valid(before)
}

// content returns a document from its first line that is not empty, a comment or a directive.
func content(text []byte) []byte {
	for line := range bytes.Lines(text) {
		if trimmed := bytes.TrimSpace(line); len(trimmed) > 0 && trimmed[0] != '#' && line[0] != '%' {
			break
		}
		text = text[len(line):]
	}
	return text
}
