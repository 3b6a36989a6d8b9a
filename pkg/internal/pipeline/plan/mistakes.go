package plan

import (
	"context"
	"fmt"
	"maps"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkDefault reports a default that fails a check on its field. The server notices only if the rule is on the field too.
func (d *diagnosis) checkDefault(ctx context.Context, c choice) {
	n := c.Subject
	hasScalarDefault := n.Schema.Default != nil && schema.IsScalar(n.Kind) && n.Kind != rule.Bytes
	if !hasScalarDefault || c.Holds == nil || c.host == n || !c.IsUnconditional() {
		return
	}
	if admission.Fails(ctx, c.Predicate(n), schema.Default(n)) {
		d.problems.Errorf(d.Version.KeywordPos(n, "default"), diag.CodeInvalidDefault,
			"the default of %s is not valid: %s", n, c.MessageAtField())
	}
}

// checkContradictions warns about a check that became a rule, and that no value can pass beside the node's others.
func (d *diagnosis) checkContradictions(keywords schema.Overlay) {
	stated := maps.Clone(keywords)
	for _, c := range d.chosen.choices {
		if c.Keywords == nil || c.keywords != nil || !c.IsUnconditional() {
			continue
		}
		others := *stated.Of(c.Subject)
		if why := contradiction(c.Subject, others, *c.Keywords); why != "" && contradiction(c.Subject, others, rule.Schema{}) == "" {
			d.problems.Warnf(c.Source.Pos, diag.CodePointlessMarker, "%s, so no value is valid", why)
		}
		stated.Add(c.Subject, *c.Keywords)
		stated[c.Subject].AllOf = nil // It is not looked at, and would make each merge slower than the last.
	}
}

// checkUnknownContent warns about an update marker over content that no rule can compare.
func (d *diagnosis) checkUnknownContent(c choice) {
	if c.Unknown != nil {
		d.problems.Warnf(c.Source.Pos, diag.CodeBypassableTransition,
			"%s: CEL cannot compare the unknown fields of %s, so an update can bypass the marker there", c.Marker.Name(), c.Unknown).
			Fix = "give it the type apiextensionsv1.JSON, which is compared exactly, or typed fields only; " +
			toAccept(diag.CodeBypassableTransition)
	}
}

// checkEquality warns about a marker that compares values of one object with ==, where the server gets that wrong.
func (d *diagnosis) checkEquality(c choice, keywords schema.Overlay) {
	if c.CEL != nil || !c.Pairwise {
		return
	}
	for _, n := range celexpr.On(c.firstHost).Compared(celexpr.TreeOf(c.HoldsOn(c.firstHost))) {
		var why []string
		for _, flaw := range kube.FlawsOf(n, keywords, c.Release) {
			why = append(why, flaw.String())
		}
		for below := range schema.Subtree(n) {
			if kube.HoldsUnknown(below) {
				why = append(why, fmt.Sprintf("CEL cannot compare the unknown fields of %s", below))
			}
		}
		if len(why) > 0 {
			d.problems.Warnf(c.Source.Pos, diag.CodeFlawedEquality, "%s: %s, so a valid object can be refused", c.Marker.Name(), why[0]).
				Fix = "use +cel:uniqueBy with fields that do not hold it"
			return
		}
	}
}
