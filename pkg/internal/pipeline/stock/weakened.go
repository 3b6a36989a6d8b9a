package stock

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/emit"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

const toBound = "bound what it reads with MaxItems, MaxProperties or MaxLength, each on a field or on its type but not on both; " +
	"inside an imported type, only a patch to the CRD can say this"

// leaveWeakened leaves the checks that do worse in the plans than in crdcel's own CRDs.
func (t *Translator) leaveWeakened() {
	for _, v := range t.versions {
		t.leaveBounds(v)
		for _, e := range v.plan.Entries {
			switch source, planned := e.Check.Source, v.planned[e.Check.Check]; {
			case !v.translates(e.Check.Check) && !t.answersFor(v, e.Check.Decl):
			case e.OverBudget && !planned.OverBudget, e.Release > planned.Release:
				reason := fmt.Sprintf("with what stock markers can say, the rule for %s is over the cost budget", e.Check.Subject)
				t.leaveCheck(v, e.Check.Check, reason, toBound)
			case e.Loss != "" && e.Loss != planned.Loss:
				t.approximate(Leftover{Source: source, Reason: "with what stock markers can say, " + e.Loss})
			case e.BlocksStatusWrites && !planned.BlocksStatusWrites:
				reason := fmt.Sprintf("as a rule on %s, a stored value that breaks it blocks status writes before Kubernetes %s",
					e.Host, kube.StatusRatcheting.Since)
				t.approximate(Leftover{Source: source, Reason: reason, Fix: "state the floor with " + kube.StatusRatcheting.Since.FloorMarker()})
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
	for known := 0; len(t.left) > known && !t.KeepSources; {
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
