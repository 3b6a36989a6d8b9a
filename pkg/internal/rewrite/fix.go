package rewrite

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/run"
)

// mostRounds bounds Fix. A mended marker can have a fault of its own, and of two fixes on one line the second must wait.
const mostRounds = 25

// Fixed is what Fix did.
type Fixed struct {
	Sources Sources
	Count   int
	// Problems are those that are left.
	Problems report.List

	allowed Allowed
	// blocked says that there is an error which no edit mends.
	blocked bool
}

// Allowed says which fixes may be made, beside those that leave every verdict as it is.
type Allowed struct{ Tighten, AddBounds bool }

// missingFlag returns the flag without which a fix is not made, or "" if it is allowed.
func (a Allowed) missingFlag(fix *diag.SuggestedFix) string {
	switch {
	case fix.AddsBounds && !a.AddBounds:
		return "--add-bounds"
	case fix.Tightens && !fix.AddsBounds && !a.Tighten:
		return "--tighten"
	}
	return ""
}

// Fix makes the edits that the diagnostics of a run suggest, inside the request's packages. It makes none unless the
// packages then generate.
func Fix(ctx context.Context, request run.Request, allowed Allowed) (Fixed, error) {
	strict := report.Policy{Strict: request.Policy.Strict}
	request.Policy.Strict = false
	workspace := run.NewWorkspace(request)
	outcome := workspace.Lint(ctx, nil)
	fixed := Fixed{allowed: allowed}
	for range mostRounds {
		var fixes, bounds []*diag.SuggestedFix
		for _, d := range outcome.Problems {
			switch fix := d.SuggestedFix; {
			case fix == nil, allowed.missingFlag(fix) != "", !LiesIn(fix, outcome.GoFiles):
				isCovered := d.Fix == report.EarlierBounds && allowed.AddBounds
				fixed.blocked = fixed.blocked || d.Severity == diag.Error && !isCovered
			case fix.AddsBounds:
				bounds = append(bounds, fix)
			case !slices.ContainsFunc(fixes, func(earlier *diag.SuggestedFix) bool { return shareALine(earlier, fix) }):
				fixes = append(fixes, fix)
			}
		}
		count := len(fixes) + len(bounds)
		if all := mergeBounds(bounds); all != nil {
			fixes = append(slices.DeleteFunc(fixes, func(fix *diag.SuggestedFix) bool { return shareALine(fix, all) }), all)
			count = len(fixes) - 1 + len(bounds)
		}
		if len(fixes) == 0 || fixed.blocked {
			break
		}
		result, err := Apply(ctx, workspace, outcome, fixes, nil)
		if err != nil {
			return fixed, err
		}
		if len(result.Refused) == len(fixes) {
			break
		}
		outcome = result.Outcome
		fixed.Sources, fixed.Count = result.Sources, fixed.Count+count-len(result.Refused)
	}
	fixed.Problems = outcome.Problems.Filter(strict)
	return fixed, nil
}

// boundValue matches the number in a marker that sets a bound.
var boundValue = regexp.MustCompile(`=(\d+)`)

// mergeBounds makes one fix of those that add bounds, because no CRD generates with only some of them. Of two bounds for a
// type that several CRDs use, it takes the lower. It returns nil for no fixes.
func mergeBounds(fixes []*diag.SuggestedFix) *diag.SuggestedFix {
	if len(fixes) == 0 {
		return nil
	}
	valueOf := func(edit diag.TextEdit) int {
		value, _ := strconv.Atoi(boundValue.FindStringSubmatch(edit.NewText)[1]) // It is digits.
		return value
	}
	all, indexes := &diag.SuggestedFix{}, map[diag.TextEdit]int{}
	for _, fix := range fixes {
		for _, edit := range fix.Edits {
			key := edit
			key.NewText = boundValue.ReplaceAllString(edit.NewText, "")
			if i, isKnown := indexes[key]; !isKnown {
				indexes[key], all.Edits = len(all.Edits), append(all.Edits, edit)
			} else if valueOf(edit) < valueOf(all.Edits[i]) {
				all.Edits[i] = edit
			}
		}
	}
	return all
}

// LiesIn reports whether a fix edits only some files.
func LiesIn(fix *diag.SuggestedFix, files []string) bool {
	return !slices.ContainsFunc(fix.Edits, func(edit diag.TextEdit) bool { return !slices.Contains(files, edit.Start.File) })
}

func shareALine(a, b *diag.SuggestedFix) bool {
	return slices.ContainsFunc(a.Edits, func(x diag.TextEdit) bool {
		return slices.ContainsFunc(b.Edits, func(y diag.TextEdit) bool {
			return x.Start.File == y.Start.File && x.Start.Line <= y.End.Line && y.Start.Line <= x.End.Line
		})
	})
}

// Text returns the counts, and the places of the fixes that were not made because they refuse more.
func (f Fixed) Text() string {
	var out strings.Builder
	fmt.Fprintf(&out, "Problems fixed: %d of %d.\n", f.Count, f.Count+len(f.Problems))
	if f.blocked {
		out.WriteString("No file is changed while there are errors.\n")
	}
	for _, d := range f.Problems {
		if d.SuggestedFix == nil {
			continue
		}
		if flag := f.allowed.missingFlag(d.SuggestedFix); flag != "" {
			fmt.Fprintf(&out, "  %s: %s fixes this %s, and so changes what the CRD accepts\n", report.Where(d.Position), flag, d.Code)
		}
	}
	return out.String()
}
