package manifest

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// wholeBytes is the size up to which a List is parsed as one document. A parse takes many times the text's memory.
const wholeBytes = 256 << 10

// header is what an object or a List says of its own type.
type header struct{ apiVersion, kind string }

func headerOf(object map[string]any) *header {
	apiVersion, _ := object["apiVersion"].(string)
	kind, _ := object["kind"].(string)
	return &header{apiVersion, kind}
}

func (h *header) isList() bool { return strings.HasSuffix(h.kind, "List") }

// complete gives an item with no type that of its typed list, as kubectl does.
func (h *header) complete(item map[string]any) {
	if kind := strings.TrimSuffix(h.kind, "List"); kind != "" && *headerOf(item) == (header{}) {
		item["apiVersion"], item["kind"] = h.apiVersion, kind
	}
}

// assembler takes the pieces of documents, and yields each document whole, or a large List item by item. kubectl writes
// kind after items, so pieces are held for as long as the document might be something else.
type assembler struct {
	visit                func(Text, *Error) bool
	stopped              bool
	wholeBytes, maxBytes int
	pieces
}

// pieces is one document so far: the text before its items, those that are still held, and the text after them.
type pieces struct {
	head, tail Text
	items      []Text
	size       int
	// previous is the boundary before the next piece.
	previous boundary
	fate     fate
	// list is what the head says of a document that has outgrown maxBytes.
	list *header
}

// fate is what becomes of the items of a document that has outgrown maxBytes.
type fate int

const (
	undecided fate = iota
	streamed
	// heldForType items need the type that the List gives at its end.
	heldForType
	dropped
)

func (a *assembler) yield(text Text, err *Error) {
	a.stopped = a.stopped || !a.visit(text, err)
}

// add takes the piece that ends at a boundary.
func (a *assembler) add(piece Text, end boundary) {
	switch a.size += len(piece.Bytes); {
	case a.previous == noBoundary:
		a.head = piece
	case a.previous == endOfItems:
		a.tail = piece
	case a.fate != dropped:
		a.items = append(a.items, piece)
	}
	if a.previous = end; a.fate == undecided && a.size > a.maxBytes {
		a.fate = a.decide()
	}
	switch {
	case end == startOfDocument:
		a.finish(piece)
		a.pieces = pieces{}
	case a.fate == streamed:
		a.yieldItems(a.list)
	}
}

func (a *assembler) isFlow() bool {
	return bytes.HasPrefix(bytes.TrimSpace(content(a.head.Bytes)), []byte("{"))
}

func (a *assembler) decide() fate {
	if len(a.items) == 0 || len(a.head.Bytes) > a.maxBytes {
		return dropped
	}
	var closing Text
	if a.isFlow() {
		closing.Bytes = []byte("]}")
	}
	a.list, _ = a.frame(closing)
	first, _, _ := itemOf(a.items[0]).decode()
	firstObject, isObject := first.(map[string]any)
	switch {
	case a.list.kind != "" && !a.list.isList():
		return dropped
	case a.list.kind != "" && a.list.apiVersion != "", headerOf(firstObject).kind != "":
		return streamed
	case *a.list == header{}:
		return dropped
	case !isObject:
		return streamed
	}
	return heldForType
}

func (a *assembler) finish(last Text) {
	if a.fate == undecided {
		a.finishWithinLimit()
		return
	}
	if a.fate == dropped {
		a.yield(Text{}, a.head.failf(1, "the document is larger than 16 MiB, and is no List"))
		return
	}
	list, err := a.frame(a.tail)
	a.yieldItems(list)
	switch {
	case len(a.tail.Bytes) > a.maxBytes:
		a.yield(Text{}, a.tail.failf(1, "the List's items end here, but more than 16 MiB follow"))
	case len(a.tail.Bytes) == 0 && a.isFlow():
		a.yield(Text{}, last.failf(1, "the List's items have no end; was it cut off?"))
	case err != nil:
		a.yield(Text{}, err)
	case !list.isList():
		a.yield(Text{}, a.head.failf(1, "the document is larger than 16 MiB, and its kind is not List; was it cut off?"))
	}
}

func (a *assembler) finishWithinLimit() {
	whole := a.head
	for _, piece := range a.items {
		whole.Bytes = append(whole.Bytes, piece.Bytes...)
	}
	whole.Bytes = append(whole.Bytes, a.tail.Bytes...)
	if len(a.items) > 0 && a.size > a.wholeBytes && !mayHaveAliases(whole.Bytes) {
		if list, err := a.frame(a.tail); err == nil && list.isList() {
			a.yieldItems(list)
			return
		}
	}
	if len(content(whole.Bytes)) > 0 {
		a.yield(whole, nil)
	}
}

// frame parses the document without its items.
func (a *assembler) frame(tail Text) (*header, *Error) {
	frame := a.head
	if frame.Bytes = slices.Clip(frame.Bytes); a.isFlow() {
		frame.Bytes = append(frame.Bytes, '[')
	}
	frame.Bytes = append(frame.Bytes, tail.Bytes...)
	value, _, err := frame.decode()
	if gap := a.head.line + bytes.Count(a.head.Bytes, []byte("\n")); err != nil && err.Pos.Line >= gap {
		err.Pos.Line += tail.line - gap
	}
	object, _ := value.(map[string]any)
	return headerOf(object), err
}

func (a *assembler) yieldItems(list *header) {
	for i, piece := range a.items {
		item := itemOf(piece)
		item.list, a.items[i] = list, Text{}
		switch {
		case len(piece.Bytes) > a.maxBytes:
			a.yield(Text{}, item.failf(1, "the item is larger than 16 MiB"))
		case len(content(item.Bytes)) == 0 && i == len(a.items)-1 && a.previous != startOfItem && a.isFlow():
			// It is what follows a last comma, or lies between two empty brackets.
		default:
			a.yield(item, nil)
		}
	}
	a.items = a.items[:0]
}

// itemOf makes a document of a piece, in which all that is left stands where it stood.
func itemOf(piece Text) Text {
	if lead := piece.Bytes[0]; lead != '[' && lead != ',' {
		piece.Bytes = bytes.Replace(piece.Bytes, []byte("-"), []byte(" "), 1)
		return piece
	}
	// Outside brackets, YAML takes no tabs as indentation.
	rest := bytes.TrimLeft(piece.Bytes[1:], " \t\n")
	for _, c := range piece.Bytes[:len(piece.Bytes)-len(rest)] {
		piece.advance(c)
	}
	piece.Bytes = bytes.TrimRight(rest, " \t\n")
	return piece
}

var anchorName, aliasName = regexp.MustCompile(`&[\w-]+`), regexp.MustCompile(`\*[\w-]+`)

// mayHaveAliases errs toward true.
func mayHaveAliases(text []byte) bool {
	anchors := map[string]bool{}
	for _, anchor := range anchorName.FindAll(text, -1) {
		anchors[string(anchor[1:])] = true
	}
	return slices.ContainsFunc(aliasName.FindAll(text, -1), func(alias []byte) bool { return anchors[string(alias[1:])] })
}
