package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// mostInHover is how many constraints fit into an editor's hover. A member of a union has two.
const mostInHover = 2

// MarkerAt returns, as Markdown, what has become of the marker that starts at a position. It is "" if that constrains nothing.
func MarkerAt(results []pipeline.Result, at diag.Position) string {
	var found []Constraint
	isWanted := func(source *schema.Span) bool { return source.Pos == at }
	add := func(c Constraint) {
		// Each version of a CRD has its own, and so has each run with other gates.
		if !slices.ContainsFunc(found, func(known Constraint) bool { return known.Path == c.Path && known.Meaning == c.Meaning }) {
			found = append(found, c)
		}
	}
	for _, result := range results {
		for _, v := range result.Versions {
			for _, e := range slices.Concat(v.Entries, stockKeywords(v, isWanted)) {
				if isWanted(e.Check.Source) && (len(e.Rules) > 0 || e.Keywords != nil) {
					add(describe(v, e))
				}
			}
			for _, validation := range v.Validations {
				if isWanted(validation.Check.Source) {
					add(describePolicy(v, validation))
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Constraint) int { return cmp.Compare(b.Cost, a.Cost) })
	var parts []string
	for _, c := range found[:min(len(found), mostInHover)] {
		parts = append(parts, c.hover())
	}
	if more := len(found) - len(parts); more > 0 {
		parts = append(parts, fmt.Sprintf("`crdcel explain` lists %d more.", more))
	}
	return strings.Join(parts, "\n\n---\n\n")
}

func (c Constraint) hover() string {
	emitted, place := slices.Clone(c.Rules), "On "+report.MarkdownCode(c.EmittedAt)
	if c.Keywords != nil {
		emitted = append(emitted, compact(c.Keywords))
	}
	if c.Policy != "" {
		place = "In an admission policy"
	} else if c.EmittedAt == "." {
		place = "On the whole object"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s\n\n%s:\n\n", report.MarkdownCode(c.Path), report.MarkdownText(c.Meaning), place)
	for _, text := range emitted {
		// No text can end a block that is indented.
		fmt.Fprintf(&out, "    %s\n", oneLine(text))
	}
	fmt.Fprintf(&out, "\n- Cost: %d, which is %s of the CRD's budget\n- For a stored object: %s\n- Works on %s and later",
		c.Cost, share(c.Cost, compile.SchemaBudget), report.MarkdownText(c.ratchetWords()), c.MinKubeVersion)
	if c.Gate != "" {
		out.WriteString("\n- Feature gate: " + report.MarkdownText(c.Gate))
	}
	return out.String()
}
