package diff

import (
	"encoding/json"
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
	Findings []Finding
	Floor    kube.Release
	// Waived counts the findings that are left out.
	Waived int
}

// Fails reports whether any finding does.
func (r Report) Fails() bool { return slices.ContainsFunc(r.Findings, Finding.Fails) }

// shown returns the findings with file names that are relative to the working directory.
func (r Report) shown() []Finding {
	shown := slices.Clone(r.Findings)
	for i := range shown {
		shown[i].File = report.ShortPath(shown[i].File)
	}
	return shown
}

// MarshalJSON implements json.Marshaler.
func (r Report) MarshalJSON() ([]byte, error) { return report.MarshalList(r.shown()) }

// Text implements report.Result.
func (r Report) Text() string {
	var out strings.Builder
	for _, f := range r.shown() {
		out.WriteString(f.String() + "\n")
	}
	return out.String() + r.summary()
}

// Annotations implements report.Result.
func (r Report) Annotations() string {
	var out strings.Builder
	for _, f := range r.shown() {
		level := "notice"
		if f.Fails() {
			level = "error"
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
	lines := []string{strings.Join(subject, " ") + ": " + f.Change + " [" + string(f.Code) + "]"}
	if f.Code == ChangedRule && f.Old != f.New {
		lines = append(lines, "was: "+f.Old, "now: "+f.New)
	}
	if len(f.Blocks) > 0 {
		blocked := make([]string, len(f.Blocks))
		for i, block := range f.Blocks {
			if blocked[i] = updateWords[block.Update]; block.Through != "" {
				blocked[i] += " up to " + block.Through
			}
		}
		lines = append(lines, "blocks: "+strings.Join(blocked, "; "))
	}
	if f.Breaks != "" {
		lines = append(lines, "breaks: "+string(f.Breaks))
	}
	lines = append(lines, "why: "+f.Reason)
	if f.Fix != "" {
		lines = append(lines, "fix: "+f.Fix)
	}
	for i, line := range lines {
		lines[i] = oneLine(line)
	}
	const longestExample = 1000
	if len(f.Example) > longestExample {
		return append(lines, "example: too long to show here; --format json has it")
	} else if f.Example != nil {
		return append(lines, "example: "+printable(f.Example))
	}
	return lines
}

// printable escapes what JSON may hold as it is, but a terminal would act on.
func printable(encoded json.RawMessage) string {
	var out strings.Builder
	for _, r := range string(encoded) {
		if unicode.IsControl(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func (r Report) summary() string {
	verdicts, victims := map[Verdict]int{}, map[Victim]int{}
	for _, f := range r.Findings {
		verdicts[f.Verdict]++
		victims[f.Breaks]++
	}
	var breaking string
	if verdicts[Breaking] > 0 {
		breaking = fmt.Sprintf(" %d breaking,", verdicts[Breaking])
	}
	text := fmt.Sprintf("On Kubernetes %s and later: %d blocking,%s %d unknown, %d safe.",
		r.Floor, verdicts[Blocking], breaking, verdicts[Unknown], verdicts[Safe])
	if len(r.Findings)+r.Waived == 0 {
		text = "Nothing was tightened."
	}
	if victims[Data]+victims[Clients] > 0 {
		text += fmt.Sprintf(" Breaking data: %d; breaking clients: %d.", victims[Data], victims[Clients])
	}
	if r.Waived > 0 {
		text += fmt.Sprintf(" Waived: %d.", r.Waived)
	}
	return text + "\n"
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
