package rule

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Words lists items as a message does: "a, b or c", for the conjunction "or".
func Words(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + conjunction + " " + items[len(items)-1]
}

// DidYouMean returns "; did you mean x?" for the candidate that word is most likely a slip for, or "".
func DidYouMean(word string, candidates []string) string {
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
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}
