package stock

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/emit"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Leftover is a marker that no stock marker can replace exactly.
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

// approximate reports whether a marker may be translated although something about it changes. If not, it leaves the marker.
func (t *Translator) approximate(change Leftover) bool {
	if !t.Approximate {
		change.Fix = strings.TrimPrefix(change.Fix+"; to accept it, add --approximate", "; ")
		t.Leave(change)
	} else if _, isKnown := t.approximated[change.Source.Pos]; !isKnown {
		t.approximated[change.Source.Pos] = change
	}
	return t.Approximate
}

// Approximated returns the markers that are translated, but not exactly.
func (t *Translator) Approximated() []Leftover {
	return slices.DeleteFunc(slices.Collect(maps.Values(t.approximated)), func(l Leftover) bool { return t.IsLeft(l.Source) })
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
		t.leaveBounds(v)
		for _, e := range v.plan.Entries {
			switch source, planned := e.Check.Source, v.planned[e.Check.Check]; {
			case !v.translates(e.Check.Check) && !t.answersFor(v, e.Check.Decl):
			case e.OverBudget && !planned.OverBudget, e.Release > planned.Release:
				t.Leave(Leftover{
					Source: source, Reason: fmt.Sprintf("with what stock markers can say, the rule for %s is over the cost budget", e.Check.Subject),
					Fix: "bound what it reads with MaxItems, MaxProperties or MaxLength, each on a field or on its type but not on both",
				})
			case e.Loss != "" && e.Loss != planned.Loss:
				t.approximate(Leftover{Source: source, Reason: "with what stock markers can say, " + e.Loss})
			case e.Host == v.Root && !e.InPlace && slices.ContainsFunc(e.Rules, emit.PointsAtName):
				t.approximate(Leftover{Source: source, Reason: "controller-gen cannot declare metadata.name, so errors can only point at metadata"})
			}
		}
	}
}

// answersFor reports whether a declaration inside v.only gets stock markers from a version of its own, which must fit here too.
func (t *Translator) answersFor(v *version, decl *schema.Decl) bool {
	return t.KeepSources && decl != nil && decl.Package == v.only.Package
}

// leaveSiblings leaves the rest of a union, or of a graph of transitions, of which one marker is left.
func (t *Translator) leaveSiblings() {
	for known := 0; len(t.left) > known; {
		known = len(t.left)
		for _, v := range t.versions {
			for _, c := range v.checks {
				t.leaveTogether(sourcesOf(c))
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

// leaveBounds leaves the markers that give a bound for crdcel but not for controller-gen, where one that is left may rely on it.
func (t *Translator) leaveBounds(v *version) {
	for n := range v.Nodes() {
		had, has := v.original.Keywords.Bound(n), v.plan.Keywords.Bound(n)
		if had == nil || has != nil && *has == *had || t.KeepSources {
			continue
		}
		relies := func(e plan.Entry) bool {
			return t.IsLeft(e.Check.Source) && (schema.Contains(n, e.Check.Subject) || schema.Contains(e.Check.Subject, n))
		}
		for _, cause := range v.original.Causes[n] {
			isBound := cmp.Or(cause.Keywords.MaxItems, cause.Keywords.MaxProperties, cause.Keywords.MaxLength) != nil
			if isBound && slices.ContainsFunc(v.original.Entries, relies) {
				t.Leave(Leftover{Source: cause.Check.Source, Reason: "as a rule, it would no longer bound the cost of the markers that stay"})
			}
		}
	}
}
