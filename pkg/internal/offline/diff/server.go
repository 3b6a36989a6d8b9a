package diff

import (
	"cmp"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// check is a constraint with no guard, which only the server's own ratcheting can forgive.
type check struct {
	node *rule.Node
	cel  bool
	// siblings says that the node holds fields that the check does not read.
	siblings bool
	// entries says that the check is about each entry of a list or map at or below the node.
	entries bool
	// cure says how to state the constraint so that it ratchets.
	cure string
}

// judgeCheck says what the server forgives by itself.
func (c *comparison) judgeCheck(k check) judgement {
	list := schema.AtomicListAbove(k.node)
	// The server forgives a failure while this node is unchanged.
	unit := cmp.Or(list, k.node)
	// A write to /status runs all rules, but only the keywords of the status.
	onStatusWrite := c.version.HasStatus() && (k.cel || c.version.UnderStatus(k.node))
	switch {
	case unit.Parent == nil:
		return c.neverForgiven(k.node, onStatusWrite, "the server forgives nothing at the root", k.cure)
	case !comparesEqual(unit):
		return c.neverForgiven(k.node, onStatusWrite, "the server forgives nothing on a value that holds unknown fields", k.cure)
	}
	j := judgement{reason: "the server forgives it while " + unit.String() + " is unchanged", fix: k.cure}
	if list != nil {
		j.fix = listCure(list)
		if !k.cel {
			j.fix = k.cure + ", and " + j.fix
		}
	} else if k.siblings {
		j.block(Siblings)
	}
	if list != nil || k.entries {
		j.block(Items)
	}
	if len(j.blocks) > 0 {
		j.reason = "the server forgives it only while all of " + unit.String() + " is unchanged"
	}
	switch {
	case onStatusWrite && list == nil && k.siblings && c.version.UnderStatus(k.node):
		j.block(Status)
	case onStatusWrite && c.floor < schema.StatusRatchetKube:
		if len(j.blocks) == 0 {
			j.reason = "before " + schema.StatusRatchetKube.String() + " the server forgives nothing in a write to /status"
		}
		j.blockOldStatusWrites()
	}
	if len(j.blocks) == 0 {
		j.fix = ""
	}
	return j
}

func listCure(list *rule.Node) string {
	return "put +cel:ratchetItems and MaxItems on " + list.String()
}

// comparesEqual reports whether the server can find a node unchanged. It cannot match fields that have no schema,
// except in a list that it compares as a whole.
func comparesEqual(n *rule.Node) bool {
	switch {
	case schema.IsAtomicList(n):
		return true
	case n.Elem != nil:
		return comparesEqual(n.Elem)
	case isMetadata(n), n.Schema.XEmbeddedResource, keepsUnknown(n) && !isScalar(n.Kind):
		return false
	}
	return !slices.ContainsFunc(n.Fields, func(field *rule.Node) bool { return !comparesEqual(field) })
}

func (c *comparison) neverForgiven(n *rule.Node, onStatusWrite bool, reason, fix string) judgement {
	j := judgement{reason: reason, fix: fix}
	j.block(Siblings)
	if slices.ContainsFunc(n.Below(nil), func(step *rule.Node) bool { return step.Elem != nil }) {
		j.block(Items)
	}
	j.block(Metadata)
	if onStatusWrite {
		j.block(Status)
	}
	return j
}

// markerFor names the marker that says what a keyword does, and ratchets. For the others that is +cel:rule.
var markerFor = map[string]string{
	"enum": "+cel:enum", "minimum": "+cel:range", "maximum": "+cel:range", "pattern": "+cel:pattern", "format": "+cel:format",
	"minLength": "+cel:size", "maxLength": "+cel:size", "minItems": "+cel:size", "maxItems": "+cel:size",
	"minProperties": "+cel:size", "maxProperties": "+cel:size",
}

func (c *comparison) judgeKeyword(n *rule.Node, keyword string) judgement {
	isJunctor := slices.Contains([]string{"allOf", "anyOf", "oneOf", "not"}, keyword)
	k := check{
		node:     n,
		siblings: n.Kind == rule.Struct && (isJunctor || keyword == "minProperties" || keyword == "maxProperties"),
		entries:  isJunctor && slices.ContainsFunc(parts(n.Schema), func(part rule.Schema) bool { return part.Items != nil }),
		cure:     "state it with " + cmp.Or(markerFor[keyword], "+cel:rule"),
	}
	switch {
	case isJunctor:
		k.cure = "state it with a +cel: marker; if one wrote this, add the bound that its weak-ratchet warning names"
	case keyword == "format" && n.Kind == rule.Integer:
		k.cure = "state its limits with +cel:range"
	case keyword == "format" && !slices.Contains([]string{"ipv4", "ipv6", "cidr", "duration", "uri"}, n.Schema.Format):
		k.cure = "state it with +cel:pattern or +cel:rule"
	}
	return c.judgeCheck(k)
}

func (c *comparison) judgeRequired(field *rule.Node) judgement {
	others := slices.ContainsFunc(field.Parent.Fields, func(other *rule.Node) bool { return other != field })
	return c.judgeCheck(check{node: field.Parent, siblings: others, cure: "mark the field +optional and +cel:required"})
}

// judgeDecoding judges a change after which CEL cannot read a stored value.
func (c *comparison) judgeDecoding(n *rule.Node, fix string) judgement {
	for _, above := range n.Below(nil) {
		for _, r := range c.newRules[above] {
			if r.reads(n, celexpr.Crossed) && !r.onlyTests(n) && !r.onlyOnCreate() {
				return c.neverForgiven(n, c.version.HasStatus(), "the rule "+r.label()+" cannot read such a value, and the server never forgives an error", fix)
			}
		}
	}
	j := c.judgeKeyword(n, "type")
	if j.fix != "" {
		j.fix = fix
	}
	return j
}
