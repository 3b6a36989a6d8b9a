package compile

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/kube"
)

// tightenings are the features that can refuse a rule, or raise its estimate. The others only allow more.
var tightenings = []struct {
	kube.Feature
	// mayApply errs toward true, which costs only a compilation.
	mayApply func(text string) bool
	// refuses says that it is not only the estimate that changes.
	refuses bool
}{
	{kube.FormatChecks, func(text string) bool { return strings.Contains(quantityText.ReplaceAllString(text, ""), "format") }, true},
	// Before, a macro's variable or an item of a computed list could be given another value's size, and a lower one.
	{kube.TrackedSizes, regexp.MustCompile(`\(\s*\w+\s*,|[)\]}]\s*\[|//`).MatchString, false},
	{kube.GlobalMatchesCost, func(text string) bool {
		return strings.Contains(text, "matches") && strings.Count(text, "matches") > len(memberMatches.FindAllStringIndex(text, -1))
	}, false},
	{kube.NoIntToDuration, func(text string) bool { return strings.Contains(text, "duration") }, true},
	{kube.LateSizes, func(string) bool { return true }, false},
}

var memberMatches = regexp.MustCompile(`[\w)\]]\.matches`)

// quantityText matches how generated rules read a quantity. That format suits its argument on every release.
var quantityText = regexp.MustCompile(`\['%s'\.format\(\[[\w.]+\]\)\]\.all\(q\d*, size\(q`)

// CompileOnward returns the worst of a rule's results on the target's release and all later ones: the first error,
// and the highest costs.
func (c *Compiler) CompileOnward(at Target, r apiextensionsv1.ValidationRule) Result {
	return c.AnyOnward(at, []apiextensionsv1.ValidationRule{r})
}

// AnyOnward is to Any what CompileOnward is to Compile.
func (c *Compiler) AnyOnward(at Target, terms []apiextensionsv1.ValidationRule) Result {
	if c.steps == nil {
		c = c.ForTrials(context.Background())
	}
	at.CheckedOn = cmp.Or(at.CheckedOn, at.Release)
	worst := c.Any(at, terms)
	for _, t := range tightenings {
		mayApply := func(r apiextensionsv1.ValidationRule) bool {
			return t.mayApply(r.Rule) || t.mayApply(r.MessageExpression)
		}
		if at.Release.Has(t.Feature) || !slices.ContainsFunc(terms, mayApply) {
			continue
		}
		if at.Release = t.Since; t.refuses {
			at.CheckedOn = t.Since
		}
		worst = combine(worst, c.Any(at, terms), func(a, b uint64) uint64 { return max(a, b) })
	}
	return worst
}

// Any is Compile for the rule that joins some terms with ||, whose cost is the sum of theirs. That is faster, because
// checking a rule takes the square of its length, and long rules often have a term in common. It cannot tell whether
// the whole is nested too deeply for the parser.
func (c *Compiler) Any(at Target, terms []apiextensionsv1.ValidationRule) Result {
	var sum Result
	for _, term := range terms {
		sum = combine(sum, c.Compile(at, term), Add)
	}
	return sum
}

// combine returns the first error of two results, and a function of each of their costs.
func combine(a, b Result, cost func(a, b uint64) uint64) Result {
	return Result{
		Error: cmp.Or(a.Error, b.Error), MessageError: cmp.Or(a.MessageError, b.MessageError),
		Cost: cost(a.Cost, b.Cost), MessageCost: cost(a.MessageCost, b.MessageCost), OnceCost: cost(a.OnceCost, b.OnceCost),
	}
}
