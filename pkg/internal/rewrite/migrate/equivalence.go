package migrate

import (
	"context"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/offline/example"
	"github.com/crdcel/crdcel/pkg/rule"
)

// judge compares markers with one rule.
type judge struct {
	prover.Comparer
	ctx     context.Context
	written celexpr.Rule
	// implied remembers the answers of implies.
	implied map[syntax.Key]bool
}

// implies reports whether a marker lets through all that the rule does, and has no condition that can fail with an error.
func (j judge) implies(m meaning) bool {
	key := m.plain.Tree.Key()
	if _, known := j.implied[key]; !known {
		// A proof about pairs of items is slow, and only a rule about pairs says anything of them.
		j.implied[key] = (j.written.ComparesPairs() || !m.plain.ComparesPairs()) && j.Follows(m.plain, j.written)
	}
	return j.implied[key] && !slices.ContainsFunc(m.conditions, j.canFail)
}

func (j judge) canFail(condition celexpr.Rule) bool {
	return !j.Follows(celexpr.RuleOf(condition.Node, syntax.NewCall(syntax.Or, condition.Tree, syntax.NewCall(syntax.Not, condition.Tree))))
}

// isCoveredBy reports whether some markers together refuse all that the rule does.
func (j judge) isCoveredBy(parts ...meaning) bool {
	return j.Follows(j.written, lists.Map(parts, func(m meaning) celexpr.Rule { return m.plain })...)
}

// equivalent reports whether some markers together let the same values through as the rule.
func (j judge) equivalent(parts ...meaning) bool {
	if len(parts) == 1 && j.written.ComparesPairs() {
		// The prover does not know that == is transitive.
		if agree, known := example.AgreeOnAll(j.ctx, j.written, parts[0].plain, j.Limits); known {
			return agree
		}
	}
	return !slices.ContainsFunc(parts, func(m meaning) bool { return !j.implies(m) }) && j.isCoveredBy(parts...)
}

// innermostInputs returns the nodes that a rule reads, without those that it only passes through.
func innermostInputs(r celexpr.Rule) map[*rule.Node]bool {
	inputs, innermost := r.Inputs().InSchema(), map[*rule.Node]bool{}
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

// judges returns the judges to try, the one that assumes least first. Enums grow, so a marker that relies on
// one may not be what the author meant. And where the keywords imply the rule, any marker that they imply would do.
func (u use) judges(ctx context.Context) []judge {
	written := u.written()
	base := prover.NewComparer(ctx, written.Node, u.everywhere())
	comparers := []prover.Comparer{base.WithLimits(), base.WithKeywords()}
	switch {
	case comparers[0].Follows(written):
		comparers = []prover.Comparer{base}
	case !readsEnum(written), comparers[1].Follows(written):
		comparers = comparers[:1]
	}
	return lists.Map(comparers, func(c prover.Comparer) judge { return judge{c, ctx, written, map[syntax.Key]bool{}} })
}

func readsEnum(r celexpr.Rule) bool {
	for n, access := range r.Inputs() {
		if access == celexpr.Whole && len(n.Schema.Enum) > 0 {
			return true
		}
	}
	return false
}
