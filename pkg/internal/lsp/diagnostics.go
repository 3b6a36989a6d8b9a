package lsp

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

// publisher tells the editor the diagnostics that have changed.
type publisher struct {
	client protocol.Client
	// last are the findings that it has told.
	last *findings
}

func (p *publisher) publish(ctx context.Context, f *findings) error {
	last := cmp.Or(p.last, &findings{})
	p.last = f
	paths := slices.Concat(slices.Collect(maps.Keys(f.problems)), slices.Collect(maps.Keys(last.problems)), slices.Collect(maps.Keys(f.open)))
	slices.Sort(paths)
	var failures []error
	for _, path := range slices.Compact(paths) {
		problems, before := f.problems[path], last.problems[path]
		isSame := slices.EqualFunc(problems, before, func(a, b diag.Diagnostic) bool {
			a.SuggestedFix, b.SuggestedFix = nil, nil
			return a == b
		})
		switch {
		case isSame && f.open[path] == last.open[path]:
		case filepath.IsAbs(path):
			failures = append(failures, p.client.PublishDiagnostics(ctx, f.diagnosticsOf(path)))
		default:
			failures = append(failures, p.tell(ctx, problems, before))
		}
	}
	return errors.Join(failures...)
}

// tell shows the problems that are in no file, such as a go command that fails, unless they were shown before.
func (p *publisher) tell(ctx context.Context, problems, before report.List) error {
	var lines []string
	for _, d := range problems {
		if !slices.ContainsFunc(before, func(known diag.Diagnostic) bool { return known.Message == d.Message }) {
			lines = append(lines, strings.TrimSpace(d.String()+"\n"+d.Fix))
		}
	}
	if lines == nil {
		return nil
	}
	return p.client.ShowMessage(ctx, &protocol.ShowMessageParams{Type: protocol.MessageTypeError, Message: strings.Join(lines, "\n")})
}

func (f *findings) uriOf(path string) uri.URI {
	if d := f.open[path]; d != nil {
		return d.uri
	}
	return uri.File(path)
}

func (f *findings) diagnosticsOf(path string) *protocol.PublishDiagnosticsParams {
	t := f.open.textOf(path)
	params := &protocol.PublishDiagnosticsParams{URI: f.uriOf(path), Diagnostics: lists.Map(f.problems[path], t.diagnostic)}
	if d := f.open[path]; d != nil {
		params.Version = protocol.NewOptional(d.version)
	}
	return params
}

var wordStart = regexp.MustCompile(`^([\pL\pN_-]+|.?)`)

// diagnostic underlines the word at the caret; else the marker; else the rest of the line.
func (t text) diagnostic(d diag.Diagnostic) protocol.Diagnostic {
	start, end := d.Position, cmp.Or(d.End, t.endOfLine(d.Position))
	if word := wordStart.FindString(t.line(d.Caret.Line)[len(t.before(d.Caret)):]); d.Caret.Line > 0 && word != "" {
		start, end = d.Caret, d.Caret
		end.Column += len(word)
	}
	severity, message := protocol.DiagnosticSeverityError, d.Message
	if d.Severity == diag.Warning {
		severity = protocol.DiagnosticSeverityWarning
	}
	if d.Fix != "" {
		message += "\nfix: " + d.Fix
	}
	return protocol.Diagnostic{
		Range: t.rangeOf(start, end), Severity: severity, Code: protocol.String(d.Code), Source: protocol.NewOptional("crdcel"),
		Message: protocol.String(message),
	}
}
