package plan

import (
	"fmt"
	"maps"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkDefault reports a default that fails a check on its field, where the server would not notice at install.
func (d *diagnosis) checkDefault(c choice) {
	n := c.Subject
	if n.Schema.Default == nil || !schema.IsScalar(n.Kind) || n.Kind == rule.Bytes || c.Holds == nil || c.host == n || c.Path.Has(schema.Filter) || c.Path.Has(schema.SomeItem) {
		return
	}
	if c.refuses(n, schema.Default(n)) {
		d.problems.Errorf(d.Version.KeywordPos(n, "default"), diag.CodeInvalidDefault, "the default of %s is not valid: %s", n, c.message(nil))
	}
}

// checkContradictions warns about a check that became a rule, and that no value can pass beside the node's others.
func (d *diagnosis) checkContradictions(keywords schema.Overlay) {
	stated := maps.Clone(keywords)
	for _, c := range d.chosen.choices {
		if c.Keywords == nil || c.keywords != nil || c.Path.Has(schema.Filter) || c.Path.Has(schema.SomeItem) {
			continue
		}
		if why := contradiction(c.Subject, *stated.Of(c.Subject), *c.Keywords); why != "" && contradiction(c.Subject, *stated.Of(c.Subject), rule.Schema{}) == "" {
			d.problems.Warnf(c.Source.Pos, diag.CodePointlessMarker, "%s, so no value is valid", why)
		}
		stated.Add(c.Subject, *c.Keywords)
		stated[c.Subject].AllOf = nil // It is not looked at, and would make each merge slower than the last.
	}
}

// checkUnknownContent warns about an update marker over content that no rule can compare.
func (d *diagnosis) checkUnknownContent(c choice) {
	if c.unknown != nil {
		d.problems.Warnf(c.Source.Pos, diag.CodeBypassableTransition, "%s: CEL cannot compare the unknown fields of %s, so an update can bypass the marker there", c.Marker.Name(), c.unknown).
			Fix = fmt.Sprintf("give it the type apiextensionsv1.JSON, which is compared exactly, or typed fields only; to accept it, add +cel:ignore=%s", diag.CodeBypassableTransition)
	}
}

// checkEquality warns about a marker that compares values of one object with ==, where the server gets that wrong.
func (d *diagnosis) checkEquality(c choice, keywords schema.Overlay) {
	if c.CEL != nil || !c.Pairwise {
		return
	}
	for _, n := range celexpr.On(c.lowest).Compared(celexpr.TreeOf(c.holds(self(c.lowest)))) {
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
