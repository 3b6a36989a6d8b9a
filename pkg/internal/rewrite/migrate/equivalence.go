package migrate

import (
	"context"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
	"github.com/crdcel/crdcel/pkg/internal/offline/example"
	"github.com/crdcel/crdcel/pkg/rule"
)

// equivalent reports whether some markers together let the same values through as a rule.
func equivalent(ctx context.Context, c prover.Comparer, written celexpr.Rule, parts []meaning) bool {
	if len(parts) == 1 && written.ComparesPairs() {
		// The prover does not know that == is transitive.
		if agree, known := example.AgreeOnAll(ctx, written, parts[0].plain, c.Limits); known {
			return agree
		}
	}
	saysMore := func(m meaning) bool { return !c.Follows(m.plain, written) }
	return !slices.ContainsFunc(parts, saysMore) && c.Follows(written, plainRules(parts)...)
}

// innermostInputs returns the nodes that a rule reads, without those that it only passes through.
func innermostInputs(r celexpr.Rule) map[*rule.Node]bool {
	inputs, innermost := r.Inputs(), map[*rule.Node]bool{}
	for n := range inputs {
		innermost[n] = true
	}
	for n := range inputs {
		if inputs[n.Parent] != celexpr.Whole {
			delete(innermost, n.Parent)
		}
	}
	return innermost
}

// comparersFor returns the comparers to try, the one that assumes least first. Enums grow, so a marker that relies on
// one may not be what the author meant. And where the keywords imply the rule, any marker that they imply would do.
func (u use) comparersFor(ctx context.Context, written celexpr.Rule) []prover.Comparer {
	base := prover.NewComparer(ctx, written.Node, u.everywhere())
	switch limits, keywords := base.WithLimits(), base.WithKeywords(); {
	case limits.Follows(written):
		return []prover.Comparer{base}
	case keywords.Follows(written), !readsEnum(written):
		return []prover.Comparer{limits}
	default:
		return []prover.Comparer{limits, keywords}
	}
}

func readsEnum(r celexpr.Rule) bool {
	for n, access := range r.Inputs() {
		if access == celexpr.Whole && len(n.Schema.Enum) > 0 {
			return true
		}
	}
	return false
}

func plainRules(meanings []meaning) []celexpr.Rule {
	rules := make([]celexpr.Rule, len(meanings))
	for i, m := range meanings {
		rules[i] = m.plain
	}
	return rules
}
