// Package lists has the few functions that package slices lacks.
package lists

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Map returns what a function makes of each item.
func Map[In, Out any](items []In, convert func(In) Out) []Out {
	out := make([]Out, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

// AppendNew appends the items that a list does not have yet.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Nearest returns the candidate that a word is most likely a slip for, or "".
func Nearest(word string, candidates []string) string {
	const longestName = 256
	if len(word) > longestName {
		return ""
	}
	best, distance := "", min(3, len(word)/3+1)+1
	for _, candidate := range candidates {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)); d < distance {
			best, distance = candidate, d
		}
	}
	return best
}
