package lint

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkTransition warns about a transition rule on an optional field. The server runs it only when the field is set
// before and after, so two updates get past it.
func (v plannedVersion) checkTransition(w written) {
	n := w.Node
	// Nobody removes the whole spec or status by mistake, and nearly every API leaves them optional.
	if !n.IsField() || n.Parent.Parent == nil || schema.AlwaysPresent(n) || !w.IsTransition() {
		return
	}
	// A rule with optionalOldSelf also runs when the field comes back. And UNCHANGED || TEST is skipped-on-create.
	if v.hasOptionalOldSelf(n) || v.watchedFromAbove(n) || v.keptByMarker(n) || w.GuardedTest() != nil {
		return
	}
	d := v.problems.Warnf(w.source.Pos, diag.CodeBypassableTransition,
		"%s is optional, and this rule runs only while it stays set: removing it and adding it back bypasses the rule", n)
	text, stock := w.Tree.String(), w.among(v.emitted[n])
	switch {
	case v.Package == nil:
		d.Fix = "add a rule on the struct that holds it: !has(oldSelf.FIELD) || has(self.FIELD)"
		return
	case text != "self == oldSelf" && text != "oldSelf == self":
		d.Fix = "add +cel:noRemove to the field"
		return
	}
	marker, other := markers.New("immutable"), ", or +cel:writeOnce if the field may be set later"
	if v.UnderStatus(n) {
		marker, other = markers.New("writeOnce"), ""
	}
	if standsOnItsNode(w.source) && stock.MessageExpression == "" {
		report.Correct(d, w.source, marker.With("message", stock.Message).String())
	}
	d.Fix = "use " + marker.String() + " in its place" + other
}

// watchedFromAbove reports whether a rule further up looks at the field, and so may be what keeps it from going.
func (v plannedVersion) watchedFromAbove(n *rule.Node) bool {
	for above := n.Parent; above != nil; above = above.Parent {
		inputs := v.watchedAt(above)
		whole := func(step *rule.Node) bool { return inputs[step] == celexpr.Whole }
		if inputs[n] >= celexpr.Tested || whole(above) || slices.ContainsFunc(n.Below(above), whole) {
			return true
		}
	}
	return false
}

// watchedAt returns what the hand-written transition rules on a node read. A guard reads oldSelf too, but only to forgive.
func (v plannedVersion) watchedAt(host *rule.Node) celexpr.Inputs {
	if v.watched[host] == nil {
		v.watched[host] = celexpr.Inputs{}
		for _, w := range v.written[host] {
			if w.IsTransition() {
				v.watched[host].Add(w.Inputs())
			}
		}
	}
	return v.watched[host]
}

// keptByMarker reports whether some marker always requires a field, or holds it to its stored value from above.
func (v plannedVersion) keptByMarker(n *rule.Node) bool {
	return slices.ContainsFunc(v.Entries, func(e plan.Entry) bool {
		c := e.Check
		requires := c.Marker != nil && c.Field() == n && c.Reason == apiextensionsv1.FieldValueRequired
		return c.IsUnconditional() && (requires || c.Update != nil && schema.Contains(c.Field(), n))
	})
}

// hasOptionalOldSelf reports whether a hand-written rule on a node also runs where there is no old value.
func (v plannedVersion) hasOptionalOldSelf(n *rule.Node) bool {
	return slices.ContainsFunc(v.written[n], func(w written) bool { return w.OptionalOldSelf })
}
