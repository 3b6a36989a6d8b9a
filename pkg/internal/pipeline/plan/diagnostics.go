package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
	"github.com/crdcel/crdcel/pkg/rule"
)

// diagnosis words what a selection could not do.
type diagnosis struct {
	resolve.Result
	chosen   selection
	problems report.List
}

// diagnose reports the checks that do not fit, or that fit only in a weaker encoding, with the bounds that would help.
func diagnose(resolved resolve.Result, b budget, chosen selection) report.List {
	d := &diagnosis{Result: resolved, chosen: chosen}
	var failed, weakened []choice
	for _, c := range chosen.choices {
		d.checkDefault(c)
		switch {
		case c.fails() && c.compileError != "":
			d.problems.Errorf(c.Source.Pos, diag.CodeCELCompile, "the rule for %s does not compile: %s", c.Subject, firstIssue(c.compileError))
		case c.fails():
			failed = append(failed, c)
		case c.weakened() && b.whyNoneCompiles(c) != "":
			d.problems.Warnf(c.Source.Pos, diag.CodeWeakRatchet, "the guard for %s does not compile (%s), so %s", c.Subject, firstIssue(b.whyNoneCompiles(c)), c.loss()).
				Fix = "simplify the rule; to accept it, add +cel:ignore=" + string(diag.CodeWeakRatchet)
		case c.weakened():
			weakened = append(weakened, c)
		case c.fitsFrom != 0:
			d.problems.Warnf(c.Source.Pos, diag.CodeCELVersion,
				"rule needs Kubernetes %s or later: older servers ignore the length of an int-or-string, and find it over the cost budget", c.fitsFrom).
				Fix = fmt.Sprintf("lower the bounds above it, or state the floor with +cel:minKubeVersion=%s on the package", c.fitsFrom)
		}
	}
	if failed = append(failed, chosen.toBlame()...); len(failed) > 0 {
		bounds := suggestBounds(b, chosen, failed, func(c choice) bool { return c.fits && !c.mayAbort() })
		for _, c := range failed {
			d.reportCost(c, bounds[c.placement])
		}
		return d.problems
	}
	bounds := suggestBounds(b, chosen, weakened, func(c choice) bool { return c.fits && !c.weakened() })
	for _, c := range weakened {
		d.reportLoss(c, bounds[c.placement])
	}
	return d.problems
}

func firstIssue(compileError string) string {
	message, _, _ := upstream.FirstCELIssue(compileError)
	return message
}

// whyNoneCompiles returns the compile error that rules out every lossless encoding of a check. It is "" if cost does.
func (b budget) whyNoneCompiles(c choice) string {
	var first string
	for e := range c.encodings(b.overlay) {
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

func (d *diagnosis) reportCost(c choice, bounds schema.Bounds) {
	what := "the rule"
	if c.byMessage {
		what = "the messageExpression"
	}
	message := fmt.Sprintf("the estimated cost of %s on %s is %s the server's budget", what, c.Subject, times(c.costliest, compile.RuleBudget))
	switch {
	case c.fits:
		message = fmt.Sprintf("the rules of version %s together cost %s the server's budget for a schema; the one on %s takes %.0f%% of it",
			d.Version.Name, times(d.chosen.total, compile.SchemaBudget), c.Subject, 100*float64(c.total)/compile.SchemaBudget)
	case c.unusable:
		message = fmt.Sprintf("no rule for %s fits the cost budget on Kubernetes %s as it is bounded", c.Subject, d.Floor.Release)
	}
	fix := "no bounds that were tried make it fit: simplify the rule, or put it on the items of the list that it walks"
	switch {
	case len(bounds) > 0:
		fix = "it fits with these bounds, which also limit what your users can store:\n" + d.boundFixes(bounds)
	case c.byMessage:
		fix = "the server cannot tell the length of string(x) or of a joined string; use '%s'.format([x]), or a plain message"
	}
	d.problems.Errorf(c.Source.Pos, diag.CodeCELCost, "%s", message).Fix = fix
}

func times(cost, budget uint64) string {
	const countless = 1000
	factor := float64(cost) / float64(budget)
	if factor > countless {
		return "over 1000 times"
	}
	return fmt.Sprintf("%.3g times", max(factor, 1.01))
}

func (d *diagnosis) reportLoss(c choice, bounds schema.Bounds) {
	code, message := diag.CodeWeakRatchet, c.loss()
	switch {
	case c.mayAbort():
		code, message = diag.CodeCELCost, fmt.Sprintf("on a full %s, the rule can cost %s the server's limit for one evaluation, and a valid object is then refused",
			c.Subject, times(c.once, compile.RunBudget))
	case c.unguarded:
		message = fmt.Sprintf("the cost budget leaves no room for a guard on %s, so %s", c.Subject, message)
	case len(c.approximated) == 0:
		code = diag.CodeMessageLost
	}
	fix := fmt.Sprintf("no bounds that were tried restore it; to accept it, add +cel:ignore=%s", code)
	if len(bounds) > 0 {
		fix = "these bounds restore it:\n" + d.boundFixes(bounds)
	}
	d.problems.Warnf(c.Source.Pos, code, "%s", message).Fix = fix
}

// loss says what an encoding gives up.
func (c choice) loss() string {
	const stored = "a stored object that breaks the constraint "
	switch {
	case c.unguarded && c.promise.Ratchet == Never:
		return stored + "cannot be updated at all"
	case c.unguarded && c.promise.Ratchet == ByObject:
		return stored + fmt.Sprintf("blocks every edit to %s", c.host)
	case c.unguarded && c.promise.BlocksStatusWrites:
		return stored + fmt.Sprintf("blocks status writes before Kubernetes %s", kube.StatusRatcheting.Since)
	case c.unguarded:
		return stored + "is refused when a Go client rewrites " + c.host.String()
	case len(c.approximated) > 0:
		const shown = 3
		names := each(c.approximated[:min(len(c.approximated), shown)], (*rule.Node).String)
		if more := len(c.approximated) - shown; more > 0 {
			names = append(names, fmt.Sprintf("%d more", more))
		}
		return rule.Words(names, "and") + " can only be compared as stored, so it counts as a change when a Go client rewrites a quantity, duration, time or zero value there"
	}
	return fmt.Sprintf("users will not see the message for %s: no encoding that carries it fits here", c.Subject)
}

// boundFixes returns a line for each bound: where to add it, and the marker.
func (d *diagnosis) boundFixes(bounds schema.Bounds) string {
	var lines []string
	for n := range d.Version.Nodes() {
		if bound, needed := bounds[n]; needed {
			lines = append(lines, d.BoundFix(n, bound))
		}
	}
	return strings.Join(lines, "\n")
}

// checkDefault reports a default that fails a check on its field, where the server would not notice at install.
func (d *diagnosis) checkDefault(c choice) {
	n := c.Subject
	if n.Schema.Default == nil || zeroJSON[n.Kind] == "" || c.Holds == nil || c.host == n || c.Path.Has(schema.Filter) || c.Path.Has(schema.SomeItem) {
		return
	}
	if c.refuses(n.Schema.Default.Raw) {
		d.problems.Errorf(d.Version.KeywordPos(n, "default"), diag.CodeInvalidDefault, "the default of %s is not valid: %s", n, c.message(nil))
	}
}
