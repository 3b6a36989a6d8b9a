package eject

import "fmt"

// Summary is what crdcel eject prints, beside the errors for what is left.
type Summary struct {
	Markers int    `json:"markers"`
	Removed int    `json:"removed"`
	Written bool   `json:"written"`
	Diff    string `json:"diff"`
	isWhole bool
}

// Summary describes the ejection, given the diff of its sources and whether those were written.
func (r Result) Summary(diff string, written bool) Summary {
	return Summary{Markers: r.Total, Removed: r.Removed, Written: written, Diff: diff, isWhole: !r.Problems.HasErrors()}
}

// Text returns the diff, unless it has been applied, and the counts.
func (s Summary) Text() string {
	var text string
	switch {
	case s.Diff == "" && s.isWhole:
		return "controller-gen reads the packages as they are.\n"
	case s.Written || s.Diff == "":
		text = fmt.Sprintf("Replaced %d of %d +cel: markers.\n", s.Removed, s.Markers)
	default:
		text = fmt.Sprintf("%s\nThis replaces %d of %d +cel: markers. --write applies it.\n", s.Diff, s.Removed, s.Markers)
	}
	if !s.isWhole {
		return text + "Keep generating with crdcel until the errors are gone: controller-gen would not give the same CRDs.\n"
	}
	return text + "With this, controller-gen gives CRDs that accept and refuse the same.\n"
}

// Annotations returns nothing, because what is left is reported as errors.
func (s Summary) Annotations() string { return "" }
