package diff

import (
	"cmp"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// check is a constraint with no guard, which only the server's own ratcheting can forgive.
type check struct {
	node *rule.Node
	by   kube.Mechanism
	// siblings says that the node holds fields that the check does not read.
	siblings bool
	// entries says that the check is about each entry of a list or map at or below the node.
	entries bool
	// fix says how to state the constraint so that it ratchets.
	fix string
}

// judgeCheck puts what the server forgives by itself in terms of updates.
func (c *comparison) judgeCheck(k check) judgement {
	native := kube.RatchetingOf(c.version, k.node, k.by)
	if native.Never != "" {
		return c.neverForgiven(k.node, native.OnStatusWrites, native.Never, k.fix)
	}
	if list := c.RepeatedKeysAbove(k.node); list != nil {
		return c.mismatched(list, native.OnStatusWrites)
	}
	j := judgement{reason: "the server forgives it while " + native.Unit.String() + " is unchanged", fix: k.fix}
	if native.InList {
		j.fix = listFix(native.Unit)
		if k.by == kube.Keyword {
			j.fix = k.fix + ", and " + j.fix
		}
	} else if k.siblings {
		j.block(Siblings)
	}
	if native.InList || k.entries {
		j.block(Items)
	}
	if len(j.blocks) > 0 {
		j.reason = "the server forgives it only while all of " + native.Unit.String() + " is unchanged"
	}
	switch {
	case !native.InList && k.siblings && c.version.UnderStatus(k.node):
		j.block(Status)
	case native.BlocksStatusWrites(c.Floor):
		if len(j.blocks) == 0 {
			j.reason = "before " + kube.StatusRatcheting.Since.String() + " the server forgives nothing in a write to /status"
		}
		j.blockOldStatusWrites()
	}
	if len(j.blocks) == 0 {
		j.fix = ""
	}
	return j
}

// mismatched judges a constraint that needs the old value of an item, in a list whose stored items may share a key.
func (c *comparison) mismatched(list *rule.Node, onStatusWrite bool) judgement {
	reason := "two stored items of " + list.String() + " can have the same key now, and the server holds both against one of them"
	return c.neverForgiven(list, onStatusWrite, reason, "change the keys in a release of its own, once no stored object repeats one")
}

func listFix(list *rule.Node) string {
	return "put +cel:ratchetItems and MaxItems on " + list.String()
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
		entries:  isJunctor && slices.ContainsFunc(schema.JunctorParts(n.Schema), func(part rule.Schema) bool { return part.Items != nil }),
		fix:      "state it with " + cmp.Or(markerFor[keyword], "+cel:rule"),
	}
	switch {
	case isJunctor:
		k.fix = "state it with a +cel: marker; if one wrote this, add the bound that its weak-ratchet warning names"
	case keyword == "format" && n.Kind == rule.Integer:
		k.fix = "state its limits with +cel:range"
	case keyword == "format" && !slices.Contains([]string{"ipv4", "ipv6", "cidr", "duration", "uri"}, n.Schema.Format):
		k.fix = "state it with +cel:pattern or +cel:rule"
	}
	return c.judgeCheck(k)
}

func (c *comparison) judgeRequired(field *rule.Node) judgement {
	others := slices.ContainsFunc(field.Parent.Fields, func(other *rule.Node) bool { return other != field })
	fix := "mark the field +optional and +cel:required, in place of what now requires it"
	return c.judgeCheck(check{node: field.Parent, siblings: others, fix: fix})
}

// judgeDecoding judges a change after which CEL cannot read a stored value.
func (c *comparison) judgeDecoding(n *rule.Node, fix string) judgement {
	for _, above := range n.Below(nil) {
		for _, r := range c.newRules[above] {
			if reads(r, n, celexpr.Crossed) && !onlyTests(r, n) && !r.OnlyOnCreate() {
				reason := "the rule " + label(r) + " cannot read such a value, and the server never forgives an error"
				return c.neverForgiven(n, c.version.HasStatus(), reason, fix)
			}
		}
	}
	j := c.judgeKeyword(n, "type")
	if j.fix != "" {
		j.fix = fix
	}
	return j
}
