package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/roundtrip"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkDefaults reports the defaults that fail a check. The server notices that only for a keyword, or for a plain rule at or
// below the default.
func (d *diagnosis) checkDefaults(ctx context.Context, c choice) {
	if c.Holds == nil || c.OnlyKeywords || c.verbatim {
		return
	}
	refuse := func(n *rule.Node) {
		why := c.MessageAtField()
		if n != c.Field() {
			why = c.Field().String() + " " + why
		}
		d.problems.Errorf(d.Version.KeywordPos(n, "default"), diag.CodeInvalidDefault, "the default of %s is not valid: %s", n, why)
	}
	for _, n := range c.Subject.Below(nil) {
		seesAllInputs := !c.Path[:len(c.Path)-len(c.Path.From(n))].IsConditional()
		serverNotices := schema.Contains(n, c.host) && (c.keywords != nil || c.promise.Ratchet != Guarded && c.promise.Ratchet != PerItem)
		hasDefault := n.Schema.Default != nil && n.Kind != rule.Bytes
		if hasDefault && seesAllInputs && !serverNotices && admission.Fails(ctx, c.Predicate(n), schema.Default(n)) {
			refuse(n)
			return
		}
	}
	switch fields := c.defaultedInputs(); {
	case fields != nil && admission.Fails(ctx, c.Predicate(c.Lowest), roundtrip.ClientOf(c.Version).ZeroStruct(c.Lowest)):
		refuse(fields[0])
	case c.Marker != nil && c.CEL == nil && c.Subject.Kind == rule.Struct && !c.Subject.TooDeep && c.IsUnconditional() &&
		c.HoldsOn(c.Subject).Is(rule.False):
		d.problems.Errorf(c.Source.Pos, diag.CodeInvalidMarker,
			"%s: no %s could be written, because a field with a default, or a required one, is always set", c.Marker.Name(), c.Subject).
			Fix = "make the fields optional, and remove their defaults"
	}
}

// defaultedInputs returns the fields of the lowest host that a check reads, if all have a default. The field to fix is first.
func (c choice) defaultedInputs() []*rule.Node {
	inputs := c.Inputs()
	fields := slices.DeleteFunc(slices.Clone(c.Lowest.Fields), func(n *rule.Node) bool { return inputs[n] == celexpr.Unread && n != c.Blame })
	if len(fields) == 0 || slices.ContainsFunc(fields, func(n *rule.Node) bool { return n.Schema.Default == nil }) {
		return nil
	}
	if slices.Contains(fields, c.Field()) {
		return []*rule.Node{c.Field()}
	}
	return fields
}

// checkStatus reports a check that demands a status subresource. The server drops that on create.
func (d *diagnosis) checkStatus(ctx context.Context, c choice) {
	root := d.Version.Root
	if c.Marker == nil || c.Holds == nil || c.Lowest != root || c.Subject != root {
		return
	}
	inputs := slices.DeleteFunc(c.Inputs().Sorted(), func(n *rule.Node) bool { return n == root })
	isOutsideStatus := func(n *rule.Node) bool { return !d.Version.UnderStatus(n) }
	if len(inputs) > 0 && !slices.ContainsFunc(inputs, isOutsideStatus) && admission.Fails(ctx, c.Predicate(root), map[string]any{}) {
		d.problems.Errorf(c.Source.Pos, diag.CodeInvalidMarker,
			"%s: no object could be created, because this needs status, and the server drops status on create", c.Marker.Name()).
			Fix = "use +cel:noRemove to keep status once it is written, or put the marker on a field inside status"
	}
}

// checkRounding warns about a comparison with the stored value of a number that Go rounds.
func (d *diagnosis) checkRounding(c choice) {
	if c.Rounded != nil && !c.Undecodable {
		d.problems.Warnf(c.Source.Pos, diag.CodeWeakRatchet,
			"a Go client rounds the float32 in %s to about 7 digits, and no rule can tell that from an edit", c.Rounded).
			Fix = "make it a float64; " + toAccept(diag.CodeWeakRatchet)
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
