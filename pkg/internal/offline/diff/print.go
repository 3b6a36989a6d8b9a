package diff

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

var updateWords = map[Update]string{
	Siblings: "edits of sibling fields", Items: "edits of other items", Metadata: "label edits and finalizer removal", Status: "status writes",
}

// Report is the result of crdcel diff. Its JSON form is the list of findings.
type Report struct {
	findings []Finding
	floor    kube.Release
}

// NewReport returns a report whose file names are relative to the working directory.
func NewReport(findings []Finding, floor kube.Release) Report {
	shown := slices.Clone(findings)
	for i := range shown {
		shown[i].File = report.ShortPath(shown[i].File)
	}
	return Report{shown, floor}
}

// MarshalJSON implements json.Marshaler.
func (r Report) MarshalJSON() ([]byte, error) { return report.MarshalList(r.findings) }

// Text implements report.Result.
func (r Report) Text() string {
	var out strings.Builder
	for _, f := range r.findings {
		out.WriteString(f.String() + "\n")
	}
	return out.String() + summary(r.findings, r.floor)
}

// Annotations implements report.Result.
func (r Report) Annotations() string {
	var out strings.Builder
	for _, f := range r.findings {
		level := "error"
		if f.Verdict == Safe {
			level = "notice"
		}
		out.WriteString(report.Annotation(level, f.Position, string(f.Verdict), strings.Join(f.lines(), "\n")))
	}
	return out.String()
}

// String returns the finding's text form.
func (f Finding) String() string {
	return fmt.Sprintf("%s: %s: %s", f.Position, f.Verdict, strings.Join(f.lines(), "\n    "))
}

func (f Finding) lines() []string {
	subject := slices.DeleteFunc([]string{f.CRD, f.Version, f.Path}, func(part string) bool { return part == "" })
	lines := []string{strings.Join(subject, " ") + ": " + f.Change}
	if len(f.Blocks) > 0 {
		blocked := make([]string, len(f.Blocks))
		for i, block := range f.Blocks {
			if blocked[i] = updateWords[block.Update]; block.Through != "" {
				blocked[i] += " up to " + block.Through
			}
		}
		lines = append(lines, "blocks: "+strings.Join(blocked, "; "))
	}
	lines = append(lines, "why: "+f.Reason)
	if f.Fix != "" {
		lines = append(lines, "fix: "+f.Fix)
	}
	for i, line := range lines {
		lines[i] = oneLine(line)
	}
	return lines
}

func summary(findings []Finding, floor kube.Release) string {
	if len(findings) == 0 {
		return "Nothing was tightened.\n"
	}
	count := map[Verdict]int{}
	for _, f := range findings {
		count[f.Verdict]++
	}
	return fmt.Sprintf("On Kubernetes %s and later: %d blocking, %d unknown, %d safe.\n", floor, count[Blocking], count[Unknown], count[Safe])
}

// oneLine keeps text from a CRD from breaking a line, or from steering the terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// abridged returns the start of a text that may be long.
func abridged(text string) string {
	const longest = 100
	runes := []rune(oneLine(text))
	if len(runes) > longest {
		return string(runes[:longest-3]) + "..."
	}
	return string(runes)
}
