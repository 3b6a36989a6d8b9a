package roundtrip

import (
	"iter"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/crdcel/crdcel/pkg/rule"
)

// commonSpellings are how people write values, and Go does not.
var commonSpellings = map[rule.Kind][]string{
	rule.Duration: {"5m", "1h", "90s", "1h30m", "1.5h", "1500ms", "0"},
	rule.Quantity: {"1024Mi", "1024Gi", "1.5Gi", "1000m", "0.5", "1000", "1000M"},
	rule.Time:     {"2026-01-02T03:04:05.5Z", "2026-01-02T03:04:05+02:00"},
}

// Respellings visits some texts for a duration, quantity or time, those given first, each with what Go writes back.
func Respellings(n *rule.Node, given []string) iter.Seq2[string, string] {
	return func(yield func(read, written string) bool) {
		for _, read := range slices.Concat(given, commonSpellings[n.Kind]) {
			if written := respelt(n, read); written != read && !yield(read, written) {
				return
			}
		}
	}
}

// respelt leaves alone a text that Go cannot decode, or that has a decoder of its own.
func respelt(n *rule.Node, text string) string {
	if duration, err := time.ParseDuration(text); err == nil && n.GoType == "Duration" {
		return duration.String()
	}
	if quantity, err := resource.ParseQuantity(text); err == nil && n.Kind == rule.Quantity {
		return quantity.String()
	}
	if instant, err := time.Parse(time.RFC3339, text); err == nil && n.GoType == "Time" {
		return instant.UTC().Format(time.RFC3339)
	}
	return text
}
