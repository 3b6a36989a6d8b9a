package stock

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Keep checks the stock markers that a package keeps for its importers. It warns if they are out of date, with the edits that
// mend that, and about what importers do not get. It returns that too.
func Keep(
	ctx context.Context, pkg *schema.Package, compiler *compile.Compiler, waived func(diag.Diagnostic) bool,
) (problems report.List, left []Leftover, err error) {
	setting, wanted := pkg.Setting(markers.KeepsStockMarkers), map[*schema.Decl][]string{}
	var edits []diag.TextEdit
	if setting != nil {
		if wanted, left, err = forImporters(ctx, pkg, compiler); err != nil {
			return nil, nil, err
		}
		isWaived := func(l Leftover) bool {
			return waived(diag.Diagnostic{Position: l.Source.Pos, Code: diag.CodeNoStockMarker})
		}
		warnOfLeftovers(&problems, setting, slices.DeleteFunc(slices.Clone(left), isWaived))
		// Other tools take a continuation line for a part of the description.
		edits = lists.Map(pkg.Continued, func(m *schema.Span) diag.TextEdit { return report.Replace(m, m.OnOneLine()) })
	}
	var stale []*schema.Decl
	for _, decl := range pkg.Decls() {
		if changes := refresh(decl, wanted[decl]); changes != nil {
			stale, edits = append(stale, decl), append(edits, changes...)
		}
	}
	var d *diag.Diagnostic
	switch {
	case len(stale) > 1:
		d = problems.Warnf(stale[0].Pos, diag.CodeStaleStockMarkers,
			"the stock markers of %s, and of %d more in its package, are out of date", stale[0].Name, len(stale)-1)
	case len(stale) == 1:
		d = problems.Warnf(stale[0].Pos, diag.CodeStaleStockMarkers, "the stock markers of %s are out of date", stale[0].Name)
	case len(edits) > 0:
		d = problems.Warnf(pkg.Continued[0].Pos, diag.CodeStaleStockMarkers,
			"other tools would take the continuation lines of this package for descriptions")
	default:
		return problems, left, nil
	}
	d.Fix, d.SuggestedFix = "run crdcel lint --fix on the package", &diag.SuggestedFix{Edits: edits}
	return problems, left, nil
}

// forImporters returns the stock markers of each declaration, and the markers for which there are none.
func forImporters(ctx context.Context, pkg *schema.Package, compiler *compile.Compiler) (map[*schema.Decl][]string, []Leftover, error) {
	all := New(Options{Compiler: compiler, Approximate: true, KeepSources: true})
	all.LeaveUnsayable(pkg.Decls())
	for _, of := range pkg.Types {
		all.AddAlone(of)
	}
	translation, err := all.Translate(ctx)
	wanted := map[*schema.Decl][]string{}
	for _, m := range translation.Markers {
		wanted[m.Decl] = append(wanted[m.Decl], m.Text)
	}
	return wanted, all.Left(), err
}

func warnOfLeftovers(problems *report.List, setting *schema.Marker, left []Leftover) {
	if len(left) == 0 {
		return
	}
	lines := lists.Map(left, func(l Leftover) string {
		return strings.TrimSuffix(fmt.Sprintf("%s (%s): %s; %s", l.Name(), report.Where(l.Source.Pos), l.Reason, l.Fix), "; ")
	})
	message := "importers that run controller-gen do not get %s"
	if fatal := slices.DeleteFunc(slices.Clone(left), func(l Leftover) bool { return !l.IsFatal }); len(fatal) > 0 {
		message, left = "importers cannot run controller-gen on these types, because it fails on %s", fatal
	}
	names := lists.AppendNew(nil, lists.Map(left, Leftover.Name)...)
	d := problems.Warnf(setting.Pos, diag.CodeNoStockMarker, message, rule.Words(names, "and"))
	d.Fix = "to accept one of these, put " + report.IgnoreMarker(diag.CodeNoStockMarker) + " beside it:\n" + strings.Join(lines, "\n")
}

// refresh returns the edits that give a declaration some generated markers, and no others. They are nil if it has those.
func refresh(decl *schema.Decl, wanted []string) []diag.TextEdit {
	var lines []string
	if wanted != nil {
		lines = slices.Concat([]string{markers.New("generated").String()}, wanted)
	}
	start := decl.Setting(markers.StartsGenerated)
	switch {
	case start == nil && wanted == nil:
		return nil
	case start == nil:
		return []diag.TextEdit{report.Insert(decl, lines...)}
	case wanted != nil && slices.EqualFunc(wanted, start.Generated, func(text string, m *schema.Span) bool { return m.Text == text }):
		return nil
	}
	edits := lists.Map(start.Generated, func(m *schema.Span) diag.TextEdit { return report.Replace(m) })
	return append(edits, report.Replace(start.Span, lines...))
}
