package schema

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/crdcel/crdcel/pkg/rule"
)

// Split is one way to read the first step of a field path.
type Split struct {
	// Name is a field's name, a key or an index.
	Name, Rest string
}

// Splits returns the ways to read a field path such as spec.rules[0].name, as the server's errors have them. There are
// several, because a key may hold dots and brackets itself. The longest name comes first.
func Splits(path string) []Split {
	var splits []Split
	for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], ".[") {
		step, rest := path[:end], path[end:]
		if step[0] == '.' {
			splits = append(splits, Split{step[1:], rest})
		} else if step[0] == '[' && step[end-1] == ']' {
			splits = append(splits, Split{step[1 : end-1], rest})
		}
		splits = append(splits, Split{step, rest})
	}
	return splits
}

// Along visits the nodes that a field path can lead through, each with the rest of the path. The innermost comes first,
// and the start last.
func Along(start *rule.Node, path string) iter.Seq2[*rule.Node, string] {
	return func(yield func(*rule.Node, string) bool) { along(start, path, yield) }
}

func along(n *rule.Node, path string, yield func(*rule.Node, string) bool) bool {
	for _, split := range slices.Backward(Splits(path)) {
		next := n.Field(split.Name)
		if _, notIndex := strconv.Atoi(split.Name); n.Kind == rule.Map || n.Kind == rule.List && notIndex == nil {
			next = n.Elem
		}
		if next != nil && !along(next, split.Rest, yield) {
			return false
		}
	}
	return yield(n, path)
}
