package report

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/rule"
)

// UncheckedDuration starts the message of the one undecodable warning that is on by default.
const UncheckedDuration = "nothing checks the duration"

// neededRelease is in the message of each cel-version warning.
var neededRelease = regexp.MustCompile(`needs Kubernetes 1\.\d\d`)

// foldGroup is the warnings that one line in a Go package, or one flag for a YAML file, answers together.
type foldGroup struct {
	code  diag.Code
	place string
}

func foldGroupOf(d diag.Diagnostic) (group foldGroup, folds bool) {
	if group = (foldGroup{d.Code, d.File}); filepath.Ext(d.File) == ".go" {
		group.place = filepath.Dir(d.File)
	}
	isDuration := d.Code == diag.CodeUndecodable && strings.HasPrefix(d.Message, UncheckedDuration)
	return group, d.Severity == diag.Warning && (d.Code == diag.CodeCELVersion || isDuration)
}

// fold leaves one warning of each group: that of the rule which needs the newest release, or else the first. Its fix lists
// the others, and has their edits too.
func fold(l List) List {
	groups := map[foldGroup]List{}
	for _, d := range l {
		if group, folds := foldGroupOf(d); folds {
			groups[group] = append(groups[group], d)
		}
	}
	kept := make(List, 0, len(l))
	for _, d := range l {
		if key, folds := foldGroupOf(d); folds && len(groups[key]) > 1 {
			shown := slices.MaxFunc(groups[key], func(a, b diag.Diagnostic) int {
				return strings.Compare(neededRelease.FindString(a.Message), neededRelease.FindString(b.Message))
			})
			if d.Position != shown.Position {
				continue
			}
			d.Fix, d.SuggestedFix = d.Fix+"\n"+otherPlaces(d, groups[key]), joinFixes(groups[key])
		}
		kept = append(kept, d)
	}
	return kept
}

// joinFixes returns one fix with the edits of some diagnostics, or nil if they have none.
func joinFixes(group List) *diag.SuggestedFix {
	var all diag.SuggestedFix
	for _, d := range group {
		if fix := d.SuggestedFix; fix != nil {
			all.Edits, all.Tightens = append(all.Edits, fix.Edits...), all.Tightens || fix.Tightens
		}
	}
	if all.Edits == nil {
		return nil
	}
	return &all
}

func otherPlaces(shown diag.Diagnostic, group List) string {
	const most = 8
	var places []string
	for _, d := range group {
		if d.Position != shown.Position {
			places = append(places, fmt.Sprintf("%s:%d", filepath.Base(d.File), d.Line))
		}
	}
	if len(places) > most {
		places = append(places[:most], fmt.Sprintf("%d more", len(places)-most))
	}
	if shown.Code == diag.CodeUndecodable {
		return "other such fields: " + rule.Words(places, "and")
	}
	return "other rules that the oldest servers refuse, and that need no newer one than this: " + rule.Words(places, "and")
}
