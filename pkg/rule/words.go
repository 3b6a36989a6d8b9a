package rule

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/lists"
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
	if best := lists.Nearest(word, candidates); best != "" {
		return "; did you mean " + best + "?"
	}
	return ""
}

// RangeWords describes bounds, of which one may be "": "at least 1".
func RangeWords(low, high string) string {
	switch {
	case high == "":
		return "at least " + low
	case low == "":
		return "at most " + high
	case low == high:
		return "exactly " + low
	}
	return "between " + low + " and " + high
}

// Units returns the word for some number of what a node's length counts.
func Units(n *Node, count int64) string {
	one, many := "character", "characters"
	switch n.Kind {
	case List:
		one, many = "item", "items"
	case Map:
		one, many = "entry", "entries"
	case Struct:
		one, many = "field", "fields"
	default:
	}
	if count == 1 {
		return one
	}
	return many
}

// SizeWords returns the message for the bounds on a node's length, of which one may be nil.
func SizeWords(n *Node, least, most *int64) string {
	last := *cmp.Or(most, least)
	switch {
	case last == 0:
		return "must be empty"
	case last == 1 && most == nil:
		return "must not be empty"
	}
	text := func(bound *int64) string {
		if bound == nil {
			return ""
		}
		return strconv.FormatInt(*bound, 10)
	}
	return "must have " + RangeWords(text(least), text(most)) + " " + Units(n, last)
}
