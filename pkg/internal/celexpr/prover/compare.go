package prover

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Comparer compares rules on the nodes of one schema by what they let through. An error counts as a refusal. It draws
// on none of the schema's own rules, and is not safe for concurrent use.
type Comparer struct {
	premises    *Premises
	assumptions assumptions
}

// NewComparer returns a Comparer for the schema that holds a node. Its proofs hold whatever limits the values. standIns
// has, for some nodes, a copy whose keywords count instead.
func NewComparer(ctx context.Context, n *rule.Node, standIns map[*rule.Node]*rule.Node) Comparer {
	root := n.Below(nil)[0]
	limits := schema.Counterparts(root, root)
	maps.Copy(limits, standIns)
	return Comparer{premises: NewPremises(ctx, Stored{Floor: kube.Newest, Before: limits}), assumptions: typesOnly}
}

// Limits returns the node whose keywords count for n.
func (c Comparer) Limits(n *rule.Node) *rule.Node { return cmp.Or(c.premises.Before[n], n) }

// WithKeywords returns a Comparer whose proofs hold only for the values that pass the schema's keywords.
func (c Comparer) WithKeywords() Comparer { return Comparer{c.premises, keywordsOnly} }

// WithLimits is WithKeywords, but its proofs still hold once an enum has grown.
func (c Comparer) WithLimits() Comparer { return Comparer{c.premises, keywordsButEnums} }

// Follows reports whether a rule passes wherever some others on its node all do.
func (c Comparer) Follows(r celexpr.Rule, from ...celexpr.Rule) bool {
	claim := func(ev *evaluator, self value) formula {
		given := always
		for _, other := range from {
			given = ev.and(given, ev.passesAt(other, self))
		}
		return ev.implies(given, ev.passesAt(r, self))
	}
	onSingleEntries := func(ev *evaluator, self value) formula {
		ev.notes.single = new(always)
		holds := claim(ev, self)
		return ev.implies(*ev.notes.single, holds)
	}
	proves := func(goal func(*evaluator, value) formula) bool {
		return !c.Exhausted() && c.premises.follows(r.Node, nil, []assumptions{c.assumptions}, goal)
	}
	// Counting is slow, and most claims already fail on lists of one item.
	return (!slices.ContainsFunc(from, hasMacro) && !hasMacro(r) || proves(onSingleEntries)) && proves(claim)
}

func hasMacro(r celexpr.Rule) bool { return r.Tree.Anywhere((*syntax.Expr).IsMacro) }

// Equivalent reports whether two rules on a node let the same values through.
func (c Comparer) Equivalent(a, b celexpr.Rule) bool { return c.Follows(a, b) && c.Follows(b, a) }

// Exhausted reports whether the Comparer, with those that were made from it, has done all the work that it may. It then
// proves nothing more. A rule that is too large for one proof is so for each of the hundreds that may be tried.
func (c Comparer) Exhausted() bool { return c.premises.spent > 2*mostSteps }
