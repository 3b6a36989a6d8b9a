package diff

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// This file is about the values that the server drops before it validates: unknown fields, and nulls.

// reportLosses reports what the server kept in an object, and now prunes.
func (c *comparison) reportLosses(n *rule.Node) {
	reported := map[[2]string]bool{}
	for _, loss := range c.losses[n] {
		at, lost, change := n, &rule.Node{Parent: n}, "unknown fields are no longer kept"
		switch loss.Of {
		case schema.WholeField:
			lost.Name = loss.Node.Name
			at, change = lost, "the field is removed"
		case schema.ResourceFields:
			change = "no longer an embedded resource, whose type and metadata are always kept"
		case schema.UnknownFields:
		}
		// Several old fields can now be the values of one map.
		if reported[[2]string{lost.Name, change}] {
			continue
		}
		reported[[2]string{lost.Name, change}] = true
		j := judgement{reason: "no update is refused for it, but the server drops what is stored there"}
		isUndeclared := func(name string) bool { return n.Field(name) == nil }
		if above := noticing(lost, goes); above != nil {
			j = c.judgeKeyword(above[0], "anyOf")
		} else if loss.Of == schema.UnknownFields && slices.ContainsFunc(n.Schema.Required, isUndeclared) {
			j = c.judgeKeyword(n, "anyOf")
		}
		j.breaks = Data
		c.add(at, "", Finding{Code: RemovedField, Change: change}, j)
	}
}

// reportDroppedNulls judges a node that is no longer nullable.
func (c *comparison) reportDroppedNulls(n *rule.Node) {
	f := Finding{Code: ChangedType, Change: "no longer nullable"}
	j := judgement{reason: "the server drops a stored null when it reads the object"}
	switch above := noticing(n, goes); {
	case n.Parent.Kind == rule.List:
		f.trial, j = c.keywordTrial(n, rule.Schema{}), c.judgeDecoding(n, "keep +nullable")
	case above != nil:
		f.trial, j = c.keywordTrial(above[0], deepKeywords(above[0].Schema)), c.judgeKeyword(above[0], "anyOf")
	case n.Required && n.Schema.Default == nil:
		f.trial, j = c.keywordTrial(n.Parent, rule.Schema{Required: []string{n.Name}}), c.judgeRequired(n)
	}
	// Unknown content could hold a null, but dropping that is worth a finding only if it blocks an update.
	if !c.WasUndeclared(n) || j.verdict() != Safe {
		c.add(n, "nullable", f, j)
	}
}

// reportKeptNulls judges a node that has come to be nullable. No stored object has a null there, but requests may.
func (c *comparison) reportKeptNulls(old, n *rule.Node) {
	wasDropped := n.Parent.Kind != rule.List && !old.Required
	enumRefuses := len(n.Schema.Enum) > 0 && !slices.Contains(enumValues(n.Schema.Enum), "null")
	if old.Schema.Default != nil || wasDropped && (enumRefuses || c.isScaled(n) || noticing(n, comes) != nil) {
		c.add(n, "nullable", Finding{Code: ChangedType, Change: "now nullable", onlyBreaks: true},
			judgement{breaks: Clients, reason: "a null in a request no longer counts as leaving the field out"})
	}
}
