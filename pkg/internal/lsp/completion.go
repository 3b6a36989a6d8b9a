package lsp

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/lists"
)

// offer is a word that may come next in a marker.
type offer struct {
	word, help string
	kind       protocol.CompletionItemKind
}

// Completion offers the names of markers and their arguments, and what those name.
func (s *server) Completion(ctx context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	list := &protocol.CompletionList{Items: []protocol.CompletionItem{}}
	path := pathOf(params.TextDocument.URI)
	v := s.editor.now()
	if !isGo(path) || v.open[path] == nil {
		return list, nil
	}
	t := v.open[path].text
	c, isInMarker := cursorAt(t, t.fromProtocol(path, params.Position))
	if !isInMarker {
		return list, nil
	}
	// Any findings will do, since this must not wait for each keystroke's check.
	offers, typed := complete(c, sync.OnceValue(func() *findings {
		f, _ := s.editor.await(ctx, 0)
		return cmp.Or(f, &findings{kinds: &kinds{}})
	}))
	start := c.Position
	start.Column -= len(typed)
	replaced := t.rangeOf(start, c.Position)
	for _, o := range offers {
		item := protocol.CompletionItem{Label: o.word, Kind: o.kind, TextEdit: &protocol.TextEdit{Range: replaced, NewText: o.word}}
		if o.help != "" {
			item.Documentation = protocol.String(o.help)
		}
		list.Items = append(list.Items, item)
	}
	// What is offered changes at each ":", "=" and ".", which an editor would not know.
	list.IsIncomplete = true
	return list, nil
}

// complete returns what may stand at a cursor, and the part of that which has been typed. The editor filters by that.
func complete(c cursor, found func() *findings) (offers []offer, typed string) {
	if !strings.HasPrefix(c.typed, "+cel:") {
		return completeStock(c, found)
	}
	expected, isValid := markers.Expect(c.typed)
	switch typed = c.typed[expected.Start:]; {
	case !isValid:
		return nil, ""
	case expected.Use.Marker == nil:
		return markerNames(), typed
	case expected.Arg == nil:
		return argumentNames(expected.Use), typed
	}
	return completeValue(c, expected, found)
}

func markerNames() []offer {
	offers := lists.Map(markers.All(), func(m markers.Marker) offer {
		return offer{m.Name, m.Summary + "\n\n" + m.Example, protocol.CompletionItemKindKeyword}
	})
	for _, prefix := range markers.Prefixes() {
		offers = append(offers, offer{string(prefix) + ":", "Moves the marker to what a list or map holds.", protocol.CompletionItemKindModule})
	}
	return offers
}

func argumentNames(use *markers.Use) (offers []offer) {
	for _, arg := range slices.Concat(use.Marker.Args, use.Marker.Modifiers()) {
		if arg.Name != "" && !use.Has(arg.Name) {
			offers = append(offers, offer{arg.Name + "=", arg.Help, protocol.CompletionItemKindProperty})
		}
	}
	return offers
}
