package diff

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// comparison compares an old schema with a new one.
type comparison struct {
	crd      string
	version  *schema.Version
	versions *versionPair
	*prover.Premises
	oldRules, newRules map[*rule.Node][]celexpr.Rule
	// retyped are the nodes whose looser type or format changes what CEL makes of their values.
	retyped  []*rule.Node
	findings []Finding
}

func (crd *crdComparison) compareSchemas(older, newer *schema.Version) []Finding {
	stored := prover.Stored{Floor: crd.floor, Before: schema.Counterparts(older.Root, newer.Root)}
	c := &comparison{
		crd: crd.after.Definition.Name, version: newer, versions: newVersionPair(crd.before, crd.after, older, newer),
		Premises: prover.NewPremises(stored), oldRules: rulesOf(older), newRules: rulesOf(newer),
	}
	for n := range newer.Nodes() {
		if old := c.Before[n]; old != nil && schema.IsScalar(old.Kind) && old.Kind != n.Kind && includesType(typeOf(n), typeOf(old)) && !schema.IsDecoded(n.Schema.Format) {
			c.retyped = append(c.retyped, n)
		}
	}
	for n := range newer.Nodes() {
		old := c.Before[n]
		if c.Before[n.Parent] != nil {
			c.compareDefault(old, n)
		}
		if old != nil {
			c.compareType(old, n)
			c.compareMerging(old, n)
			c.compareKeywords(old, n)
			c.compareRequired(old, n)
			c.compareFields(old, n)
			c.compareRules(old, n)
		}
	}
	return c.findings
}

// add adds a finding at a node. It stands at a keyword, or at the node's declaration if that is empty.
func (c *comparison) add(n *rule.Node, keyword string, f Finding, j judgement) {
	f.Position, f.CRD, f.Version, f.Path = cmp.Or(f.Position, c.version.KeywordPos(n, keyword)), c.crd, c.version.Name, n.PathFrom(nil)
	c.findings = append(c.findings, j.on(f))
}

func typeOf(n *rule.Node) string {
	if n.Schema.XIntOrString {
		return "int-or-string"
	}
	return n.Schema.Type
}

// includesType reports whether each value of one type is also of another.
func includesType(is, was string) bool {
	return is == was || is == "" || was == "integer" && is == "number" || is == "int-or-string" && (was == "integer" || was == "string")
}

func (c *comparison) compareType(old, n *rule.Node) {
	if was, is := typeOf(old), typeOf(n); !includesType(is, was) {
		j := c.judgeDecoding(n, "keep the type, and add a new field")
		j.breaks = Clients
		c.add(n, "type", Finding{Code: ChangedType, Change: fmt.Sprintf("type changes from %s to %s", cmp.Or(was, "any"), is), trial: c.keywordTrial(n, rule.Schema{})}, j)
	} else if old.Parent != nil && old.Schema.Nullable != n.Schema.Nullable {
		c.compareNullable(n)
	}
	if n.Schema.XEmbeddedResource && !old.Schema.XEmbeddedResource {
		c.add(n, "x-kubernetes-embedded-resource", Finding{Code: ChangedType, Change: "now an embedded resource", trial: c.keywordTrial(n, rule.Schema{XEmbeddedResource: true})},
			judgement{unknown: true, reason: "a stored value may lack a valid apiVersion, kind or metadata"})
	}
}

// compareNullable judges a node that has come to be nullable, or ceased to.
func (c *comparison) compareNullable(n *rule.Node) {
	if n.Schema.Nullable {
		refusesNull := len(n.Schema.Enum) > 0 && !slices.Contains(enumValues(n.Schema.Enum), "null")
		if old := c.Before[n]; old.Schema.Default != nil || refusesNull && old.IsField() && !old.Required {
			c.add(n, "nullable", Finding{Code: ChangedType, Change: "now nullable", onlyBreaks: true},
				judgement{breaks: Clients, reason: "a null in a request no longer counts as leaving the field out"})
		}
		return
	}
	f, j := Finding{Code: ChangedType, Change: "no longer nullable"}, judgement{reason: "the server drops a stored null when it reads the object"}
	if n.Parent.Kind == rule.List {
		f.trial, j = c.keywordTrial(n, rule.Schema{}), c.judgeDecoding(n, "keep +nullable")
	} else if n.Required && n.Schema.Default == nil {
		f.trial, j = c.keywordTrial(n.Parent, rule.Schema{Required: []string{n.Name}}), c.judgeRequired(n)
	}
	c.add(n, "nullable", f, j)
}

// mergeType says how server-side apply merges a list, map or struct.
func mergeType(n *rule.Node) string {
	if n.Kind != rule.List {
		return ptr.Deref(n.Schema.XMapType, "granular")
	}
	if keys := n.Schema.XListMapKeys; len(keys) > 0 {
		return "map by " + rule.Words(slices.Sorted(slices.Values(keys)), "and")
	}
	return ptr.Deref(n.Schema.XListType, "atomic")
}

func (c *comparison) compareMerging(old, n *rule.Node) {
	was, is := mergeType(old), mergeType(n)
	if old.Kind != n.Kind || was == is {
		return
	}
	f := Finding{Code: ChangedListType, Change: fmt.Sprintf("the list type changes from %s to %s", was, is), onlyBreaks: true}
	j := judgement{breaks: Clients, reason: "server-side apply merges it in another way"}
	if n.Kind != rule.List {
		f.Change = fmt.Sprintf("the map type changes from %s to %s", was, is)
		c.add(n, "x-kubernetes-map-type", f, j)
		return
	}
	if is != "atomic" && !keepsUniqueness(old, n) {
		f.onlyBreaks, f.trial = false, c.keywordTrial(n, rule.Schema{XListType: n.Schema.XListType, XListMapKeys: n.Schema.XListMapKeys})
		j.reason += "; it takes no duplicates, but the server does not look for them in an object that was stored with some"
	}
	c.add(n, "x-kubernetes-list-type", f, j)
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

func (c *comparison) compareRequired(old, n *rule.Node) {
	for _, name := range n.Schema.Required {
		field := n.Field(name)
		if field == nil {
			field = &rule.Node{Name: name, Parent: n, Schema: &rule.Schema{}}
		}
		required := rule.Schema{Required: []string{name}}
		wasRequired := slices.Contains(old.Schema.Required, name) && (old.Field(name) == nil || n.Field(name) != nil)
		if !wasRequired && field.Schema.Default == nil && (n.Parent != nil || !schema.IsBuiltIn(name)) && !c.KeywordsFollow(n, &required) {
			c.add(field, "", Finding{Code: NowRequired, Change: "now required", trial: c.keywordTrial(n, required)}, c.judgeRequired(field))
		}
	}
}

// compareFields reports what the server kept in an object, and now prunes.
func (c *comparison) compareFields(old, n *rule.Node) {
	if n.Kind != rule.Struct || schema.PreservesUnknown(n) || n.Name == "metadata" && schema.IsResource(n.Parent) {
		return
	}
	dropped := judgement{reason: "no update is refused for it, but the server drops what is stored there"}
	if countsOrNames(n.Schema, "") {
		dropped = c.judgeKeyword(n, "anyOf")
	}
	dropped.breaks = Data
	for _, field := range old.Fields {
		if n.Field(field.Name) == nil && !schema.KeepsUnknown(n) && (!schema.IsResource(n) || !schema.IsBuiltIn(field.Name)) {
			c.add(&rule.Node{Name: field.Name, Parent: n}, "", Finding{Code: RemovedField, Change: "the field is removed"}, dropped)
		}
	}
	switch {
	case schema.PreservesUnknown(old), !schema.KeepsUnknown(n) && (schema.KeepsUnknown(old) || old.Kind == rule.Map):
		c.add(n, "", Finding{Code: RemovedField, Change: "unknown fields are no longer kept"}, dropped)
	case old.Schema.XEmbeddedResource && !n.Schema.XEmbeddedResource:
		c.add(n, "", Finding{Code: RemovedField, Change: "no longer an embedded resource, whose type and metadata are always kept"}, dropped)
	}
}
