package diff

import (
	"fmt"
	"math"

	"github.com/agnivade/levenshtein"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// goneRules are the old rules of a node that new ones may have replaced.
type goneRules struct {
	// guarded holds those that had a guard, by what they guard.
	guarded map[syntax.Key]celexpr.Rule
	// all holds their constraints without guards. The next two hold the same by message, and by what they read.
	all                 []celexpr.Rule
	byMessage, byInputs map[string][]celexpr.Rule
	// newMessages are those of all rules in the new schema.
	newMessages map[string]bool
}

func (c *comparison) goneRules(old, n *rule.Node) goneRules {
	gone := goneRules{
		guarded: map[syntax.Key]celexpr.Rule{}, byMessage: map[string][]celexpr.Rule{}, byInputs: map[string][]celexpr.Rule{},
		newMessages: c.newMessages,
	}
	// A rule is kept if its constraint is, whatever its guard has become.
	seen := map[string]bool{}
	for _, r := range c.newRules[n] {
		seen[r.WithoutGuard(c.newRules[n]).NormalText()] = true
	}
	for _, r := range c.oldRules[old] {
		// Of a pair, the second rule is the one that holds the guard.
		if r.IsTransition() && r.Unguarded() != nil {
			gone.guarded[r.Unguarded().Key()] = r
		}
		if was := r.WithoutGuard(c.oldRules[old]); !seen[was.NormalText()] {
			seen[was.NormalText()], gone.all = true, append(gone.all, was)
			gone.byMessage[messageOf(was)] = append(gone.byMessage[messageOf(was)], was)
			gone.byInputs[inputsOf(was)] = append(gone.byInputs[inputsOf(was)], was)
		}
	}
	return gone
}

func messageOf(r celexpr.Rule) string { return r.Node.Schema.XValidations[r.Index].Message }

func messagesOf(v *schema.Version) map[string]bool {
	messages := map[string]bool{}
	for n := range v.Nodes() {
		for _, r := range n.Schema.XValidations {
			messages[r.Message] = r.Message != ""
		}
	}
	return messages
}

func inputsOf(r celexpr.Rule) string {
	if r.Tree == nil {
		return ""
	}
	return fmt.Sprint(r.Inputs().Sorted())
}

// guardedForm returns an old rule that is a new one with a guard.
func (g goneRules) guardedForm(r celexpr.Rule) (was celexpr.Rule, found bool) {
	if r.Tree != nil && !r.IsTransition() {
		was, found = g.guarded[r.Tree.Key()]
	}
	return was, found
}

// mostRulesToCompare keeps the search for a rule that is alike from growing with the square of the rules.
const mostRulesToCompare = 50

// predecessor returns the constraint that a new one has replaced: the one with its message, or else the most alike.
func (g goneRules) predecessor(r celexpr.Rule) (celexpr.Rule, bool) {
	candidates := g.all
	if sameMessage := g.byMessage[messageOf(r)]; messageOf(r) != "" && sameMessage != nil {
		candidates = sameMessage
	}
	if len(candidates) > mostRulesToCompare {
		candidates = g.byInputs[inputsOf(r)]
	}
	var best celexpr.Rule
	least := math.MaxInt
	for _, was := range candidates[:min(len(candidates), mostRulesToCompare)] {
		distance := levenshtein.ComputeDistance(abridged(was.Text), abridged(r.Text))
		sameMessage := messageOf(r) != "" && messageOf(was) == messageOf(r)
		// If its message lives on, so does the rule: spelt otherwise, or on another node.
		isAlike := 2*distance <= len(abridged(r.Text)) && !g.newMessages[messageOf(was)]
		if (sameMessage || isAlike) && distance < least {
			best, least = was, distance
		}
	}
	return best, best.Node != nil
}
