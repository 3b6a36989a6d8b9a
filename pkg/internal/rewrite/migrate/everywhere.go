package migrate

import (
	"cmp"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// A type can have uses that no run sees: in other packages, under other gates, or in next week's code. So a marker must
// say the same as its rule by what the type itself declares.

// holder returns the type whose declaration holds the marker, on itself or on a field.
func (u use) holder() *schema.Decl { return cmp.Or(u.decl.Owner, u.decl) }

// everywhere returns, for each node at and below home to which this place adds a keyword, a copy without that.
func (u use) everywhere() map[*rule.Node]*rule.Node {
	decls := u.version.Origin(u.home()).Decls
	own := max(slices.Index(decls, u.holder()), 0)
	copies, outer := map[*rule.Node]*rule.Node{}, decls[:own]
	// Only items: markers reach further down.
	for n := u.home(); n != nil; n = n.Elem {
		var forItems []*schema.Decl
		for _, decl := range outer {
			for _, k := range decl.Keywords {
				if copies[n] == nil {
					copies[n] = new(*n)
					copies[n].Schema = new(*n.Schema)
				}
				schema.ResetKeyword(copies[n].Schema, k.Name, u.statedWithin(n, k.Name, outer))
				copies[n].Enum = copies[n].Schema.Enum
			}
			if decl.Items != nil {
				forItems = append(forItems, decl.Items)
			}
		}
		outer = forItems
	}
	return copies
}

// statedWithin returns a schema with the value that the declarations of a node give a keyword, but for the outer ones.
func (u use) statedWithin(n *rule.Node, keyword string, outer []*schema.Decl) *rule.Schema {
	for decl, k := range u.version.Origin(n).Keywords() {
		if k.Name == keyword && k.Applied != nil && !slices.Contains(outer, decl) {
			return k.Applied
		}
	}
	return &rule.Schema{}
}

// readsHost reports whether the rule is on an inlined type, and reads a field of the struct that inlines it.
func (u use) readsHost() bool {
	own, isInlined := u.version.Origin(u.start).Inlined[u.decl]
	inputs := celexpr.On(u.Subject).Inputs(u.Written.Root())
	return isInlined && u.decl.Owner == nil && slices.ContainsFunc(u.start.Fields, func(field *rule.Node) bool {
		return inputs[field] != celexpr.Unread && !slices.Contains(own, field)
	})
}

// goField returns how Go holds a node. For the type that has the marker that differs by use, so it is the way in which
// an update marker differs most from a rule: a value that is always written.
func (u use) goField(n *rule.Node) (zeroable, writesZero bool) {
	if n == u.start && u.decl.Owner == nil && n.Kind != rule.Struct {
		return true, true
	}
	origin := u.version.Origin(n)
	return origin.Zeroable, origin.Zeroable && !origin.OmitEmpty && n.Schema.Default == nil
}
