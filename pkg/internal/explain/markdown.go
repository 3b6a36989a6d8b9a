package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/report"
)

// Markdown renders the report as tables for an API's documentation, by path.
func (r Report) Markdown() string {
	var out strings.Builder
	for i, s := range r {
		if i > 0 {
			out.WriteString("\n")
		}
		fmt.Fprintf(&out, "## %s\n\n| Field | Constraint | For a stored object |\n|---|---|---|\n", report.MarkdownText(s.CRD+" "+s.Version))
		byPath := slices.SortedStableFunc(slices.Values(s.Constraints), func(a, b Constraint) int {
			return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
		})
		for _, c := range byPath {
			if c.Gate != "" {
				c.Meaning += " (feature gate: " + c.Gate + ")"
			}
			fmt.Fprintf(&out, "| %s | %s | %s |\n",
				report.MarkdownCode(c.Path), report.MarkdownText(c.Meaning), report.MarkdownText(c.ratchetWords()))
		}
	}
	return out.String()
}
