package manifest

import (
	"strconv"

	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Drop removes the field at a path from the document's object. In a list or map, [*] stands for each entry.
func (d Document) Drop(path string) { drop(d.Object, path) }

func drop(value any, path string) {
	for _, split := range schema.Splits(path) {
		name, rest := split.Name, split.Rest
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
