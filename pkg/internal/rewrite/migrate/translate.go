package migrate

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/lists"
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
	p, judges := newProposer(uses[0]), uses[0].judges(ctx)
	chosen := p.wholeUnion(judges[len(judges)-1])
	if chosen == nil {
		chosen = choose(judges, p.candidates())
	}
	for _, other := range uses[1:] {
		if chosen == nil || !other.agrees(ctx, uses[0], chosen) {
			return nil
		}
	}
	return chosen
}

func (p *proposer) candidates() []candidate {
	host := p.written().Node
	return lists.Map(p.propose(), func(one proposal) candidate {
		return candidate{one, sync.OnceValues(func() (meaning, bool) {
			m, valid := p.meaningOf(one, host)
			return m, valid && !p.overrulesRuleAbove(m)
		})}
	})
}

// choose returns the candidates that say best what a rule does, or nil. Two markers with when= read better than one with CEL in it.
func choose(judges []judge, candidates []candidate) []meaning {
	withoutCEL := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return c.hasConditionInCEL() })
	strongest := judges[len(judges)-1]
	if strongest.written.ComparesPairs() {
		return strongest.firstEquivalent(candidates)
	}
	// As a part, what is said of one field is clearer than what is said of several.
	asParts := slices.Clone(withoutCEL)
	slices.SortStableFunc(asParts, func(a, b candidate) int { return len(a.args[""]) - len(b.args[""]) })
	for _, j := range judges {
		if single := j.firstEquivalent(withoutCEL); single != nil {
			return single
		}
		if parts := j.cover(asParts); parts != nil {
			return parts
		}
	}
	if len(withoutCEL) == len(candidates) {
		return nil
	}
	if single := strongest.firstEquivalent(candidates); single != nil {
		return single
	}
	return strongest.cover(candidates)
}

// firstEquivalent returns the first candidate that says all that the rule does, or nil. Proofs are slow, so it tries only
// those that read the same nodes.
func (j judge) firstEquivalent(candidates []candidate) []meaning {
	inputs, pairwise := innermostInputs(j.written), j.written.ComparesPairs()
	for _, c := range candidates {
		m, valid := c.meaning()
		if !valid || j.ctx.Err() != nil || pairwise != m.plain.ComparesPairs() || !maps.Equal(inputs, innermostInputs(m.plain)) {
			continue
		}
		if j.equivalent(m) {
			return []meaning{m}
		}
	}
	return nil
}

// cover returns the first candidate that is equivalent to the rule, or else some that are so together.
func (j judge) cover(candidates []candidate) []meaning {
	var parts []meaning
	for _, c := range candidates {
		if j.ctx.Err() != nil || j.Exhausted() {
			return nil
		}
		switch m, valid := c.meaning(); {
		case !valid, !j.implies(m):
		case j.isCoveredBy(m):
			return []meaning{m}
		case !j.Follows(m.plain) && !slices.ContainsFunc(parts, func(part meaning) bool { return j.Follows(m.plain, part.plain) }):
			parts = append(slices.DeleteFunc(parts, func(part meaning) bool { return j.Follows(part.plain, m.plain) }), m)
		}
	}
	parts = j.fewest(parts)
	// Markers that each repeat a condition in CEL are longer than the rule.
	inCEL := slices.DeleteFunc(slices.Clone(parts), func(m meaning) bool { return !m.hasConditionInCEL() })
	if len(parts) > mostMarkers || len(inCEL) > 1 {
		return nil
	}
	return parts
}

// fewest returns those of some markers that it takes to cover the rule, the first by preference. It is nil if all do not.
func (j judge) fewest(parts []meaning) []meaning {
	if len(parts) == 0 || !j.isCoveredBy(parts...) {
		return nil
	}
	for i := range slices.Backward(parts) {
		if fewer := slices.Delete(slices.Clone(parts), i, i+1); j.isCoveredBy(fewer...) {
			parts = fewer
		}
	}
	return parts
}

// agrees reports whether markers that were chosen for another use of the rule are right for this one too. It notes in
// them if they reach further here.
func (u use) agrees(ctx context.Context, first use, chosen []meaning) bool {
	here := make([]meaning, len(chosen))
	for i := range chosen {
		var valid bool
		if here[i], valid = u.meaningOf(chosen[i].proposal, u.written().Node); !valid {
			return false
		}
		chosen[i].reachesFurther = chosen[i].reachesFurther || here[i].reachesFurther
	}
	if slices.EqualFunc(here, chosen, func(a, b meaning) bool { return a.plain.Tree.Is(b.plain.Tree) }) && u.readsTheSameAs(first) {
		return true
	}
	return slices.ContainsFunc(u.judges(ctx), func(j judge) bool { return j.equivalent(here...) })
}

// overrulesRuleAbove reports whether a marker fixes a field's presence although a rule on its struct says how that may change.
func (u use) overrulesRuleAbove(m meaning) bool {
	return m.fixedAtCreation && u.Subject.IsField() && slices.ContainsFunc(celexpr.RulesOf(u.Subject.Parent), func(r celexpr.Rule) bool {
		return r.IsTransition() && r.Inputs()[u.Subject] == celexpr.Tested
	})
}
