package manifest

import (
	"iter"
	"strconv"
	"strings"
)

// Steps visits the ways to read the first step of a path such as spec.rules[0].name: a key or index, and the rest. There
// are several, because a key may hold dots and brackets itself. The longest comes first.
func Steps(path string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], ".[") {
			step, rest := path[:end], path[end:]
			if step[0] == '[' && step[end-1] == ']' && !yield(step[1:end-1], rest) || step[0] == '.' && !yield(step[1:], rest) {
				return
			}
			if !yield(step, rest) {
				return
			}
		}
	}
}

// Drop removes the field at a path from the document's object. In a list or map, [*] stands for each entry.
func (d Document) Drop(path string) { drop(d.Object, path) }

func drop(value any, path string) {
	for name, rest := range Steps(path) {
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				if isNamed := key == name || name == "*"; isNamed && rest == "" {
					delete(value, key)
				} else if isNamed {
					drop(inner, rest)
				}
			}
		case []any:
			for i, item := range value {
				if name == "*" || name == strconv.Itoa(i) {
					drop(item, rest)
				}
			}
		}
	}
}
