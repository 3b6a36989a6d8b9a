package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/rewrite"
	"github.com/crdcel/crdcel/pkg/internal/run"
)

// CodeAction offers the edits of the diagnostics on some lines.
func (s *server) CodeAction(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	only := params.Context.Only
	if len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return nil, nil
	}
	path := pathOf(params.TextDocument.URI)
	if !isGo(path) {
		return nil, nil
	}
	f, err := s.findingsFor(ctx, path)
	if f == nil {
		return nil, err
	}
	var actions []protocol.CommandOrCodeAction
	for _, d := range f.problems[path] {
		isOnLines := d.Line-1 <= int(params.Range.End.Line) && int(params.Range.Start.Line) <= max(d.Line, d.End.Line)-1
		if fix := d.SuggestedFix; fix != nil && isOnLines && f.mayEdit(fix) {
			actions = append(actions, &protocol.CodeAction{
				Title: titleOf(d), Kind: new(protocol.CodeActionKindQuickFix), IsPreferred: new(!fix.Tightens && !fix.AddsBounds),
				Diagnostics: []protocol.Diagnostic{f.open.textOf(path).diagnostic(d)}, Edit: f.editOf(fix),
			})
		}
	}
	return actions, nil
}

// findingsFor returns findings for the text that a file has now. They are nil if it is edited again meanwhile, since the request's
// positions then mean nothing.
func (s *server) findingsFor(ctx context.Context, path string) (*findings, error) {
	v := s.editor.now()
	f, err := s.editor.await(ctx, v.editRevision)
	if err != nil || f.open[path] != v.open[path] {
		return nil, err
	}
	return f, nil
}

// mayEdit reports whether a fix stays inside the packages that lint has run on.
func (f *findings) mayEdit(fix *diag.SuggestedFix) bool {
	return slices.ContainsFunc(f.outcomes, func(o run.Outcome) bool { return rewrite.LiesIn(fix, o.GoFiles) })
}

func (f *findings) editOf(fix *diag.SuggestedFix) *protocol.WorkspaceEdit {
	changes, texts := map[uri.URI][]protocol.TextEdit{}, map[string]*text{}
	for _, edit := range fix.Edits {
		path := edit.Start.File
		if texts[path] == nil {
			texts[path] = new(f.open.textOf(path))
		}
		converted := protocol.TextEdit{Range: texts[path].rangeOf(edit.Start, edit.End), NewText: texts[path].withLineEnds(edit.NewText)}
		changes[f.uriOf(path)] = append(changes[f.uriOf(path)], converted)
	}
	return &protocol.WorkspaceEdit{Changes: changes}
}

// titleOf says what a diagnostic's edits do. Where its advice offers a choice, they make the first.
func titleOf(d diag.Diagnostic) string {
	const longest = 90
	title, _, _ := strings.Cut(strings.ReplaceAll(d.Fix, ":\n", ": "), "\n")
	if !strings.HasPrefix(title, "write ") {
		title, _, _ = strings.Cut(strings.ReplaceAll(title, ", unless ", ", or "), ", or ")
	}
	switch {
	case d.SuggestedFix.AddsBounds:
		title = "add the suggested bounds"
	case d.Code == diag.CodeStaleStockMarkers:
		title = "bring the stock markers up to date"
	case len([]rune(title)) > longest:
		title = string([]rune(title)[:longest]) + "…"
	}
	if d.SuggestedFix.Tightens || d.SuggestedFix.AddsBounds {
		title += " (changes what the CRD accepts)"
	}
	return "crdcel: " + title
}
