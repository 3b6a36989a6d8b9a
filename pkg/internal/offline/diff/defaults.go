package diff

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// defaultOf returns a node's default as JSON, or "".
func defaultOf(n *rule.Node) string {
	if n == nil || n.Schema.Default == nil {
		return ""
	}
	return schema.PlainJSON(n.Schema.Default.Raw)
}

// compareDefault compares a node with its old one, which may be nil.
func (c *comparison) compareDefault(old, n *rule.Node) {
	if !c.DefaultsDifferently(n) {
		return
	}
	was, is := defaultOf(old), defaultOf(n)
	c.checkDefault(n)
	if was == "" {
		return
	}
	f := Finding{Code: ChangedDefault, Change: changed("default", was, is), Old: was, New: is, onlyBreaks: true}
	j := judgement{breaks: Clients, reason: "a request that leaves the field out now means something else"}
	if is == "" {
		f.Change = "the default " + abridged(was) + " is removed"
	}
	if is == "" && n.Required {
		j.reason, f.trial = "a request that leaves the field out now fails", c.keywordTrial(n.Parent, rule.Schema{Required: []string{n.Name}})
	}
	c.add(n, "default", f, j)
}

// checkDefault reports the constraints that objects met with the old default or none, and may now fail. The server
// checks a default only against the constraints at and below its own node.
func (c *comparison) checkDefault(n *rule.Node) {
	change, how := "the new default "+abridged(defaultOf(n))+" can fail ", comes
	if n.Schema.Default == nil {
		change, how = "without its default, it can fail ", goes
	}
	noticed := noticing(n, how)
	for above := n.Parent; above != nil; above = above.Parent {
		if s := above.Schema; c.Before[n] != nil && (schema.IsSet(above) || above == n.Parent.Parent && slices.Contains(s.XListMapKeys, n.Name)) {
			trial := c.keywordTrial(above, rule.Schema{XListType: s.XListType, XListMapKeys: s.XListMapKeys})
			c.add(n, "default", Finding{Code: FailingDefault, Change: change + "the uniqueness of " + above.String(), trial: trial},
				judgement{reason: "the server does not look for duplicates in an object that was stored with some"})
		}
		if slices.Contains(noticed, above) {
			trial := c.keywordTrial(above, deepKeywords(above.Schema))
			f := Finding{Code: FailingDefault, Change: change + "the keywords of " + above.String(), trial: trial}
			c.add(n, "default", f, c.judgeKeyword(above, "anyOf"))
		}
		for _, r := range c.newRules[above] {
			// A new rule is judged anyway, and one that is only for creating never meets a stored object.
			if c.existed(r) && reads(r, n, celexpr.Tested) && !r.OnlyOnCreate() {
				// A rule for updates alone sees the default on both sides.
				if j, matters := c.judgeRule(r); matters && (j.verdict() != Safe || c.ruleTrial(r) != nil) {
					c.add(n, "default", Finding{Code: FailingDefault, Change: change + "the rule " + label(r), trial: c.ruleTrial(r)}, j)
				}
			}
		}
	}
}
