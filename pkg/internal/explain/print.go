package explain

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

var ratchetWords = map[plan.Ratchet]string{
	plan.Guarded:     "forgiven while the fields that it reads are unchanged",
	plan.PerItem:     "an item is forgiven while it equals a stored one",
	plan.ByValue:     "forgiven while the value is unchanged",
	plan.ByObject:    "forgiven only while the whole struct is unchanged",
	plan.ByList:      "forgiven only while the whole list is unchanged",
	plan.Never:       "never forgiven",
	plan.OnlyUpdates: "compares with the stored object",
	plan.OnlyWarns:   "only warns, and so refuses nothing",
}

func (c Constraint) ratchetWords() string {
	return strings.Join(append([]string{ratchetWords[c.Ratchet]}, c.Limits...), "; ")
}

func share(cost, budget uint64) string {
	switch percent := 100 * float64(cost) / float64(budget); {
	case cost > 0 && percent < 0.1:
		return "<0.1%"
	case percent > 999:
		return ">999%"
	default:
		return fmt.Sprintf("%.1f%%", percent)
	}
}

// bar draws a share of a schema's budget. It is full at a tenth, which is all that one rule may take.
func bar(cost, full uint64) string {
	const cells = 10
	filled := int(min(float64(cost)/float64(full)*cells+0.5, cells))
	return strings.Repeat("█", filled) + strings.Repeat("░", cells-filled)
}

func oneLine(text string) string { return strings.Join(strings.Fields(report.Printable(text)), " ") }

// Text renders the report for a terminal.
func (r Report) Text() string {
	var out strings.Builder
	line := func(label, text string) {
		fmt.Fprintf(&out, "%19s  %s\n", label, oneLine(text))
	}
	out.WriteString(r.summary())
	for _, s := range r {
		fmt.Fprintf(&out, "%s %s\n", s.CRD, s.Version)
		for _, c := range s.Constraints {
			fmt.Fprintf(&out, "\n  %s %6s  %s: %s\n",
				bar(c.Cost, s.Budget/10), share(c.Cost, s.Budget), report.Printable(c.Path), oneLine(c.Meaning))
			line("from", report.Where(c.Position)+" "+c.Marker)
			if c.Gate != "" {
				line("gate", c.Gate)
			}
			on := ""
			if c.Policy != "" {
				on = "in a policy: "
			} else if c.EmittedAt != c.Path {
				on = "on " + c.EmittedAt + ": "
			}
			for _, text := range c.Rules {
				line("rule", on+text)
			}
			if c.Keywords != nil {
				line("keywords", on+compact(c.Keywords))
			}
			if len(c.PlainMessageWith) > 0 {
				line("message", "is the server's own; these bounds give the plain one:")
			}
			for _, bound := range c.PlainMessageWith {
				line("", bound)
			}
			line("ratchet", c.ratchetWords())
			line("works on", c.MinKubeVersion+" and later")
		}
		for _, repair := range s.Repairs {
			fmt.Fprintf(&out, "\n%19s  %s: %s (%s)\n", "repair", report.Printable(repair.Path), repair.What, report.Where(repair.Position))
		}
		fmt.Fprintf(&out, "\n  %s %6s  total: %d of %d, for all %d constraints\n\n",
			bar(s.Cost, s.Budget), share(s.Cost, s.Budget), s.Cost, s.Budget, s.total)
	}
	return out.String()
}

// summary returns a line for each version.
func (r Report) summary() string {
	if len(r) == 0 {
		return ""
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "CRD\tVERSION\tCONSTRAINTS\tIN CEL\tNEVER FORGIVEN\tBUDGET USED\tCOSTLIEST")
	for _, s := range r {
		inCEL, never, costliest := 0, 0, "-"
		for _, c := range s.Constraints {
			if inCEL += min(len(c.Rules), 1); c.Ratchet == plan.Never {
				never++
			}
		}
		if inCEL > 0 {
			costliest = report.Printable(s.Constraints[0].Path)
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%s\t%s\n",
			s.CRD, s.Version, len(s.Constraints), inCEL, never, share(s.Cost, s.Budget), costliest)
	}
	_ = table.Flush() // A Builder takes everything.
	return out.String() + "\n"
}

// Annotations renders each constraint as a GitHub notice at its line.
func (r Report) Annotations() string {
	var out strings.Builder
	for _, s := range r {
		for _, c := range s.Constraints {
			text := fmt.Sprintf("%s\n%s of the cost budget; %s", c.Meaning, share(c.Cost, s.Budget), c.ratchetWords())
			out.WriteString(report.Annotation("notice", c.Position, c.Path, text))
		}
	}
	return out.String()
}
