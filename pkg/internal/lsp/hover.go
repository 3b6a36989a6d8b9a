package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/explain"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/source"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Hover explains a marker, or a field of a manifest.
func (s *server) Hover(ctx context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	path := pathOf(params.TextDocument.URI)
	v := s.editor.now()
	t := v.open.textOf(path)
	at := t.fromProtocol(path, params.Position)
	c, isInMarker := cursor{}, false
	if isGo(path) {
		if c, isInMarker = cursorAt(t, at); !isInMarker {
			return nil, nil
		}
	}
	f, err := s.findingsFor(ctx, path)
	if f == nil {
		return nil, err
	}
	// A description is plain text, whatever it looks like.
	content, shown := &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText}, (*protocol.Range)(nil)
	if isInMarker {
		content.Kind, content.Value, shown = protocol.MarkupKindMarkdown, f.explain(c.marker), new(t.rangeOf(c.marker.At(0), c.marker.End()))
	} else {
		content.Value = f.kinds.describe(t.content, at)
	}
	if content.Value == "" {
		return nil, nil
	}
	return &protocol.Hover{Contents: content, Range: shown}, nil
}

// explain returns what a marker is for, and what has become of it.
func (f *findings) explain(marker *schema.Span) string {
	var parts []string
	if name, summary := helpOn(marker.Text); name != "" {
		parts = append(parts, report.MarkdownCode(name)+" "+report.MarkdownText(summary))
	}
	if emitted := explain.MarkerAt(f.results(), marker.Pos); emitted != "" {
		parts = append(parts, emitted)
	}
	return strings.Join(parts, "\n\n---\n\n")
}

// helpOn returns the name and summary of the marker that a text starts with, or "".
func helpOn(text string) (name, summary string) {
	// The colon ends a name that has no arguments.
	if expected, _ := markers.Expect(text + ":"); expected.Use != nil && expected.Use.Marker != nil {
		return "+cel:" + expected.Use.Marker.Name, expected.Use.Marker.Summary
	}
	if m, isStock := source.StockMarkerOf(text); isStock {
		return "+" + m.Name, m.Summary
	}
	return "", ""
}
