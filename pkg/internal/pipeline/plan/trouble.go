package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/verify"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// reportTrouble reports the constraints that do not fit, or that fit only in a weaker form, with the bounds that cure it.
func (p *planner) reportTrouble(all []*binding, c choice) {
	var failed, weakened []int
	for i, picked := range c.picks {
		switch {
		case picked.fails() && picked.compileFail != "":
			p.problems.Errorf(picked.marker.Pos, diag.CodeCELCompile, "the rule for %s does not compile: %s", picked.Subject, picked.compileFail)
		case picked.fails():
			failed = append(failed, i)
		case picked.weakened():
			weakened = append(weakened, i)
		case picked.onlyOnNewer:
			p.problems.Warnf(picked.marker.Pos, diag.CodeCELVersion,
				"rule needs Kubernetes %s or later: older servers ignore the length of an int-or-string, and find it over the cost budget", schema.IntOrStringLengthKube).
				Fix = fmt.Sprintf("lower the bounds above it, or state the floor with +cel:minKubeVersion=%s on the package", schema.IntOrStringLengthKube)
		}
	}
	if failed = append(failed, dearestOf(c)...); len(failed) > 0 {
		cures := p.cures(all, failed, func(picked pick) bool { return picked.fits && !picked.mayAbort() })
		for _, i := range failed {
			p.reportCost(c.picks[i], c, cures[all[i]])
		}
		return
	}
	cures := p.cures(all, weakened, func(picked pick) bool { return picked.fits && !picked.weakened() })
	for _, i := range weakened {
		p.reportLoss(c.picks[i], cures[all[i]])
	}
}

// dearestOf returns the dearest picks, without which the rest would take half of the budget, if the schema is over it.
func dearestOf(c choice) []int {
	var order []int
	for i, picked := range c.picks {
		if picked.fits && c.overflows() {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(c.picks[b].total, c.picks[a].total) })
	count := 0
	for rest := c.total; count < len(order) && rest > verify.SchemaBudget/2; count++ {
		rest -= c.picks[order[count]].total
	}
	return order[:count]
}

func (p *planner) reportCost(picked pick, c choice, cure verify.Bounds) {
	what := "the rule"
	if picked.byMessage {
		what = "the messageExpression"
	}
	d := p.problems.Errorf(picked.marker.Pos, diag.CodeCELCost,
		"the estimated cost of %s on %s is %s the server's budget", what, picked.Subject, times(picked.dearest, verify.RuleBudget))
	switch {
	case picked.fits:
		d.Message = fmt.Sprintf("the rules of version %s together cost %s the server's budget for a schema; the one on %s takes %.0f%% of it",
			p.Version.Name, times(c.total, verify.SchemaBudget), picked.Subject, 100*float64(picked.total)/verify.SchemaBudget)
	case picked.form.void:
		d.Message = fmt.Sprintf("no rule for %s fits the cost budget on Kubernetes %s as it is bounded", picked.Subject, p.Floor.Kube)
	}
	switch {
	case len(cure) > 0:
		d.Fix = "it fits with these bounds, which also limit what your users can store:\n" + p.boundLines(cure)
	case picked.byMessage:
		d.Fix = "the server cannot tell the length of string(x) or of a joined string; use '%s'.format([x]), or a plain message"
	default:
		d.Fix = "no bounds that were tried make it fit: simplify the rule, or put it on the items of the list that it walks"
	}
}

func times(cost, budget uint64) string {
	const countless = 1000
	factor := float64(cost) / float64(budget)
	if factor > countless {
		return "over 1000 times"
	}
	return fmt.Sprintf("%.3g times", max(factor, 1.01))
}

func (p *planner) reportLoss(picked pick, cure verify.Bounds) {
	f := picked.form
	code, message := diag.CodeWeakRatchet, ""
	switch {
	case picked.mayAbort():
		code, message = diag.CodeCELCost, fmt.Sprintf("on a full %s, the rule can cost %s the server's limit for one evaluation, and a valid object is then refused",
			picked.Subject, times(picked.once, verify.RunBudget))
	case f.unguarded:
		message = fmt.Sprintf("the cost budget leaves no room for a guard on %s, so a stored object that breaks the constraint %s", picked.Subject, blocked(p.Version, f))
	case len(f.approximated) > 0:
		const shown = 3
		names := each(f.approximated[:min(len(f.approximated), shown)], (*rule.Node).String)
		if more := len(f.approximated) - shown; more > 0 {
			names = append(names, fmt.Sprintf("%d more", more))
		}
		message = fmt.Sprintf("%s can only be compared as stored, so it counts as a change when a Go client rewrites a quantity, duration, time or zero value there", rule.Words(names, "and"))
	default:
		code, message = diag.CodeMessageLost, fmt.Sprintf("users will not see the message for %s: no form that carries it fits here", picked.Subject)
	}
	d := p.problems.Warnf(picked.marker.Pos, code, "%s", message)
	d.Fix = fmt.Sprintf("no bounds that were tried restore it; to accept it, add +cel:ignore=%s", code)
	if len(cure) > 0 {
		d.Fix = "these bounds restore it:\n" + p.boundLines(cure)
	}
}

// blocked says which updates an unguarded form refuses.
func blocked(v *schema.Version, f form) string {
	switch {
	case f.ratchet == Never:
		return "cannot be updated at all"
	case f.host.Kind == rule.Struct:
		return fmt.Sprintf("blocks every edit to %s", f.host)
	case f.keywords == nil || v.UnderStatus(f.host):
		return fmt.Sprintf("blocks status writes before Kubernetes %s", schema.StatusRatchetKube)
	}
	return "is refused when a Go client rewrites " + f.host.String()
}

// checkDefault reports a default that breaks a constraint on its field, where the server would not notice at install.
func (p *planner) checkDefault(picked pick) {
	n := picked.Subject
	if n.Schema.Default == nil || zeroJSON[n.Kind] == "" || picked.Holds == nil || picked.form.host == n || picked.when != nil || picked.some != nil {
		return
	}
	if verify.Refuses(verify.Target{Node: n, Kube: picked.kube}, picked.Holds(self(n)).String(), n.Schema.Default.Raw) {
		p.problems.Errorf(p.Version.KeywordPos(n, "default"), diag.CodeInvalidDefault, "the default of %s is not valid: %s", n, picked.message(nil))
	}
}
