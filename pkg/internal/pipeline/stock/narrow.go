package stock

import (
	"fmt"
	"math"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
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
		}
	}
}

// withoutKeyword makes a check do without a keyword.
func (t *Translator) withoutKeyword(n need, c *resolve.Check) {
	isKeywords := func(e plan.Entry) bool { return e.Check.Check == c && e.Keywords != nil }
	switch {
	case n.keyword == "maxLength" && c.MaxLength > 0:
		c.MaxLength = 0
	case !c.OnlyKeywords && slices.ContainsFunc(n.version.plan.Entries, isKeywords):
		// Without a guard, the rule would block status writes that the keyword lets through.
		c.Keywords, c.Ratchet = nil, true
	default:
		reason := fmt.Sprintf("it needs the keyword %s on %s, and no stock marker can put that there and nowhere else", n.keyword, n.node)
		t.Leave(Leftover{Source: c.Source, Reason: reason})
	}
}

const toMoveErrors = "to accept that, run crdcel eject --move-errors"

// moveUp moves a check's rules to the next node that has a declaration to carry them.
func (t *Translator) moveUp(n need, c *resolve.Check) {
	host := n.node.Parent
	for host != nil && len(t.placesOf(n.version, host)) == 0 {
		host = host.Parent
	}
	switch {
	case host == nil, c.Holds == nil && c.Update == nil:
		reason := fmt.Sprintf("its rule must stand on %s, and no stock marker can put it there and nowhere else", n.node)
		t.Leave(Leftover{Source: c.Source, Reason: reason})
	case n.node.InContainerBelow(host) && !t.MoveErrors:
		reason := fmt.Sprintf("no stock marker can put its rule on %s and nowhere else; further up, its errors cannot point at the entry", n.node)
		t.Leave(Leftover{Source: c.Source, Reason: reason, Fix: toMoveErrors})
	default:
		// Without a guard, the rule would block edits to all that it now stands above.
		c.NotBelow, c.Keywords, c.Ratchet = host, nil, true
	}
}
