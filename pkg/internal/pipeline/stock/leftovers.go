package stock

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/emit"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Leftover is a marker that no stock marker can replace.
type Leftover struct {
	Source      *schema.Span
	Reason, Fix string
}

// Name returns the marker without its arguments.
func (l Leftover) Name() string { return markerName.FindString(l.Source.Text) }

// IsConstraint reports whether the marker limits values or updates, and so is one that +cel:ratchet matters to.
func (l Leftover) IsConstraint() bool {
	use, notOurs := markers.Parse(l.Source.Text)
	return notOurs != nil || use.Marker.Build != nil
}

var markerName = regexp.MustCompile(`^\+cel(:(items|some|keys|values))*:\w+|^.*XValidation|^[^=]*`)

// Leave keeps a marker from being translated.
func (t *Translator) Leave(leftover Leftover) {
	if !t.IsLeft(leftover.Source) {
		t.left[leftover.Source.Pos] = leftover
	}
}

// IsLeft reports whether a marker is not translated.
func (t *Translator) IsLeft(source *schema.Span) bool { return t.left[source.Pos].Source != nil }

// Left returns the markers that are not translated, in the order of the source.
func (t *Translator) Left() []Leftover {
	bySource := func(a, b Leftover) int { return report.ComparePositions(a.Source.Pos, b.Source.Pos) }
	return slices.SortedFunc(maps.Values(t.left), bySource)
}

// LeaveUnsayable leaves those markers of some declarations that no stock marker can replace, wherever they stand.
func (t *Translator) LeaveUnsayable(decls []*schema.Decl) {
	for _, decl := range decls {
		for _, m := range decl.Markers {
			why := whyNone(m)
			if isImported(decl) && m.Use.Marker.Build != nil {
				why = "its package is not in paths=, so it cannot be edited"
			}
			if why != "" {
				t.Leave(Leftover{Source: m.Span, Reason: why})
			}
		}
		for _, repair := range decl.AllRepairs() {
			if repair.Respelt != "" && (t.KeepSources || isImported(decl)) {
				t.Leave(Leftover{Source: repair.Marker, Reason: "controller-gen fails on it", Fix: "write " + repair.Respelt})
			}
		}
	}
}

func isImported(decl *schema.Decl) bool { return cmp.Or(decl.Package, decl).Imported }

// LeaveUnplanned leaves those constraints of some declarations that are in no version, as when they are about a field that is
// omitted or gated off.
func (t *Translator) LeaveUnplanned(decls []*schema.Decl) {
	isPlanned := map[diag.Position]bool{}
	for _, v := range t.versions {
		for c := range v.planned {
			for _, source := range sourcesOf(c) {
				isPlanned[source.Pos] = true
			}
		}
	}
	for _, decl := range decls {
		for _, m := range decl.Markers {
			if m.Use.Marker.Build != nil && !isPlanned[m.Pos] {
				t.Leave(Leftover{Source: m.Span, Reason: "it constrains no field that is there by default, or with all gates on"})
			}
		}
	}
}

// sourcesOf returns the markers that a check is built from.
func sourcesOf(c *resolve.Check) []*schema.Span {
	return append(lists.Map(c.Siblings, func(m *schema.Marker) *schema.Span { return m.Span }), c.Source)
}

// whyNone says why no stock marker can do what a marker does, wherever it stands. Otherwise it is "".
func whyNone(m *schema.Marker) string {
	switch {
	case m.Has(markers.Gates), len(m.GateTerms()) > 0:
		return "controller-gen has no feature gates"
	case m.Has(markers.Omits):
		return "no stock marker takes a field out of the schema"
	case m.Has(markers.Loosens):
		return "no stock marker takes a constraint off"
	case m.Has(markers.TrimsDescriptions):
		return "controller-gen can only cut all descriptions, with crd:maxDescLen"
	}
	return ""
}

// leaveWeakened leaves the checks that do worse in the plans than in crdcel's own CRDs.
func (t *Translator) leaveWeakened() {
	for _, v := range t.versions {
		for _, e := range v.plan.Entries {
			leftover, planned := Leftover{Source: e.Check.Source}, v.planned[e.Check.Check]
			switch {
			case !t.translates(v, e.Check.Check):
				continue
			case e.OverBudget && !planned.OverBudget, e.Release > planned.Release:
				leftover.Reason = fmt.Sprintf("with what stock markers can say, the rule for %s does not fit the cost budget", e.Check.Subject)
				leftover.Fix = "bound what it reads with stock markers such as MaxItems and MaxLength, each on a field or on its type but not both"
			case e.Loss != "" && e.Loss != planned.Loss:
				leftover.Reason = "with what stock markers can say, " + e.Loss
			case e.Host == v.Root && !e.InPlace && slices.ContainsFunc(e.Rules, emit.PointsAtName):
				leftover.Reason = "controller-gen cannot declare metadata.name, so the errors can only point at metadata"
				leftover.Fix = toMoveErrors
			default:
				continue
			}
			t.Leave(leftover)
		}
	}
}

// leaveDependent leaves the markers that go with one that is left: the rest of its union or graph, and the sizes that its
// cost relies on and that would become rules.
func (t *Translator) leaveDependent() {
	for known := 0; len(t.left) > known; {
		known = len(t.left)
		for _, v := range t.versions {
			for _, c := range v.checks {
				t.leaveTogether(sourcesOf(c))
				if keywords := v.planned[c].Keywords; c.Keywords == nil && keywords != nil && isBound(keywords) {
					t.leaveIfReliedOn(v, c)
				}
			}
		}
	}
}

func (t *Translator) leaveTogether(sources []*schema.Span) {
	if i := slices.IndexFunc(sources, t.IsLeft); i >= 0 {
		for _, source := range sources {
			t.Leave(Leftover{Source: source, Reason: "it works together with the marker at " + report.Where(sources[i].Pos)})
		}
	}
}

func isBound(keywords *rule.Schema) bool {
	return cmp.Or(keywords.MaxItems, keywords.MaxProperties, keywords.MaxLength) != nil
}

func (t *Translator) leaveIfReliedOn(v *version, size *resolve.Check) {
	for c := range v.planned {
		isNear := schema.Contains(size.Subject, c.Subject) || schema.Contains(c.Subject, size.Subject)
		if isNear && t.IsLeft(c.Source) && !t.KeepSources {
			t.Leave(Leftover{Source: size.Source, Reason: "as a rule, it would no longer bound the cost of the markers that stay"})
		}
	}
}
