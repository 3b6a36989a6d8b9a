package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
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
	Object map[string]any
	text   Text
	// syntax is parsed only when a position is asked for. It is nil if that fails.
	syntax func() *yamlv3.Node
	lines  func() [][]byte
}

// Documents decodes what Read gave, and reports what cannot be read.
func Documents(text Text, err *Error, problems *report.List) []Document {
	var documents []Document
	if err == nil {
		documents, err = text.Decode()
	}
	if err != nil {
		problems.Errorf(err.Pos, diag.CodeLoad, "%s", err.Message)
	}
	return documents
}

// Decode parses a document as kubectl does, so that yes is true and 010 is 8. A List gives its items.
func (t Text) Decode() ([]Document, *Error) {
	value, err := t.value()
	if err != nil || value == nil {
		return nil, err
	}
	if depth(value) > maxDepth {
		return nil, t.failf(t.firstLine(), "the document is nested deeper than %d levels", maxDepth)
	}
	lines := sync.OnceValue(func() [][]byte { return bytes.Split(t.Bytes, []byte("\n")) })
	return t.unwrap(value, lines, sync.OnceValue(func() *yamlv3.Node {
		var root yamlv3.Node
		if yamlv3.Unmarshal(t.Bytes, &root) != nil || len(root.Content) == 0 {
			return nil
		}
		return root.Content[0]
	}))
}

func (t Text) unwrap(value any, lines func() [][]byte, syntax func() *yamlv3.Node) ([]Document, *Error) {
	object, isObject := value.(map[string]any)
	document := Document{Object: object, text: t, syntax: syntax, lines: lines}
	if !isObject {
		return nil, &Error{document.Pos(""), "expected an object, with apiVersion and kind"}
	}
	kind, _ := object["kind"].(string)
	items, hasItems := object["items"].([]any)
	if !strings.HasSuffix(kind, "List") || !hasItems && (kind != "List" || object["items"] != nil) {
		return []Document{document}, nil
	}
	var all []Document
	for i, item := range items {
		inner, err := t.unwrap(item, lines, func() *yamlv3.Node {
			_, node := find(syntax(), fmt.Sprintf("items[%d]", i))
			return node
		})
		if err != nil {
			return nil, err
		}
		all = append(all, inner...)
	}
	return all, nil
}

func (t Text) firstLine() int {
	return 1 + bytes.Count(t.Bytes[:len(t.Bytes)-len(content(t.Bytes))], []byte("\n"))
}

// failf takes a line within the document.
func (t Text) failf(line int, format string, args ...any) *Error {
	return &Error{diag.Position{File: t.File, Line: t.Line + line - 1}, fmt.Sprintf(format, args...)}
}

// value returns what kubectl would send.
func (t Text) value() (any, *Error) {
	if err := t.audit(); err != nil {
		return nil, err
	}
	var converted json.RawMessage
	var value any
	err := utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(t.Bytes), len(t.Bytes)).Decode(&converted)
	if err == nil && converted != nil {
		err = utiljson.Unmarshal(converted, &value)
	}
	if err != nil {
		return nil, t.syntaxError(err)
	}
	return value, nil
}

func (t Text) syntaxError(err error) *Error {
	line, message := upstream.YAMLError(err.Error())
	if line == 0 {
		line = t.firstLine()
	}
	if upstream.IsTooDeep(message) {
		return t.failf(line, "the document is nested deeper than %d levels", maxDepth)
	}
	return t.failf(min(line, bytes.Count(t.Bytes, []byte("\n"))), "not valid YAML: %s", message)
}

// audit looks for what kubectl's parser lets through: repeated keys, text after the end, and aliases that explode.
func (t Text) audit() *Error {
	decoder := yamlv3.NewDecoder(bytes.NewReader(t.Bytes))
	var root yamlv3.Node
	err := decoder.Decode(&root)
	if err == nil {
		err = decoder.Decode(&yamlv3.Node{})
	}
	// Some JSON is not YAML, such as a character that is escaped as two surrogates.
	if err != nil && !errors.Is(err, io.EOF) && !json.Valid(t.Bytes) {
		return t.syntaxError(err)
	}
	_, problem := t.measure(&root, map[*yamlv3.Node]int{})
	return problem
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
				return 0, t.failf(child.Line, "the key %q is given twice; the first is on line %d", child.Value, t.Line+first-1)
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
