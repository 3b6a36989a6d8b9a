package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/crdcel/crdcel/pkg/diag"
)

// The limits on one document, or on one item of a List.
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

// Text is one document of a file, or one item of a large List, not yet parsed.
type Text struct {
	File string
	// InFolder says that nobody named the file, so that it may hold anything.
	InFolder bool
	Bytes    []byte
	// line and column are where Bytes start in the file.
	line, column int
	// list is set for an item.
	list *header
}

// Split visits the documents of one stream, as Input.Read does.
func Split(name string, r io.Reader) iter.Seq2[Text, *Error] {
	return func(yield func(Text, *Error) bool) { newSplitter(Text{File: name}, r, yield).run() }
}

// AsUTF8 reads text that is UTF-8, with a byte-order mark or without, or UTF-16 with one.
func AsUTF8(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// splitter cuts a stream into documents, and those into the pieces that an assembler takes.
type splitter struct {
	in *bufio.Reader
	// next is an empty text at the next byte, and piece what has been read since the last cut.
	next, piece Text
	outline     outline
	assembler
}

func newSplitter(origin Text, r io.Reader, yield func(Text, *Error) bool) *splitter {
	origin.line, origin.column = 1, 1
	return &splitter{
		in: bufio.NewReader(AsUTF8(r)), next: origin, piece: origin,
		assembler: assembler{visit: yield, wholeBytes: wholeBytes, maxBytes: maxBytes},
	}
}

// run returns false once yield has.
func (s *splitter) run() bool {
	for !s.stopped {
		if s.next.column == 1 {
			s.startLine()
		}
		c, err := s.readByte()
		if errors.Is(err, io.EOF) {
			s.cut(startOfDocument)
			break
		} else if err != nil {
			s.yield(Text{}, &Error{diag.Position{File: s.next.File}, err.Error()})
			break
		}
		if at := s.outline.beforeByte(c); at != noBoundary {
			s.cut(at)
		}
		if len(s.piece.Bytes) <= s.maxBytes {
			s.piece.Bytes = append(s.piece.Bytes, c)
		}
		s.next.advance(c)
	}
	return !s.stopped
}

func (t *Text) advance(c byte) {
	if t.column++; c == '\n' {
		t.line, t.column = t.line+1, 1
	}
}

// readByte gives LF for each of YAML's line ends: LF, CRLF and a lone CR.
func (s *splitter) readByte() (byte, error) {
	c, err := s.in.ReadByte()
	if c == '\r' {
		s.skip("\n")
		c = '\n'
	}
	return c, err
}

// skip passes over a prefix, if it comes next. An error in reading comes up again in readByte.
func (s *splitter) skip(prefix string) {
	if next, _ := s.in.Peek(len(prefix)); string(next) == prefix {
		_, _ = s.in.Discard(len(prefix))
	}
}

func (s *splitter) startLine() {
	// Files that were joined with cat can have a byte-order mark each.
	s.skip("\ufeff")
	const enough = 128
	start, _ := s.in.Peek(enough)
	if end := bytes.IndexAny(start, "\r\n"); end >= 0 {
		start = start[:end]
	}
	marker := string(start[:min(len(start), 3)])
	if (marker == "---" || marker == "...") && (len(start) == 3 || bytes.ContainsAny(start[3:4], " \t#")) {
		s.skip(marker)
		s.next.column += len(marker)
		s.cut(startOfDocument)
		s.outline = outline{}
	} else if at := s.outline.beforeLine(start); at != noBoundary {
		s.cut(at)
	}
}

func (s *splitter) cut(at boundary) {
	s.add(s.piece, at)
	s.piece = s.next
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
