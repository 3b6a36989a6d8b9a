package migrate

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
)

// mostMarkers is how many markers may stand for one rule. More would be harder to read than the rule.
const mostMarkers = 3

// candidate is a proposal that is resolved when it is first needed.
type candidate struct {
	proposal
	meaning func() (meaning, bool)
}

// translate returns markers that say the same as a rule at each of its uses, or nil.
func translate(ctx context.Context, uses []use) []meaning {
	first := uses[0]
	written := first.written()
	var candidates []candidate
	for _, p := range propose(first) {
		candidates = append(candidates, candidate{p, sync.OnceValues(func() (meaning, bool) {
			m, valid := first.meaningOf(p, written.Node)
			return m, valid && !first.overrulesRuleAbove(m)
		})})
	}
	chosen := choose(ctx, first.comparersFor(ctx, written), written, candidates)
	for _, other := range uses[1:] {
		if chosen == nil || !other.agrees(ctx, chosen) {
			return nil
		}
	}
	return chosen
}

// choose returns the candidates that say best what a rule does, or nil.
func choose(ctx context.Context, comparers []prover.Comparer, written celexpr.Rule, candidates []candidate) []meaning {
	strongest := comparers[len(comparers)-1]
	single := firstEquivalent(ctx, strongest, written, candidates)
	if single != nil && !single[0].hasConditionInCEL() || written.ComparesPairs() {
		return single
	}
	// Two markers with when= read better than one with CEL in it.
	withoutCEL := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return c.hasConditionInCEL() })
	// As a part, what is said of one field is clearer than what is said of several.
	slices.SortStableFunc(withoutCEL, func(a, b candidate) int { return len(a.args[""]) - len(b.args[""]) })
	for _, comparer := range comparers {
		if parts := cover(ctx, comparer, written, withoutCEL); parts != nil {
			return parts
		}
	}
	if single != nil || len(withoutCEL) == len(candidates) {
		return single
	}
	return cover(ctx, strongest, written, candidates)
}

// firstEquivalent returns the first candidate that says all that a rule does, or nil. Proofs are slow, so it tries only
// those that read the same nodes.
func firstEquivalent(ctx context.Context, comparer prover.Comparer, written celexpr.Rule, candidates []candidate) []meaning {
	inputs, pairwise := innermostInputs(written), written.ComparesPairs()
	for _, c := range candidates {
		m, valid := c.meaning()
		if !valid || ctx.Err() != nil || pairwise != m.plain.ComparesPairs() || !maps.Equal(inputs, innermostInputs(m.plain)) {
			continue
		}
		if equivalent(ctx, comparer, written, []meaning{m}) {
			return []meaning{m}
		}
	}
	return nil
}

// cover returns the first candidate that is equivalent to a rule, or else some that are so together.
func cover(ctx context.Context, comparer prover.Comparer, written celexpr.Rule, candidates []candidate) []meaning {
	var parts []meaning
	for _, c := range candidates {
		if ctx.Err() != nil || comparer.Exhausted() {
			return nil
		}
		switch m, valid := c.meaning(); {
		case !valid, !comparer.Follows(m.plain, written):
		case comparer.Follows(written, m.plain):
			return []meaning{m}
		case !comparer.Follows(m.plain) && !slices.ContainsFunc(parts, func(part meaning) bool { return comparer.Follows(m.plain, part.plain) }):
			parts = append(slices.DeleteFunc(parts, func(part meaning) bool { return comparer.Follows(part.plain, m.plain) }), m)
		}
	}
	if len(parts) == 0 || !comparer.Follows(written, plainRules(parts)...) {
		return nil
	}
	for i := range slices.Backward(parts) {
		if fewer := slices.Delete(slices.Clone(parts), i, i+1); comparer.Follows(written, plainRules(fewer)...) {
			parts = fewer
		}
	}
	if len(parts) > mostMarkers {
		return nil
	}
	return parts
}

// agrees reports whether markers that were chosen for another use of the rule are right for this one too. It notes in
// them if they reach further here.
func (u use) agrees(ctx context.Context, chosen []meaning) bool {
	written := u.written()
	here := make([]meaning, len(chosen))
	for i := range chosen {
		var valid bool
		if here[i], valid = u.meaningOf(chosen[i].proposal, written.Node); !valid {
			return false
		}
		chosen[i].reachesFurther = chosen[i].reachesFurther || here[i].reachesFurther
	}
	return slices.ContainsFunc(u.comparersFor(ctx, written), func(c prover.Comparer) bool { return equivalent(ctx, c, written, here) })
}

// overrulesRuleAbove reports whether a marker fixes a field's presence although a rule on its struct says how that may change.
func (u use) overrulesRuleAbove(m meaning) bool {
	return m.fixedAtCreation && u.Subject.IsField() && slices.ContainsFunc(celexpr.RulesOf(u.Subject.Parent), func(r celexpr.Rule) bool {
		return r.IsTransition() && r.Inputs()[u.Subject] == celexpr.Tested
	})
}
