package stock

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// narrow changes the checks of some needs that have no place. It starts with those that are the likeliest cause, because the
// others may then find one: a marker with path= makes one use of a type differ, and a keyword differs from any rule.
func (t *Translator) narrow(unplaced []need) {
	rank := func(n need, c *resolve.Check) int {
		switch {
		case c.Marker != nil && c.Marker.Use.Moved():
			return 0
		case n.keyword != rulesKeyword:
			return 1
		}
		return 2
	}
	first := math.MaxInt
	for _, n := range unplaced {
		if len(n.checks) == 0 {
			t.Leave(Leftover{Source: n.source, Reason: "controller-gen does not apply it here, and no other declaration can carry it"})
			return
		}
		for _, c := range n.checks {
			if gated := gatedInput(n, c); gated != nil {
				t.Leave(Leftover{Source: c.Source, Reason: fmt.Sprintf("it reads %s, which is there only behind a feature gate", gated)})
				return
			}
			first = min(first, rank(n, c))
		}
	}
	isNarrowed := map[*resolve.Check]bool{}
	for _, n := range unplaced {
		for _, c := range n.checks {
			if rank(n, c) > first || isNarrowed[c] {
				continue
			}
			if isNarrowed[c], n.version.isStale = true, true; n.keyword == rulesKeyword {
				t.moveUp(n, c)
			} else {
				t.withoutKeyword(n, c)
			}
			if t.KeepSources && c.Keywords == nil {
				t.asRules[n.version.partOf(c)] = true
			}
		}
	}
}

// withoutKeyword makes a check do without a keyword.
func (t *Translator) withoutKeyword(n need, c *resolve.Check) {
	isKeywords := slices.ContainsFunc(n.version.plan.Entries, func(e plan.Entry) bool { return e.Check.Check == c && e.Keywords != nil })
	switch {
	case n.keyword == "maxLength" && c.MaxLength > 0:
		c.MaxLength = 0
	case isKeywords && !c.OnlyKeywords && len(n.version.placesOf(n.node)) == 0:
		t.moveUp(n, c)
	case isKeywords && !c.OnlyKeywords:
		// Without a guard, the rule would block status writes that the keyword lets through.
		c.Keywords, c.Ratchet = nil, true
	case !isKeywords && n.node.Kind == rule.Time:
		// No marker asks for this pattern, and Go cannot read what it refuses.
		n.version.unsaid[n.node] = append(n.version.unsaid[n.node], n.keyword)
		reason := fmt.Sprintf("no stock marker can keep a lower-case t or z out of %s, and such a time can make its rule fail", n.node)
		t.approximated[c.Source.Pos] = cmp.Or(t.approximated[c.Source.Pos], Leftover{Source: c.Source, Reason: reason})
	default:
		reason := fmt.Sprintf("it needs the keyword %s on %s, and no stock marker can put that there and nowhere else", n.keyword, n.node)
		t.leaveCheck(n.version, c, reason, "")
	}
}

// moveUp makes a check a rule on the next node that has a declaration to carry it.
func (t *Translator) moveUp(n need, c *resolve.Check) {
	host := n.node.Parent
	for host != nil && len(n.version.placesOf(host)) == 0 {
		host = host.Parent
	}
	leftover := Leftover{Source: c.Source, Reason: fmt.Sprintf("no stock marker can put it on %s and nowhere else", n.node)}
	if len(n.version.chainOf(n.node)) == 0 && !n.node.IsField() && !n.version.innermostDecl(n.node).Package.Imported {
		leftover.Fix = "give " + n.node.String() + " a named type"
	}
	if host == nil || c.Holds == nil && c.Update == nil {
		t.leaveCheck(n.version, c, leftover.Reason, leftover.Fix)
		return
	}
	leftover.Reason += fmt.Sprintf(", and from %s its errors cannot point at the entry", host)
	if !n.node.InContainerBelow(host) || t.approximate(leftover) {
		// Without a guard, the rule would block edits to all that it now stands above.
		c.NotBelow, c.Keywords, c.Ratchet = host, nil, true
	}
}

// gatedInput returns a field with a gate that a check reads from a need's node, or nil.
func gatedInput(n need, c *resolve.Check) *rule.Node {
	inputs := sync.OnceValue(func() celexpr.Inputs { return lower.New(n.version.Version, c).Inputs() })
	for below := range schema.Subtree(n.node) {
		if below != n.node && n.version.Origin(below).Gates != nil && inputs().Reach(below, celexpr.Tested) {
			return below
		}
	}
	return nil
}
