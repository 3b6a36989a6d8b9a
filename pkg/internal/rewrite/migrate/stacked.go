package migrate

import (
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// By hand, an immutable field takes two rules: self == oldSelf on the field, and one on its struct about its presence.

// refusals is a set of the changes to a field that an update marker refuses.
type refusals int

const (
	edits refusals = 1 << iota
	removal
	addition
)

// updateMarker is the name of one, and its only= argument.
type updateMarker struct{ name, only string }

var refusedBy = map[updateMarker]refusals{
	{"immutable", ""}: edits | removal | addition, {"writeOnce", ""}: edits | removal,
	{"immutable", "value"}: edits, {"immutable", "presence"}: removal | addition, {"noRemove", ""}: removal,
}

func (p proposal) refuses() refusals {
	marker := updateMarker{name: p.name}
	if only := p.args["only"]; only != nil {
		marker.only = only[0].Text
	}
	return refusedBy[marker]
}

// stack is the update markers that stand on one declaration, and have the same modifiers.
type stack struct {
	decl      *schema.Decl
	modifiers string
}

// joinStacked puts one marker in the place of each stack. It has the message of the rule against edits. The result holds the
// translations that now depend on each other.
func joinStacked(translations []*translation) (joined [][]*translation) {
	stacks := map[stack][]half{}
	var order []stack
	for _, t := range translations {
		for i, p := range t.markers {
			if p.refuses() != 0 {
				modifiers := p.without("only", "message")
				modifiers.name = "immutable"
				key := stack{t.declOf(p), modifiers.String()}
				stacks[key], order = append(stacks[key], half{t, &t.markers[i]}), lists.AppendNew(order, key)
			}
		}
	}
	for _, key := range order {
		stacked := stacks[key]
		if len(stacked) < 2 {
			continue
		}
		var all refusals
		for _, h := range stacked {
			all |= h.refuses()
		}
		kept := *stacked[max(slices.IndexFunc(stacked, func(h half) bool { return h.refuses()&edits != 0 }), 0)].proposal
		for marker, refused := range refusedBy {
			if refused == all {
				kept = kept.without("only")
				if kept.name = marker.name; marker.only != "" {
					kept = kept.with(markers.Arguments{"only": word(marker.only)})
				}
			}
		}
		for i, h := range stacked {
			kept.field, kept.isShared = h.field, i > 0
			*h.proposal = kept
		}
		joined = append(joined, lists.Map(stacked, func(h half) *translation { return h.owner }))
	}
	return joined
}
