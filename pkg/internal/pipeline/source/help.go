package source

import (
	"maps"
	"slices"
	"strings"
	"sync"

	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"
)

// StockMarker is controller-gen's help on one of its markers.
type StockMarker struct {
	// Name has no "+".
	Name, Summary string
	// Args holds the summary of each argument by its name, which is "" for the marker's own value.
	Args map[string]string
}

// StockMarkers returns those of all of controller-gen's generators, sorted by name.
var StockMarkers = sync.OnceValue(func() []StockMarker {
	byName := map[string]StockMarker{}
	for _, definition := range allStock().AllDefinitions() {
		m := StockMarker{Name: definition.Name, Summary: byName[definition.Name].Summary, Args: map[string]string{}}
		help := &toolmarkers.DefinitionHelp{}
		if known := allStock().HelpFor(definition); known != nil {
			help = known
		}
		for name, field := range help.FieldsHelp(definition) {
			m.Args[name] = firstParagraph(field)
		}
		// A marker for fields and for types has two definitions, which come in no order.
		m.Summary = max(m.Summary, firstParagraph(help.DetailedHelp))
		byName[m.Name] = m
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b StockMarker) int { return strings.Compare(a.Name, b.Name) })
})

// firstParagraph puts together what controller-gen cuts at the first line break.
func firstParagraph(help toolmarkers.DetailedHelp) string {
	if strings.HasSuffix(help.Summary, ".") {
		return help.Summary
	}
	rest, _, _ := strings.Cut(help.Details, "\n\n")
	return strings.Join(strings.Fields(help.Summary+" "+rest), " ")
}

// StockMarkerOf returns the one that a text starts with.
func StockMarkerOf(text string) (StockMarker, bool) {
	for _, m := range slices.Backward(StockMarkers()) {
		if rest, starts := strings.CutPrefix(text, "+"+m.Name); starts && (rest == "" || rest[0] == '=' || rest[0] == ':') {
			return m, true
		}
	}
	return StockMarker{}, false
}
