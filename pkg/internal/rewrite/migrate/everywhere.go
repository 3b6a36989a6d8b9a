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

// everywhere returns a stand-in for home, without the keywords that this place adds to those of its type. No stock marker
// reaches further into a named type.
func (u use) everywhere() map[*rule.Node]*rule.Node {
	decls := u.version.Origin(u.home()).Decls
	own := max(slices.Index(decls, u.holder()), 0)
	standIn := new(*u.home())
	standIn.Schema = new(*standIn.Schema)
	for _, outer := range decls[:own] {
		for _, k := range outer.Keywords {
			schema.ResetKeyword(standIn.Schema, k.Name, stating(decls[own:], k.Name))
			standIn.Enum = standIn.Schema.Enum
		}
	}
	return map[*rule.Node]*rule.Node{u.home(): standIn}
}

// stating returns a schema with the value that some declarations give a keyword.
func stating(decls []*schema.Decl, keyword string) *rule.Schema {
	for _, decl := range decls {
		for _, k := range decl.Keywords {
			if k.Name == keyword && k.Applied != nil {
				return k.Applied
			}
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
