package stock

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Leftover is a marker that no stock marker can replace exactly.
type Leftover struct {
	Source      *schema.Span
	Reason, Fix string
	// IsFatal says that controller-gen fails on it.
	IsFatal bool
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
func (t *Translator) Leave(leftover Leftover) { t.drop(part{source: leftover.Source.Pos}, leftover) }

// leaveCheck leaves the marker of a check. Where the marker stays in any case, its other checks are still translated.
func (t *Translator) leaveCheck(v *version, c *resolve.Check, reason, fix string) {
	leftover := Leftover{Source: c.Source, Reason: reason, Fix: fix}
	if t.KeepSources {
		t.drop(v.partOf(c), leftover)
	} else {
		t.Leave(leftover)
	}
}

func (t *Translator) drop(checks part, why Leftover) {
	if t.dropped[checks] = true; !t.IsLeft(why.Source) {
		t.left[why.Source.Pos] = why
	}
}

// approximate reports whether a marker may be translated although something about it changes. If not, it leaves the marker.
func (t *Translator) approximate(change Leftover) bool {
	if t.Approximate {
		t.approximated[change.Source.Pos] = change
	} else {
		change.Fix = strings.TrimPrefix(change.Fix+"; to accept it, add --approximate", "; ")
		t.Leave(change)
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
			switch pkg := cmp.Or(decl.Package, decl); {
			case whyNone(m) != "":
				t.Leave(Leftover{Source: m.Span, Reason: whyNone(m)})
			case m.Has(markers.Describes) && m.Use.Bool("", true) && !t.KeepSources:
				t.approximate(Leftover{Source: m.Span, Reason: "controller-gen adds no constraints to descriptions"})
			case !pkg.Imported || m.Use.Marker.Build == nil:
			case pkg.Setting(markers.KeepsStockMarkers) == nil:
				t.Leave(Leftover{Source: m.Span, Reason: "its package is not in paths=, so it cannot be edited"})
			default:
				t.dropped[part{source: m.Pos}] = true
				t.approximate(Leftover{Source: m.Span, Reason: "controller-gen gets only what its package keeps for importers"})
			}
		}
		for _, repair := range decl.AllRepairs() {
			if repair.Respelt != "" && (t.KeepSources || decl.Package.Imported) {
				t.Leave(Leftover{Source: repair.Marker, Reason: "controller-gen fails on it", Fix: "write " + repair.Respelt, IsFatal: true})
			}
		}
	}
}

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
				t.Leave(Leftover{Source: m.Span, Reason: "it constrains no field of these CRDs, and may be about one that is omitted"})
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
	case m.Has(markers.Unrolls):
		return "controller-gen cannot write out a recursive type"
	case m.Has(markers.TrimsDescriptions):
		return "controller-gen can only cut all descriptions, with crd:maxDescLen"
	}
	return ""
}
