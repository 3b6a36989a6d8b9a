package lsp

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/crdcel/crdcel/pkg/internal/pipeline/lint"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/source"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// stockArgument matches the end of a stock marker's arguments where the name of one more is being typed.
var stockArgument = regexp.MustCompile(`^:(?:[^"` + "`" + `]*,)?(\w*)$`)

// stockValue matches the last part of a name or an argument, and the word of its value that is being typed.
var stockValue = regexp.MustCompile(`(\w+)="?(?:\w+;)*([\w-]*)$`)

// completeStock is complete for any marker that does not start with +cel:.
func completeStock(c cursor, found func() *findings) (offers []offer, typed string) {
	m, isKnown := source.StockMarkerOf(c.typed)
	rest := schema.QuotedText.ReplaceAllString(strings.TrimPrefix(c.typed, "+"+m.Name), "")
	_, hasOwnValue := m.Args[""]
	switch name := stockArgument.FindStringSubmatch(rest); {
	case isKnown && name != nil && !hasOwnValue && len(m.Args) > 0:
		for _, arg := range slices.Sorted(maps.Keys(m.Args)) {
			offers = append(offers, offer{arg + "=", m.Args[arg], protocol.CompletionItemKindProperty})
		}
		return offers, name[1]
	case isKnown && strings.HasSuffix(m.Name, "XValidation") && celPath.MatchString(c.typed):
		p, isUsed := found().placeOf(c)
		if self := p.node; isUsed && strings.Contains(m.Name, ":items:") {
			return fieldsInCEL(self.Elem, c.typed)
		}
		return fieldsInCEL(p.node, c.typed)
	case isKnown && stockValue.MatchString(c.typed):
		parts := stockValue.FindStringSubmatch(c.typed)
		return completeStockValue(c, parts[1], parts[2], found)
	case strings.ContainsAny(c.typed, "= ") || !strings.HasPrefix(c.typed, "+"):
		return nil, ""
	}
	// Editors take a colon for the end of a word, so only the last part of a name is replaced.
	done := c.typed[1:max(strings.LastIndex(c.typed, ":")+1, 1)]
	if done == "" {
		offers = append(offers, offer{"cel:", "crdcel's markers.", protocol.CompletionItemKindModule})
	}
	for _, m := range source.StockMarkers() {
		if rest, fits := strings.CutPrefix(m.Name, done); fits {
			offers = append(offers, offer{rest, m.Summary, protocol.CompletionItemKindKeyword})
		}
	}
	return offers, c.typed[1+len(done):]
}

// stockChoices holds the words that stock markers take, by the first group of stockValue.
var stockChoices = map[string][]string{
	"listType": {"atomic", "map", "set"}, "mapType": {"atomic", "granular"}, "structType": {"atomic", "granular"},
	"scope": {"Cluster", "Namespaced"}, "Format": lint.ServerFormats, "reason": resolve.Reasons,
}

func completeStockValue(c cursor, name, typed string, found func() *findings) ([]offer, string) {
	if name == "listMapKey" || strings.HasSuffix(name, "OneOf") {
		p, _ := found().placeOf(c)
		return fieldsBelow(p.node, typed)
	}
	return constants(stockChoices[name]), typed
}
