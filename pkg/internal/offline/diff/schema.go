package diff

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// comparison compares an old schema with a new one.
type comparison struct {
	ctx      context.Context
	crd      string
	version  *schema.Version
	versions *versionPair
	*prover.Premises
	oldRules, newRules map[*rule.Node][]celexpr.Rule
	// oldForms holds the rules of the old schema.
	oldForms map[ruleForm]bool
	// losses holds what is now pruned, by the new node that has no place for it.
	losses map[*rule.Node][]schema.Loss
	// newMessages holds the messages of the new schema's rules.
	newMessages map[string]bool
	findings    []Finding
}

func (crd *crdComparison) compareSchemas(older, newer *schema.Version) []Finding {
	// Versions often share a schema, and proofs are slow.
	pair := [2]versionSpec{{Schema: older.Schema, Subresources: older.Subresources}, {Schema: newer.Schema, Subresources: newer.Subresources}}
	if slices.ContainsFunc(crd.harmless, func(known [2]versionSpec) bool { return reflect.DeepEqual(known, pair) }) {
		return nil
	}
	stored := prover.Stored{Floor: crd.floor, Before: schema.Counterparts(older.Root, newer.Root)}
	c := &comparison{
		ctx: crd.ctx, crd: crd.after.Definition.Name, version: newer, versions: newVersionPair(crd.before, crd.after, older, newer),
		Premises: prover.NewPremises(crd.ctx, stored), oldRules: rulesOf(older), newRules: rulesOf(newer),
		losses: map[*rule.Node][]schema.Loss{},
	}
	c.oldForms, c.newMessages = formsOf(c.oldRules), messagesOf(newer)
	for _, loss := range schema.Losses(older.Root, newer.Root) {
		c.losses[loss.Holder] = append(c.losses[loss.Holder], loss)
	}
	for n := range newer.Nodes() {
		// Nothing is lost or tightened where OLD took no value at all, as past a +cel:maxDepth.
		if slices.ContainsFunc(c.oldRules[c.Before[n]], refusesEveryValue) {
			for below := range schema.Subtree(n) {
				delete(c.Before, below)
			}
		}
		old := c.Before[n]
		if c.Before[n.Parent] != nil {
			c.compareDefault(old, n)
		}
		if old != nil {
			c.compareType(old, n)
			c.compareMerging(old, n)
			c.compareKeywords(old, n)
			c.compareRequired(old, n)
			c.reportLosses(n)
			c.compareRules(old, n)
		}
	}
	c.compareScale(older)
	if len(c.findings) == 0 {
		crd.harmless = append(crd.harmless, pair)
	}
	return c.findings
}

// refusesEveryValue reports whether a rule is false, or is what is left of that under a guard.
func refusesEveryValue(r celexpr.Rule) bool {
	return r.Text == "false" || r.OptionalOldSelf && r.Text == "oldSelf.hasValue()"
}

// add adds a finding at a node. It stands at a keyword, or at the node's declaration if that is empty.
func (c *comparison) add(n *rule.Node, keyword string, f Finding, j judgement) {
	f.Position, f.CRD, f.Version, f.nodePath = cmp.Or(f.Position, c.version.KeywordPos(n, keyword)), c.crd, c.version.Name, n.PathFrom(nil)
	f.Path = cmp.Or(f.Path, f.nodePath)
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
		change := fmt.Sprintf("type changes from %s to %s", cmp.Or(was, "any"), is)
		c.add(n, "type", Finding{Code: ChangedType, Change: change, trial: c.keywordTrial(n, rule.Schema{})}, j)
	}
	switch {
	case n.Parent == nil, !c.changesNulls(n):
	case n.Schema.Nullable:
		c.reportKeptNulls(old, n)
	default:
		c.reportDroppedNulls(n)
	}
	if n.Schema.XEmbeddedResource && !old.Schema.XEmbeddedResource {
		trial := c.keywordTrial(n, rule.Schema{XEmbeddedResource: true})
		c.add(n, "x-kubernetes-embedded-resource", Finding{Code: ChangedType, Change: "now an embedded resource", trial: trial},
			judgement{unknown: true, reason: "a stored value may lack a valid apiVersion, kind or metadata"})
	}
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
	if c.MayRepeatKeys(n) || is == "set" && was == "atomic" {
		f.onlyBreaks, f.trial = false, c.keywordTrial(n, rule.Schema{XListType: n.Schema.XListType, XListMapKeys: n.Schema.XListMapKeys})
		j.reason += "; it takes no duplicates, but the server does not look for them in an object that was stored with some"
	}
	c.add(n, "x-kubernetes-list-type", f, j)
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
