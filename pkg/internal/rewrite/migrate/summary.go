package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Rule is what became of an XValidation marker.
type Rule struct {
	// Position is where it stood before any edit.
	diag.Position
	Rule string `json:"rule"`
	// Markers take its place, or would.
	Markers []string `json:"markers,omitempty"`
	// Left says why it stays, if it does.
	Left   Reason `json:"left,omitempty"`
	Detail string `json:"detail,omitempty"`
	// ChangedErrors are those at the rule's first use.
	ChangedErrors []ChangedError `json:"changedErrors,omitempty"`
	// isHidden says that importers do not see Markers.
	isHidden bool
	// isFinal says that the markers for other rules cannot change why it stays.
	isFinal bool
}

// Reason is why a rule stays.
type Reason string

// The reasons.
const (
	Tightens          Reason = "tightens"
	Refused           Reason = "refused"
	MessageExpression Reason = "message-expression"
	Unused            Reason = "unused"
	PartlyInForce     Reason = "partly-in-force"
	ForImporters      Reason = "for-importers"
	NoMarker          Reason = "no-marker"
	untried           Reason = "untried"
)

// reasonFor returns the reason to leave a rule whose markers would cause a problem.
func reasonFor(problem diag.Diagnostic) Reason {
	if problem.Code == diag.CodeNoStockMarker {
		return ForImporters
	}
	return Refused
}

var reasons = []struct {
	Reason
	words string
}{
	{Tightens, "a marker also refuses to add, remove or zero the field, or a struct around it; --tighten rewrites these"},
	{Refused, "with the markers, the CRD does not generate, costs too much or changes elsewhere"},
	{MessageExpression, "a named marker cannot keep a messageExpression"},
	{Unused, "no kind in paths= uses the type"},
	{PartlyInForce, "a marker would also hold where the rule does not: on the keys of a map, or under +cel:loosen"},
	{ForImporters, "importers would lose the rule, because +cel:stockMarkers has no stock marker for what replaces it"},
	{NoMarker, "no marker was shown to say the same"},
}

// Summary is what crdcel migrate prints.
type Summary struct {
	Rewritten   int               `json:"rewritten"`
	Written     bool              `json:"written"`
	Rules       []Rule            `json:"rules"`
	NewWarnings map[diag.Code]int `json:"newWarnings,omitempty"`
	Diff        string            `json:"diff"`
}

// Summary describes the migration, given the diff of its sources and whether those were written.
func (r Result) Summary(diff string, written bool) Summary {
	s := Summary{Written: written, Rules: append([]Rule{}, r.Rules...), NewWarnings: r.NewWarnings, Diff: diff}
	for i := range s.Rules {
		if s.Rules[i].File = report.ShortPath(s.Rules[i].File); s.Rules[i].Left == "" {
			s.Rewritten++
		}
	}
	return s
}

// Text returns the diff, unless it has been applied, and the counts.
func (s Summary) Text() string {
	if len(s.Rules) == 0 {
		return "The packages have no XValidation marker, or none that --only picks.\n"
	}
	var out strings.Builder
	switch {
	case s.Written || s.Diff == "":
		fmt.Fprintf(&out, "Rewrote %d of %d XValidation markers.\n", s.Rewritten, len(s.Rules))
	default:
		fmt.Fprintf(&out, "%s\nThis rewrites %d of %d XValidation markers. --write applies it.\n", s.Diff, s.Rewritten, len(s.Rules))
	}
	for _, reason := range reasons {
		left := slices.DeleteFunc(slices.Clone(s.Rules), func(r Rule) bool { return r.Left != reason.Reason })
		if len(left) > 0 {
			fmt.Fprintf(&out, "  %d left: %s\n", len(left), reason.words)
		}
		for _, r := range left {
			if len(r.Markers) > 0 {
				fmt.Fprintf(&out, "    %s: %s\n", report.Where(r.Position), r.proposed())
			}
		}
	}
	if s.Rewritten < len(s.Rules) {
		out.WriteString("To make the rules that are left ratchet too, put +cel:ratchet on the package.\n")
	}
	out.WriteString(s.changedErrors())
	for _, code := range slices.Sorted(maps.Keys(s.NewWarnings)) {
		fmt.Fprintf(&out, "New %s warnings, which crdcel lint then shows: %d.\n", code, s.NewWarnings[code])
	}
	if slices.ContainsFunc(s.Rules, func(r Rule) bool { return r.Left == "" && r.isHidden }) {
		out.WriteString("If other projects import these types and run controller-gen, put +cel:stockMarkers on the package first.\n")
	}
	return out.String()
}

func (s Summary) changedErrors() string {
	var out strings.Builder
	short := func(c Cause) string { return c.Field + " (" + strings.TrimPrefix(c.Reason, "FieldValue") + ")" }
	for _, r := range s.Rules {
		if len(r.ChangedErrors) > 0 {
			after := lists.Map(r.ChangedErrors, func(e ChangedError) string { return short(e.After) })
			fmt.Fprintf(&out, "  %s: %s becomes %s\n", report.Where(r.Position), short(r.ChangedErrors[0].Before), rule.Words(after, "or"))
		}
	}
	if out.Len() == 0 {
		return ""
	}
	return "These errors get another field or reason. Update the tests that assert them:\n" + out.String()
}

func (r Rule) proposed() string {
	return strings.TrimSuffix(strings.Join(r.Markers, " and ")+": "+r.Detail, ": ")
}

// Annotations returns a notice at each rule that markers can replace.
func (s Summary) Annotations() string {
	var out strings.Builder
	for _, r := range s.Rules {
		if r.Left == "" && !s.Written {
			out.WriteString(report.Annotation("notice", r.Position, "migrate", "this rule can be "+r.proposed()))
		}
	}
	return out.String()
}
