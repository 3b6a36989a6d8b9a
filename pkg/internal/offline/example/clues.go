package example

import (
	"cmp"
	"encoding/json"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// clues are the constants that a CRD holds values against, by the path of their node.
type clues map[string]*clue

type clue struct {
	texts, patterns []string
	// numbers are limits of values and of lengths.
	numbers []float64
	// longest are the keywords that limit a length. Only those of the refusing CRD are worth a value that long.
	longest []float64
}

func cluesOf(v *schema.Version) clues {
	found := clues{}
	at := func(n *rule.Node) *clue {
		if found[n.String()] == nil {
			found[n.String()] = &clue{}
		}
		return found[n.String()]
	}
	for n := range v.Nodes() {
		addKeywords(n, n.Schema, at)
		for _, r := range celexpr.RulesOf(n) {
			if r.Tree == nil {
				continue
			}
			for _, input := range readBy(r) {
				at(input).addLiterals(r.Tree)
			}
		}
	}
	return found
}

func addKeywords(n *rule.Node, s *rule.Schema, at func(*rule.Node) *clue) {
	c := at(n)
	for _, member := range s.Enum {
		var decoded value
		if json.Unmarshal(member.Raw, &decoded) == nil {
			c.add(decoded)
		}
	}
	for _, limit := range []*float64{s.Minimum, s.Maximum, s.MultipleOf} {
		if limit != nil {
			c.add(*limit)
		}
	}
	if limit := cmp.Or(s.MinLength, s.MinItems, s.MinProperties); limit != nil {
		c.add(*limit)
	}
	if limit := cmp.Or(s.MaxLength, s.MaxItems, s.MaxProperties); limit != nil {
		c.longest = append(c.longest, float64(*limit))
	}
	if s.Pattern != "" {
		c.patterns = append(c.patterns, s.Pattern)
	}
	for _, part := range schema.JunctorParts(s) {
		addKeywords(n, &part, at)
		for _, field := range n.Fields {
			if keywords, named := part.Properties[field.Name]; named {
				addKeywords(field, &keywords, at)
			}
		}
		if n.Elem != nil && part.Items != nil && part.Items.Schema != nil {
			addKeywords(n.Elem, part.Items.Schema, at)
		}
	}
}

func (c *clue) add(constant value) {
	switch constant := constant.(type) {
	case string:
		c.texts = append(c.texts, constant)
	case int64:
		c.numbers = append(c.numbers, float64(constant))
	case float64:
		c.numbers = append(c.numbers, constant)
	}
}

func (c *clue) addLiterals(e *syntax.Expr) {
	children := e.Operands
	switch function := e.Function(); {
	case e.Kind == syntax.Literal:
		c.add(e.Value)
	case len(children) > 0 && (function == "matches" || function == "find" || function == "findAll"):
		if pattern, isConstant := children[len(children)-1].Value.(string); isConstant {
			c.patterns, children = append(c.patterns, pattern), children[:len(children)-1]
		}
	}
	for _, child := range children {
		c.addLiterals(child)
	}
}
