package diff

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// comparison compares the two schemas of one version.
type comparison struct {
	crd     string
	version *schema.Version
	prover.Stored
	oldRules, newRules map[*rule.Node][]celexpr.Rule
	findings           []Finding
}

func compareVersion(crd string, older, newer *schema.Version, floor kube.Release) []Finding {
	c := &comparison{
		crd: crd, version: newer, Stored: prover.Stored{Floor: floor, Before: map[*rule.Node]*rule.Node{}},
		oldRules: rulesOf(older), newRules: rulesOf(newer),
	}
	c.pair(older.Root, newer.Root)
	for n := range newer.Nodes() {
		old := c.Before[n]
		if n.Schema.Default != nil && c.Before[n.Parent] != nil && (old == nil || !reflect.DeepEqual(old.Schema.Default, n.Schema.Default)) {
			c.compareDefault(n)
		}
		if old != nil {
			c.compareType(old, n)
			c.compareKeywords(old, n)
			c.compareFields(old, n)
			c.compareRules(old, n)
		}
	}
	return c.findings
}

func (c *comparison) pair(old, n *rule.Node) {
	c.Before[n] = old
	// Where anything could be stored, each new node tightens a schema that allowed all.
	anything := &rule.Node{Kind: rule.Opaque, Schema: &rule.Schema{XPreserveUnknownFields: new(true), Nullable: true}}
	if !schema.KeepsUnknown(old) && old.Kind != rule.Opaque {
		anything = nil
	}
	for _, field := range n.Fields {
		var value *rule.Node
		if old.Kind == rule.Map {
			value = old.Elem
		}
		// The server keeps these at the root, whatever the schema says.
		if schema.IsMetadata(n) && old.Field(field.Name) == nil || n.Parent == nil && schema.IsBuiltIn(field.Name) {
			value = &rule.Node{Kind: field.Kind, Schema: &rule.Schema{Type: field.Schema.Type}}
		}
		if was := cmp.Or(old.Field(field.Name), value, anything); was != nil {
			c.pair(was, field)
		}
	}
	switch {
	case n.Elem == nil:
	case old.Kind == n.Kind:
		c.pair(old.Elem, n.Elem)
	case anything != nil, old.Kind == rule.Struct && n.Kind == rule.Map:
		c.pair(cmp.Or(anything, &rule.Node{Kind: rule.Opaque, Schema: &rule.Schema{}}), n.Elem)
	}
}

func (c *comparison) add(at diag.Position, path, change string, j judgement) {
	c.findings = append(c.findings, Finding{
		Position: at, CRD: c.crd, Version: c.version.Name, Path: path,
		Change: change, Verdict: j.verdict(), Blocks: j.blocks, Reason: j.reason, Fix: j.fix,
	})
}

func (c *comparison) addKeyword(n *rule.Node, keyword, change string, j judgement) {
	c.add(c.version.KeywordPos(n, keyword), n.PathFrom(nil), change, j)
}

func typeOf(n *rule.Node) string {
	if n.Schema.XIntOrString {
		return "int-or-string"
	}
	return n.Schema.Type
}

func (c *comparison) compareType(old, n *rule.Node) {
	was, is := typeOf(old), typeOf(n)
	widened := is == "" || was == "integer" && is == "number" || is == "int-or-string" && (was == "integer" || was == "string")
	if was != is && !widened {
		c.addKeyword(n, "type", fmt.Sprintf("type changes from %s to %s", cmp.Or(was, "any"), is), c.judgeDecoding(n, "keep the type, and add a new field"))
	} else if old.Schema.Nullable && !n.Schema.Nullable && old.Kind != rule.Opaque {
		j := judgement{reason: "the server drops a stored null when it reads the object"}
		if n.Parent != nil && n.Parent.Kind == rule.List {
			j = c.judgeDecoding(n, "keep +nullable")
		} else if n.Required && n.Schema.Default == nil {
			j = c.judgeRequired(n)
		}
		c.addKeyword(n, "nullable", "no longer nullable", j)
	}
	if listType := n.Schema.XListType; listType != nil && *listType != "atomic" && old.Kind == rule.List && !keepsUniqueness(old, n) {
		c.addKeyword(n, "x-kubernetes-list-type", "as a "+*listType+" list, it takes no duplicates",
			judgement{reason: "the server does not look for duplicates in an object that was stored with some"})
	}
	if n.Schema.XEmbeddedResource && !old.Schema.XEmbeddedResource {
		c.addKeyword(n, "x-kubernetes-embedded-resource", "now an embedded resource",
			judgement{unknown: true, reason: "a stored value may lack a valid apiVersion, kind or metadata"})
	}
}

// keepsUniqueness reports whether items that differed enough for the old list do for the new one.
func keepsUniqueness(old, n *rule.Node) bool {
	if old.Schema.XListType == nil || *old.Schema.XListType == "atomic" {
		return false
	}
	was, is := old.Schema.XListMapKeys, n.Schema.XListMapKeys
	return len(is) == 0 || len(was) > 0 && isSubset(was, is)
}

func isSubset[T comparable](few, many []T) bool {
	return !slices.ContainsFunc(few, func(item T) bool { return !slices.Contains(many, item) })
}

func (c *comparison) compareFields(old, n *rule.Node) {
	for _, name := range n.Schema.Required {
		field := n.Field(name)
		if field == nil {
			field = &rule.Node{Name: name, Parent: n, Schema: &rule.Schema{}}
		}
		if !slices.Contains(old.Schema.Required, name) && field.Schema.Default == nil && (n.Parent != nil || !schema.IsBuiltIn(name)) {
			c.add(c.version.Decl(field).Pos, field.PathFrom(nil), "now required", c.judgeRequired(field))
		}
	}
	if n.Kind != rule.Struct || schema.KeepsUnknown(n) || schema.IsMetadata(n) {
		return
	}
	dropped := judgement{reason: "no update is refused for it, but the server drops what is stored there"}
	if countsOrNames(n.Schema, "") {
		dropped = c.judgeKeyword(n, "anyOf")
	}
	for _, field := range old.Fields {
		if n.Field(field.Name) == nil && (n.Parent != nil || !schema.IsBuiltIn(field.Name)) {
			gone := &rule.Node{Name: field.Name, Parent: n}
			c.add(c.version.Decl(n).Pos, gone.PathFrom(nil), "the field is removed", dropped)
		}
	}
	if schema.KeepsUnknown(old) || old.Kind == rule.Map {
		c.addKeyword(n, "", "unknown fields are no longer kept", dropped)
	}
}

// compareDefault reports the constraints that stored objects met without a default, and may fail with it. The server
// checks a default only against the constraints at and below its own node.
func (c *comparison) compareDefault(n *rule.Node) {
	change := "the new default " + abridged(string(n.Schema.Default.Raw)) + " can fail "
	for above := n.Parent; above != nil; above = above.Parent {
		if countsOrNames(above.Schema, n.Name) {
			c.addKeyword(n, "default", change+"the keywords of "+above.String(), c.judgeKeyword(above, "anyOf"))
		}
		for _, r := range c.newRules[above] {
			// A new rule is judged anyway, and one that is only for creating never meets a stored object.
			if c.existed(r) && reads(r, n, celexpr.Tested) && !r.OnlyOnCreate() {
				if j, matters := c.judgeRule(r, nil); matters {
					c.addKeyword(n, "default", change+"the rule "+label(r), j)
				}
			}
		}
	}
}
