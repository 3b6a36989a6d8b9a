package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
	"github.com/crdcel/crdcel/pkg/rule"
)

// diagnosis words what a selection could not do.
type diagnosis struct {
	resolve.Result
	prices budget
	chosen selection
	// advice is found when it is first needed.
	advice   func() *advice
	problems report.List
}

// diagnose reports the checks that do not fit, or that fit only in a weaker encoding, with the bounds that would help.
func diagnose(ctx context.Context, resolved resolve.Result, planned *draft) report.List {
	d := &diagnosis{Result: resolved, prices: planned.prices, chosen: planned.chosen}
	d.advice = sync.OnceValue(d.advise)
	for _, c := range planned.asBounds {
		d.problems.Warnf(c.Source.Pos, diag.CodeWeakRatchet, "other rules need this size as a keyword, so %s", c.loss()).
			Fix = "put a looser bound beside it, in a marker such as +kubebuilder:validation:MaxItems; " + toAcceptUnguarded
	}
	d.checkContradictions(planned.Keywords)
	for _, c := range d.chosen.choices {
		d.checkDefaults(ctx, c)
		d.checkStatus(ctx, c)
		d.checkRounding(c)
		d.checkUnknownContent(c)
		d.checkEquality(c, planned.Keywords)
		switch {
		case c.needsKeywords():
			d.reportKeywordLoss(c)
		case c.fails() && c.compileError != "":
			d.problems.Errorf(c.Source.Pos, diag.CodeCELCompile, "the rule for %s does not compile: %s", c.Subject, firstIssue(c.compileError))
		case c.losesPromise() && d.prices.whyNoneCompiles(c) != "":
			d.reportBrokenGuard(c)
		}
		if c.fits && c.fitsFrom != 0 {
			d.reportNewerRelease(c)
		}
	}
	d.reportCosts()
	return d.problems
}

// reportCosts reports what bounds may cure: the errors if there are any, and else the warnings.
func (d *diagnosis) reportCosts() {
	for _, list := range d.NeedMaxItems {
		marker := d.PerItemMarker(list)
		d.advice().give(d.problems.Errorf(marker.Pos, diag.CodeInvalidMarker,
			"%s: %s needs MaxItems, because each item is compared with each stored one", marker.Name(), list), fitsWith)
	}
	failed := slices.DeleteFunc(d.chosen.failed(), func(c choice) bool { return slices.Contains(d.NeedMaxItems, c.PerItem) })
	d.reportEach(failed, func(after choice) bool { return after.fits }, d.reportCost)
	if len(failed)+len(d.NeedMaxItems) > 0 {
		return
	}
	d.reportEach(d.prices.lossy(d.chosen), func(after choice) bool { return after.fits && !after.losesPromise() }, d.reportLoss)
	d.reportEach(d.chosen.slow(), func(after choice) bool { return after.fits && !after.mayAbort() }, d.reportSlow)
	d.checkObjectCost()
}

const fitsWith = "it fits with these bounds, which also limit what your users can store:"

// failed returns the choices that the server would refuse for their cost.
func (s selection) failed() []choice {
	isOverBudget := func(c choice) bool { return c.fails() && c.compileError == "" && !c.needsKeywords() }
	return append(slices.DeleteFunc(slices.Clone(s.choices), func(c choice) bool { return !isOverBudget(c) }), s.toBlame()...)
}

// lossy returns the choices that give something up for the sake of their cost.
func (b budget) lossy(s selection) []choice {
	return slices.DeleteFunc(slices.Clone(s.choices), func(c choice) bool {
		return !c.losesPromise() || c.needsKeywords() || b.whyNoneCompiles(c) != ""
	})
}

// needsKeywords reports whether no rule can state the check, or none that is worth asking the author for bounds.
func (c choice) needsKeywords() bool {
	isDecodableStatus := c.Undecodable && c.Clear && c.losesRatchet && c.promise.BlocksStatusWrites
	return c.OnlyKeywords || isDecodableStatus && c.keywords != nil
}

const toAcceptUnguarded = "to accept it, add ratchet=false to the marker"

func toAccept(code diag.Code) string { return "to accept it, add " + report.IgnoreMarker(code) }

func (d *diagnosis) reportBrokenGuard(c choice) {
	d.problems.Warnf(c.Source.Pos, diag.CodeWeakRatchet,
		"the guard for %s does not compile (%s), so %s", c.Subject, firstIssue(d.prices.whyNoneCompiles(c)), c.loss()).
		Fix = "simplify the rule; " + toAccept(diag.CodeWeakRatchet)
}

func (d *diagnosis) reportNewerRelease(c choice) {
	d.problems.Warnf(c.Source.Pos, diag.CodeCELVersion,
		"rule needs Kubernetes %s or later: older servers know fewer of the sizes in it, and find it over the cost budget", c.fitsFrom).
		Fix = fmt.Sprintf("rewrite it, lower the bounds above it, or state the floor with %s on the package", c.fitsFrom.FloorMarker())
}

// checkObjectCost warns where no single rule can be aborted, but all together can.
func (d *diagnosis) checkObjectCost() {
	total, costliest := d.prices.objectCost(d.chosen)
	if total <= compile.ObjectBudget || len(d.chosen.slow()) > 0 {
		return
	}
	message := fmt.Sprintf("on a full object, the rules together can cost %s the server's limit for one object, "+
		"and a valid one is then refused; the one on %s is the costliest", times(total, compile.ObjectBudget), costliest.Subject)
	d.warn(costliest, diag.CodeCELCost, message, d.advice().isObjectCheap)
}

// reportEach reports some choices. Those inside one +cel:ratchetItems list are reported together, at that marker, and
// so are those of one +cel:decodable: once for those that bounds can cure, and once for the rest.
func (d *diagnosis) reportEach(choices []choice, isCured func(after choice) bool, report func(c choice, curable bool) *diag.Diagnostic) {
	type groupKey struct {
		alone   *placement
		list    *rule.Node
		marker  *schema.Span
		curable bool
	}
	var keys []groupKey
	groups := map[groupKey][]choice{}
	for _, c := range choices {
		key := groupKey{list: c.PerItem, curable: isCured(d.advice().after[c.placement])}
		switch {
		case c.PerItem != nil:
		case c.Undecodable:
			key.marker = c.Source
		default:
			key.alone = c.placement
		}
		if groups[key] == nil {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], c)
	}
	for _, key := range keys {
		group := groups[key]
		first := group[0]
		reported := report(first, key.curable)
		if slices.ContainsFunc(group, func(other choice) bool { return other.Source != first.Source }) {
			reported.Position = d.PerItemMarker(first.PerItem).Pos
			reported.Message += fmt.Sprintf("; that holds for %d constraints inside %s", len(group), first.PerItem)
		}
	}
}

func firstIssue(compileError string) string {
	message, _, _ := upstream.FirstCELIssue(compileError)
	return message
}

// whyNoneCompiles returns the compile error that rules out every lossless encoding of a check. It is "" if cost does.
func (b budget) whyNoneCompiles(c choice) string {
	var first string
	for e := range b.encodings(c.placement) {
		if !e.lossless() || e.unusable {
			continue
		}
		priced := b.price(c.placement, e)
		if priced.compileError == "" {
			return ""
		}
		first = cmp.Or(first, priced.compileError)
	}
	return first
}

// toBlame returns, for a schema over its budget, the costliest choices without which the rest would take half of that.
func (s selection) toBlame() []choice {
	if !s.overBudget() {
		return nil
	}
	byCost := slices.DeleteFunc(slices.Clone(s.choices), func(c choice) bool { return !c.fits })
	slices.SortStableFunc(byCost, func(a, b choice) int { return cmp.Compare(b.total, a.total) })
	count := 0
	for rest := s.total; count < len(byCost) && rest > compile.SchemaBudget/2; count++ {
		rest -= byCost[count].total
	}
	return byCost[:count]
}

func (d *diagnosis) reportCost(c choice, curable bool) *diag.Diagnostic {
	what := "the rule"
	if c.byMessage {
		what = "the messageExpression"
	}
	factor := times(c.costliest, compile.RuleBudget)
	message := fmt.Sprintf("the estimated cost of %s on %s is %s the server's budget", what, c.Subject, factor)
	switch {
	case c.fits:
		message = fmt.Sprintf("the rules of version %s together cost %s the server's budget for a schema; the one on %s takes %.0f%% of it",
			d.Version.Name, times(d.chosen.total, compile.SchemaBudget), c.Subject, 100*float64(c.total)/compile.SchemaBudget)
	case c.unusable:
		message = fmt.Sprintf("no rule for %s fits the cost budget on Kubernetes %s as it is bounded", c.Subject, d.Floor.Release)
	}
	if onlyOn := d.prices.onlyOn(d.chosen, c); len(onlyOn) > 0 {
		message = fmt.Sprintf("on Kubernetes %s, %s", onlyOn, message)
	}
	reported := d.problems.Errorf(c.Source.Pos, diag.CodeCELCost, "%s", message)
	switch {
	case curable:
		d.advice().give(reported, fitsWith)
	case c.byMessage:
		reported.Fix = "the server cannot tell the length of string(x) or of a joined string; use '%s'.format([x]), or a plain message"
	default:
		reported.Fix = "no bounds that were tried make it fit: simplify the rule, or put it on the items of the list that it walks"
	}
	return reported
}

func times(cost, budget uint64) string {
	const countless = 1000
	factor := float64(cost) / float64(budget)
	if factor > countless {
		return "over 1000 times"
	}
	return fmt.Sprintf("%.3g times", max(factor, 1.01))
}

func (d *diagnosis) reportLoss(c choice, curable bool) *diag.Diagnostic {
	message := c.loss()
	if c.losesRatchet {
		message = fmt.Sprintf("the cost budget leaves no room for a guard on %s, so %s", c.Subject, message)
	}
	return d.warn(c, c.lossCode(), message, curable)
}

func (c choice) lossCode() diag.Code {
	if c.IsExact() && !c.losesRatchet {
		return diag.CodeMessageLost
	}
	return diag.CodeWeakRatchet
}

// reportKeywordLoss reports what is lost for a check that no rule can state, or none that is worth bounds.
func (d *diagnosis) reportKeywordLoss(c choice) {
	switch {
	case c.losesRatchet && c.PerItem != nil:
		d.problems.Warnf(c.Source.Pos, diag.CodeWeakRatchet,
			"only a keyword can check %s, so a stored item that breaks it blocks every edit to %s", c.Subject, c.PerItem).
			Fix = toAccept(diag.CodeWeakRatchet)
	case c.losesRatchet:
		d.problems.Warnf(c.Source.Pos, diag.CodeWeakRatchet, "only a keyword can check %s, so %s", c.Subject, c.loss()).
			Fix = fmt.Sprintf("state the floor with %s; %s", kube.StatusRatcheting.Since.FloorMarker(), toAcceptUnguarded)
	case c.losesMessage:
		d.warn(c, diag.CodeMessageLost, c.loss(), false)
	}
}

func (d *diagnosis) reportSlow(c choice, curable bool) *diag.Diagnostic {
	full, steps := c.Subject, c.Path.From(c.host).Unfiltered()
	if i := slices.IndexFunc(steps, func(step schema.Step) bool { return step.Kind != schema.Field }); i >= 0 {
		full = steps[i].Node.Parent
	}
	message := fmt.Sprintf("on a full %s, the rule can cost %s the server's limit for one evaluation, and a valid object is then refused",
		full, times(c.once, compile.RunBudget))
	return d.warn(c, diag.CodeCELCost, message, curable)
}

func (d *diagnosis) warn(c choice, code diag.Code, message string, curable bool) *diag.Diagnostic {
	warning := d.problems.Warnf(c.Source.Pos, code, "%s", message)
	warning.Fix = "no bounds that were tried restore it; " + toAccept(code)
	if curable {
		d.advice().give(warning, "these bounds restore it:")
	}
	return warning
}

func boundsForPlainMessages(resolved resolve.Result, b budget, chosen selection) map[*lower.Check][]string {
	fallbacks := slices.DeleteFunc(slices.Clone(chosen.choices), func(c choice) bool {
		return c.keywords == nil || c.OnlyKeywords || c.IsRepair() || c.Clear && c.keywords == c.Keywords
	})
	fixes := map[*lower.Check][]string{}
	isSoundRule := func(c choice) bool { return c.fits && c.keywords == nil && !c.weakened() }
	for p, bounds := range b.suggestBounds(chosen, fallbacks, isSoundRule) {
		fixes[p.Check] = resolved.BoundLines(bounds)
	}
	return fixes
}
