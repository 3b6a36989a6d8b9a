package compile

import (
	"cmp"
	"regexp"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/kube"
)

// tightenings are the features that can refuse a rule, or raise its estimate. The others only allow more.
var tightenings = []struct {
	kube.Feature
	// mayApply errs toward true, which costs only a compilation.
	mayApply func(text string) bool
}{
	{kube.FormatChecks, func(text string) bool { return strings.Contains(text, "format") }},
	// Before, a macro's variable or an item of a computed list could be given another value's size, and a lower one.
	{kube.TrackedSizes, regexp.MustCompile(`\(\s*\w+\s*,|[)\]}]\s*\[|//`).MatchString},
	{kube.GlobalMatchesCost, func(text string) bool {
		return strings.Contains(text, "matches") && strings.Count(text, "matches") > len(memberMatches.FindAllStringIndex(text, -1))
	}},
	{kube.NoIntToDuration, func(text string) bool { return strings.Contains(text, "duration") }},
}

var memberMatches = regexp.MustCompile(`[\w)\]]\.matches`)

// CompileOnward returns the worst of a rule's results on the target's release and all later ones: the first error,
// and the highest costs.
func (c *Compiler) CompileOnward(at Target, r apiextensionsv1.ValidationRule) Result {
	worst := c.Compile(at, r)
	for _, t := range tightenings {
		if at.Release.Has(t.Feature) || !t.mayApply(r.Rule) && !t.mayApply(r.MessageExpression) {
			continue
		}
		at.Release = t.Since
		later := c.Compile(at, r)
		worst.Error, worst.MessageError = cmp.Or(worst.Error, later.Error), cmp.Or(worst.MessageError, later.MessageError)
		worst.Cost, worst.OnceCost = max(worst.Cost, later.Cost), max(worst.OnceCost, later.OnceCost)
		worst.MessageCost = max(worst.MessageCost, later.MessageCost)
	}
	return worst
}
