package manifest

import (
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

// Quoter gives diagnostics their excerpts, which end up in logs. So it shows only text of the object that a position
// lies in, and none of a Secret, or of a document that does not say what it is. Its zero value is ready for use.
type Quoter struct {
	// texts are those of the file that was last quoted.
	file  string
	texts []quotedText
}

type quotedText struct {
	start diag.Position
	// objects are parsed when the first is quoted.
	objects func() []quotedObject
}

type quotedObject struct {
	Document
	start    diag.Position
	isPublic bool
}

// Quote implements report.Quoter.
func (q *Quoter) Quote(at diag.Position) (text string, column int) {
	if at.File != q.file {
		q.file, q.texts = at.File, textsOf(at.File)
	}
	i := sort.Search(len(q.texts), func(i int) bool { return report.ComparePositions(q.texts[i].start, at) > 0 }) - 1
	// With no column, the position could be in any document of its line.
	if i < 0 || at.Column == 0 {
		return "", 0
	}
	objects := q.texts[i].objects()
	next := sort.Search(len(objects), func(i int) bool { return report.ComparePositions(objects[i].start, at) > 0 })
	if next == 0 || !objects[next-1].isPublic {
		return "", 0
	}
	own := objects[next-1]
	number := at.Line - own.text.line + 1
	index, found := slices.BinarySearchFunc(own.lines(), number, func(l line, number int) int { return l.number - number })
	if !found {
		return "", 0
	}
	text, column = own.lines()[index].text, own.text.position(number, 0).Column
	if next < len(objects) && objects[next].start.Line == at.Line {
		text = text[:objects[next].start.Column-column]
	}
	if own.start.Line == at.Line {
		text, column = text[own.start.Column-column:], own.start.Column
	}
	return text, column
}

func textsOf(name string) (texts []quotedText) {
	if !report.IsQuotable(name) {
		return nil
	}
	for text, err := range (Input{}).Read([]string{name}) {
		if err == nil {
			start := diag.Position{File: name, Line: text.line, Column: text.column}
			texts = append(texts, quotedText{start, sync.OnceValue(func() []quotedObject { return objectsOf(text) })})
		}
	}
	return texts
}

// objectsOf returns the objects of a text in their order. There are none if any part of it is not one.
func objectsOf(text Text) (objects []quotedObject) {
	var problems report.List
	for _, d := range Documents(text, nil, &problems) {
		own := headerOf(d.Object)
		isKnown := own.apiVersion != "" && own.kind != "" || d.Object["crdName"] != nil
		objects = append(objects, quotedObject{d, d.Pos(""), isKnown && !strings.EqualFold(own.kind, "Secret") && !holdsSecret(d.Object)})
	}
	// An item that is an alias, or that comes from one, stands elsewhere than its order says.
	if len(problems) > 0 || !slices.IsSortedFunc(objects, func(a, b quotedObject) int { return report.ComparePositions(a.start, b.start) }) {
		return nil
	}
	return objects
}

// holdsSecret reports whether a Secret is embedded in a value. A reference to one has its kind, but no data.
func holdsSecret(value any) bool {
	if items, isList := value.([]any); isList {
		return slices.ContainsFunc(items, holdsSecret)
	}
	fields, _ := value.(map[string]any)
	kind := strings.TrimSuffix(strings.ToLower(headerOf(fields).kind), "list")
	isSecret := kind == "secret" && (fields["data"] != nil || fields["stringData"] != nil || fields["items"] != nil)
	return isSecret || slices.ContainsFunc(slices.Collect(maps.Values(fields)), holdsSecret)
}
