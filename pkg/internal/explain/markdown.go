package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/report"
)

var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "|", `\|`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", "&lt;", "&", "&amp;", "$", `\$`, "~", `\~`)

// markdownText returns Markdown that shows a text as it is, on one line.
func markdownText(text string) string { return markdownEscapes.Replace(report.Printable(text)) }

// markdownCode is markdownText in a code span. Nothing can be escaped there, so a text that could end the span or its
// table cell goes without.
func markdownCode(text string) string {
	if strings.ContainsAny(text, "`|\\") {
		return markdownText(text)
	}
	return "`" + report.Printable(text) + "`"
}

// Markdown renders the report as tables for an API's documentation, by path.
func (r Report) Markdown() string {
	var out strings.Builder
	for i, s := range r {
		if i > 0 {
			out.WriteString("\n")
		}
		fmt.Fprintf(&out, "## %s\n\n| Field | Constraint | For a stored object |\n|---|---|---|\n", markdownText(s.CRD+" "+s.Version))
		byPath := slices.SortedStableFunc(slices.Values(s.Constraints), func(a, b Constraint) int {
			return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
		})
		for _, c := range byPath {
			if c.Gate != "" {
				c.Meaning += " (feature gate: " + c.Gate + ")"
			}
			fmt.Fprintf(&out, "| %s | %s | %s |\n", markdownCode(c.Path), markdownText(c.Meaning), markdownText(c.ratchetWords()))
		}
	}
	return out.String()
}
