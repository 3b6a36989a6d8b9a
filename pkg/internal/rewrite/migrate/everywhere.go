package migrate

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// A type can have uses that no run sees: in other packages, under other gates, or in next week's code. So a marker must
// say the same as its rule at any use.

// everywhere returns a stand-in for home with no keywords of its own: one use of a type may add some, and another may
// take some off with +cel:loosen.
func (u use) everywhere() map[*rule.Node]*rule.Node {
	standIn := new(*u.home())
	standIn.Schema, standIn.Enum = new(*standIn.Schema), nil
	for _, keyword := range schema.RemovableKeywords() {
		schema.ResetKeyword(standIn.Schema, keyword, &rule.Schema{})
	}
	return map[*rule.Node]*rule.Node{u.home(): standIn}
}

// readsHost reports whether the rule is on an inlined type, and reads a field of the struct that inlines it.
func (u use) readsHost() bool {
	own, isInlined := u.version.Origin(u.start).Inlined[u.decl]
	inputs := celexpr.On(u.Subject).Inputs(u.Written)
	return isInlined && u.decl.Owner == nil && slices.ContainsFunc(u.start.Fields, func(field *rule.Node) bool {
		return inputs[field] != celexpr.Unread && !slices.Contains(own, field)
	})
}

// goField returns how Go holds a node. For the type that has the marker that differs by use, so it is the way in which
// an update marker differs most from a rule: a value that is always written.
func (u use) goField(n *rule.Node) (absentIsZero, writesZero bool) {
	if n == u.start && u.decl.Owner == nil && n.Kind != rule.Struct {
		return true, true
	}
	client := u.client()
	return client.ReadsAbsentAsZero(n), client.ReadsAbsentAsZero(n) && !client.HasOmitTag(n) && n.Schema.Default == nil
}

// readsTheSameAs reports whether what is proved of the rule at another use holds at this one: below home, the two schemas are equal.
func (u use) readsTheSameAs(other use) bool {
	below := func(u use) map[string]*rule.Schema {
		all := map[string]*rule.Schema{}
		standIns := u.everywhere()
		for n := range schema.Subtree(u.home()) {
			own := withoutChildren(cmp.Or(standIns[n], n))
			own.Description, all[n.PathFrom(u.home())] = "", &own
		}
		return all
	}
	return u.written().Tree.Is(other.written().Tree) && reflect.DeepEqual(below(u), below(other))
}
