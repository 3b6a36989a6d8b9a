package stock

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/reshape"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// AddAlone adds the markers of one type, whose stock markers are to hold wherever the type is used. So they have no guards,
// which the server refuses in an atomic list. They are keywords where no message is lost, because those cost nothing.
func (t *Translator) AddAlone(of schema.Type) {
	if of.Alone == nil {
		t.leaveConstraints(of)
		return
	}
	floor := resolve.Floor(of.Alone, 0)
	repairs, _ := reshape.Repair(of.Alone, floor.Release) // Its errors are about stock markers, which stay as they are.
	resolved, problems := resolve.Version(of.Alone, floor, t.Compiler)
	for _, decl := range of.Decls() {
		for _, m := range decl.Markers {
			t.leaveIfUnfit(decl, m, problems)
		}
	}
	var unplanned plan.Plan
	for _, c := range resolved.Checks {
		lowered := lower.New(of.Alone, c)
		if c.Warns {
			unplanned.ForPolicies = append(unplanned.ForPolicies, lowered)
			continue
		}
		if !c.OnlyKeywords && !hasStockKeywords(lowered) {
			c.Keywords = nil
		}
		c.Clear = c.Clear || !c.OwnMessage
		// A stock rule is not this translator's to change, or to answer for.
		e := plan.Entry{Check: lowered, Release: kube.Newest, OverBudget: c.InSchema()}
		if !c.IsBroken() && (c.Marker == nil || whyNone(c.Marker) == "") {
			unplanned.Entries = append(unplanned.Entries, e)
		}
	}
	unplanned.Floor = floor
	t.add(of.Alone, of.Decl, unplanned, repairs)
}

// leaveConstraints leaves the constraints of a type that has no schema by itself.
func (t *Translator) leaveConstraints(of schema.Type) {
	for _, decl := range of.Decls() {
		for _, m := range decl.Markers {
			if m.Use.Marker.Build != nil && of.Err != nil {
				t.Leave(Leftover{Source: m.Span, Reason: fmt.Sprintf("controller-gen has no schema for %s: %v", of.Name, of.Err)})
			}
		}
	}
}

func (t *Translator) leaveIfUnfit(decl *schema.Decl, m *schema.Marker, problems report.List) {
	i := slices.IndexFunc(problems, func(d diag.Diagnostic) bool { return d.Position == m.Pos && d.Severity == diag.Error })
	switch {
	case whyNone(m) != "", m.Use.Marker.Role == markers.Setting:
	case decl.IsAlias:
		t.Leave(Leftover{Source: m.Span, Reason: "controller-gen reads no marker on an alias", Fix: "remove the = from the declaration"})
	case i < 0:
	case strings.HasPrefix(m.Use.Modifiers().Text("path"), "metadata."):
		t.Leave(Leftover{Source: m.Span, Reason: "it is about the metadata of a kind, which no stock marker can reach"})
	case problems[i].Code == diag.CodeUncorrelatable:
		t.Leave(Leftover{Source: m.Span, Reason: "a rule about updates has no kind to stand on, and the server refuses one in an atomic list"})
	default:
		t.Leave(Leftover{Source: m.Span, Reason: "where the type is a field of another, " + problems[i].Message})
	}
}

// hasStockKeywords reports whether keywords can state a check, and stock markers those keywords.
func hasStockKeywords(c *lower.Check) bool {
	keywords := c.KeywordsOn(c.Lowest)
	return keywords != nil && !slices.ContainsFunc(factsOf(keywords), func(f fact) bool { return spellKeyword(c.Lowest, f) == "" })
}
