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

// neededRelease is in the message of each cel-version warning.
var neededRelease = regexp.MustCompile(`needs Kubernetes 1\.\d\d`)

// foldFloorWarnings leaves one cel-version warning for each Go package or YAML file, since one floor answers them all.
// It is that of the rule which needs the newest release, and its fix lists the others.
func foldFloorWarnings(l List) List {
	groups := map[string]List{}
	l = slices.Clone(l)
	for _, d := range l {
		if group := floorGroup(d); group != "" {
			groups[group] = append(groups[group], d)
		}
	}
	kept := l[:0]
	for _, d := range l {
		if group := groups[floorGroup(d)]; len(group) > 1 {
			newest := slices.MaxFunc(group, func(a, b diag.Diagnostic) int {
				return strings.Compare(neededRelease.FindString(a.Message), neededRelease.FindString(b.Message))
			})
			if d.Position != newest.Position {
				continue
			}
			d.Fix += "\n" + otherPlaces(d, group)
		}
		kept = append(kept, d)
	}
	return kept
}

func floorGroup(d diag.Diagnostic) string {
	switch {
	case d.Code != diag.CodeCELVersion || d.Severity != diag.Warning:
		return ""
	case filepath.Ext(d.File) == ".go":
		return filepath.Dir(d.File)
	}
	return d.File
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
	return "other rules that the oldest servers refuse, and that need no newer one than this: " + rule.Words(places, "and")
}
