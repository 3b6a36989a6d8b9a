package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"sync"

	yamlv3 "go.yaml.in/yaml/v3"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
)

// Document is one object.
type Document struct {
	// Object is nil for a document of a folder that is no mapping.
	Object map[string]any
	// InFolder says that nobody named the document's file, and that it is no item of a List.
	InFolder bool
	text     Text
	// syntax has the positions. It is nil for JSON that is not YAML.
	syntax     *yamlv3.Node
	lines      func() []line
	isTemplate func() bool
	// indexes holds what entriesByName has returned, by node.
	indexes *sync.Map
}

// Documents parses what Read gave as kubectl does, so that yes is true and 010 is 8. A List gives its items. It reports
// what cannot be read.
func Documents(t Text, err *Error, problems *report.List) []Document {
	var value any
	var root *yamlv3.Node
	if err == nil {
		value, root, err = t.decode()
	}
	if err == nil && depth(value) > maxDepth {
		err = t.failf(t.firstLine(), "the document is nested deeper than %d levels", maxDepth)
	}
	if err != nil {
		d := problems.Errorf(err.Pos, diag.CodeLoad, "%s", err.Message)
		if bytes.Contains(t.Bytes, []byte("{{")) {
			d.Fix = renderFirst
		}
	}
	if err != nil || value == nil && t.list == nil {
		return nil
	}
	d := Document{text: t, syntax: root, indexes: &sync.Map{}, lines: sync.OnceValue(func() []line { return linesOf(t.Bytes) })}
	d.isTemplate = sync.OnceValue(func() bool { return IsTemplate(t.Bytes) })
	return d.unwrap(value, t.list, problems)
}

const renderFirst = "this looks like a Helm template: run helm template, and check its output instead"

var helmAction = regexp.MustCompile(`\{\{[^}]*(\.(Values|Release|Chart)\b|include ")`)

// IsTemplate reports whether a text has the actions of a Helm template.
func IsTemplate(text []byte) bool { return helmAction.Match(text) }

// TemplateAdvice returns what to do about a document that is YAML and yet a Helm template, or else "".
func (d Document) TemplateAdvice() string {
	if d.isTemplate() {
		return renderFirst
	}
	return ""
}

// unwrap returns a value as a document, or else its items. list is the List that holds the value, or nil.
func (d Document) unwrap(value any, list *header, problems *report.List) []Document {
	d.Object, _ = value.(map[string]any)
	if d.InFolder = d.text.InFolder && list == nil; d.Object == nil && !d.InFolder {
		problems.Errorf(d.Pos(""), diag.CodeLoad, "expected an object, with apiVersion and kind").Fix = d.TemplateAdvice()
		return nil
	}
	if list != nil {
		list.complete(d.Object)
	}
	own := headerOf(d.Object)
	content, hasItems := d.Object["items"]
	items, isSequence := content.([]any)
	if !own.isList() || !hasItems && own.kind != "List" || !isSequence && content != nil {
		return []Document{d}
	}
	var all []Document
	for i, item := range items {
		inner := d
		_, inner.syntax = d.find(d.syntax, fmt.Sprintf("items[%d]", i))
		all = append(all, inner.unwrap(item, own, problems)...)
	}
	return all
}

func (t Text) firstLine() int {
	return 1 + bytes.Count(t.Bytes[:len(t.Bytes)-len(content(t.Bytes))], []byte("\n"))
}

// failf takes a line within the document.
func (t Text) failf(line int, format string, args ...any) *Error {
	return &Error{diag.Position{File: t.File, Line: t.line + line - 1}, fmt.Sprintf(format, args...)}
}

// decode returns what kubectl would send, and the syntax tree. No library gives both: kubectl's knows no positions, and
// the one that does reads yes and 010 otherwise.
func (t Text) decode() (value any, root *yamlv3.Node, problem *Error) {
	if root, problem = t.parse(); problem != nil {
		return nil, nil, problem
	}
	var converted json.RawMessage
	err := utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(t.Bytes), len(t.Bytes)).Decode(&converted)
	if err == nil && converted != nil {
		err = utiljson.Unmarshal(converted, &value)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, nil, t.syntaxError(err)
	}
	return withIntegers(value), root, nil
}

// withIntegers changes a whole float into an integer, because kubectl sends JSON's 3.0 as 3.
func withIntegers(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			value[key] = withIntegers(inner)
		}
	case []any:
		for i, inner := range value {
			value[i] = withIntegers(inner)
		}
	case float64:
		if integer, err := strconv.ParseInt(strconv.FormatFloat(value, 'f', -1, 64), 10, 64); err == nil {
			return integer
		}
	}
	return value
}

func (t Text) syntaxError(err error) *Error {
	line, message := upstream.YAMLError(err.Error())
	if line == 0 {
		line = t.firstLine()
	}
	if upstream.IsTooDeep(message) {
		return t.failf(line, "the document is nested deeper than %d levels", maxDepth)
	}
	if t.list != nil && upstream.IsUnknownAnchor(message) {
		return t.failf(line, "%s; in a List over 16 MiB, an alias must be in the same item as its anchor", message)
	}
	lastLine := 1 + bytes.Count(bytes.TrimSuffix(t.Bytes, []byte("\n")), []byte("\n"))
	return t.failf(min(line, lastLine), "not valid YAML: %s", message)
}

// parse returns the syntax tree. It refuses what kubectl lets through: repeated keys, text after the end, and aliases that
// explode.
func (t Text) parse() (*yamlv3.Node, *Error) {
	decoder := yamlv3.NewDecoder(bytes.NewReader(t.Bytes))
	var document yamlv3.Node
	err := decoder.Decode(&document)
	if err == nil {
		err = decoder.Decode(&yamlv3.Node{})
	}
	// Some JSON is not YAML, such as a character that is escaped as two surrogates.
	if err != nil && !errors.Is(err, io.EOF) && !json.Valid(t.Bytes) {
		return nil, t.syntaxError(err)
	}
	if _, problem := t.measure(&document, map[*yamlv3.Node]int{}); problem != nil || len(document.Content) == 0 {
		return nil, problem
	}
	return document.Content[0], nil
}

// measure returns the size of a node with its aliases expanded. It visits each node once.
func (t Text) measure(n *yamlv3.Node, sizes map[*yamlv3.Node]int) (int, *Error) {
	if n.Kind == yamlv3.AliasNode {
		if size, finished := sizes[n.Alias]; finished {
			return size, nil
		}
		return 0, t.failf(n.Line, "the alias *%s refers to a node that holds it", n.Value)
	}
	size, keys := len(n.Value)+1, map[string]int{}
	for i, child := range n.Content {
		if n.Kind == yamlv3.MappingNode && i%2 == 0 && child.Kind == yamlv3.ScalarNode && child.Value != "<<" {
			if first, repeated := keys[child.Value]; repeated {
				return 0, t.failf(child.Line, "the key %q is given twice; the first is on line %d", child.Value, t.line+first-1)
			}
			keys[child.Value] = child.Line
		}
		inner, err := t.measure(child, sizes)
		if err != nil {
			return 0, err
		}
		if size += inner; size > maxBytes {
			return 0, t.failf(child.Line, "aliases expand the document past 16 MiB")
		}
	}
	if n.Anchor != "" {
		sizes[n] = size
	}
	return size, nil
}

func depth(value any) int {
	deepest := 0
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			deepest = max(deepest, depth(inner))
		}
	case []any:
		for _, inner := range value {
			deepest = max(deepest, depth(inner))
		}
	default:
		return 0
	}
	return deepest + 1
}
