package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/report"
)

// Counts says how many objects came out each way.
type Counts struct {
	Valid int `json:"valid"`
	// Invalid objects are refused, or in an audit are invalid but can still be edited.
	Invalid int `json:"invalid"`
	Locked  int `json:"locked"`
	// Updates counts the valid and invalid objects that were paired with an old one.
	Updates int `json:"updates"`
	// Skipped objects belong to other groups, or are documents in a folder that are no objects.
	Skipped int `json:"skipped"`
	// SkippedKinds counts the skipped objects by names such as Deployment.apps.
	SkippedKinds map[string]int `json:"skippedKinds,omitempty"`
}

// Checked returns how many objects got a verdict.
func (c Counts) Checked() int { return c.Valid + c.Invalid + c.Locked }

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Valid, c.Invalid, c.Locked = c.Valid+other.Valid, c.Invalid+other.Invalid, c.Locked+other.Locked
	c.Updates, c.Skipped = c.Updates+other.Updates, c.Skipped+other.Skipped
	for kind, count := range other.SkippedKinds {
		c.addSkippedKind(kind, count)
	}
}

func (c *Counts) addSkippedKind(kind string, count int) {
	if c.SkippedKinds == nil {
		c.SkippedKinds = map[string]int{}
	}
	c.SkippedKinds[kind] += count
}

func (c Counts) skippedText() string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(c.SkippedKinds)) {
		parts = append(parts, fmt.Sprintf("%d %s", c.SkippedKinds[kind], report.Printable(kind)))
	}
	return strings.Join(parts, ", ")
}

// Summary is the result of crdcel validate.
type Summary struct {
	Counts
	// Errors counts those that are no verdict on an object, such as a file that cannot be read.
	Errors int `json:"errors"`
	// Audit and Pairs say that the objects were stored ones, or had old ones to be paired with.
	Audit, Pairs bool `json:"-"`
}

// Text implements report.Result.
func (s Summary) Text() string {
	text := fmt.Sprintf("%d valid, %d invalid", s.Valid, s.Invalid)
	if s.Audit {
		text += fmt.Sprintf(" but editable, %d locked", s.Locked)
	}
	if s.Pairs {
		text += fmt.Sprintf(" (%d judged as updates)", s.Updates)
	}
	if len(s.SkippedKinds) > 0 {
		text = "Skipped: " + s.skippedText() + "\n" + text
	}
	return fmt.Sprintf("%s, %d skipped%s\n", text, s.Skipped, report.OtherErrors(s.Errors))
}

// Annotations implements report.Result. The diagnostics have been the annotations.
func (s Summary) Annotations() string { return s.Text() }
