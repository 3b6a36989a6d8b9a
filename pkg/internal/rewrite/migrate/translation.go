package migrate

import (
	"context"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/rewrite"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// translation is a rule on its way to markers.
type translation struct {
	*Rule
	// use is the first of the rule's uses, and chosen is what the markers mean there.
	use     use
	chosen  []meaning
	markers []proposal
	// fix is shared by the translations that depend on each other.
	fix *diag.SuggestedFix
}

// find gives a translation its markers, or the reason to leave the rule.
func (t *translation) find(ctx context.Context, uses []use, tighten bool) {
	if len(uses) == 0 {
		t.Left = Unused
		return
	}
	if t.use = uses[0]; slices.ContainsFunc(uses, func(u use) bool { return u.Check == nil }) {
		t.Left = PartlyInForce
		return
	}
	written := t.use.CEL
	if written.MessageExpression != "" {
		t.Left = MessageExpression
		return
	}
	if t.use.Written != nil && !ptr.Deref(written.OptionalOldSelf, false) && !t.use.readsBytes() && !slices.ContainsFunc(uses, use.readsHost) {
		t.chosen = translate(ctx, uses)
	}
	if t.chosen == nil {
		t.Left, t.isFinal = NoMarker, true
	}
	for _, m := range t.chosen {
		if m.reachesFurther && !tighten {
			t.Left = Tightens
		}
		t.Markers = append(t.Markers, m.String())
		if message := strings.TrimSpace(written.Message); message != "" {
			m.proposal = m.with(markers.Arguments{"message": word(message)})
		}
		t.markers = append(t.markers, m.proposal)
	}
}

// declOf returns the declaration that one of the markers goes on.
func (t *translation) declOf(p proposal) *schema.Decl {
	if p.field == "" {
		return t.use.decl
	}
	return t.use.ownField(t.use.start.Field(p.field))
}

// join puts one marker in the place of several where a person would, and gives each translation an empty fix.
func join(translations []*translation) {
	byDecl := map[*schema.Decl][]*translation{}
	for _, t := range translations {
		t.fix, byDecl[t.use.decl] = &diag.SuggestedFix{}, append(byDecl[t.use.decl], t)
	}
	groups := joinStacked(translations)
	for _, ofStruct := range byDecl {
		groups = append(groups, joinUnion(ofStruct))
	}
	for _, group := range groups {
		fixes := lists.Map(group, func(t *translation) *diag.SuggestedFix { return t.fix })
		for _, t := range translations {
			if slices.Contains(fixes, t.fix) {
				t.fix = fixes[0]
			}
		}
	}
}

// fixesOf writes the edits of each translation into its fix, and returns those.
func fixesOf(translations []*translation) (fixes []*diag.SuggestedFix) {
	for _, t := range translations {
		t.fix.Edits, t.Markers = nil, nil
	}
	for _, t := range translations {
		var inPlace []string
		// Both halves of a member may have come from one rule.
		t.markers = slices.CompactFunc(t.markers, func(a, b proposal) bool { return a.field == b.field && a.String() == b.String() })
		for _, p := range t.markers {
			switch t.Markers = append(t.Markers, p.String()); {
			case p.isShared:
			case p.field == "":
				inPlace = append(inPlace, p.String())
			default:
				t.fix.Edits = lists.AppendNew(t.fix.Edits, report.Insert(t.declOf(p), p.String()))
			}
		}
		t.fix.Edits, fixes = append(t.fix.Edits, report.Replace(t.use.Source, inPlace...)), lists.AppendNew(fixes, t.fix)
	}
	return fixes
}

// dropCostlyGuards adds ratchet=false to the markers that were refused for their cost, and reports whether there are any. The
// server then forgives what it did for the hand-written rule, if the marker's rule stands no higher up.
func dropCostlyGuards(translations []*translation, edits rewrite.Result) (dropped bool) {
	for _, t := range translations {
		cause, refused := edits.Refused[t.fix]
		movesUp := slices.ContainsFunc(t.chosen, func(m meaning) bool { return m.movesUp })
		isGuarded := !t.use.isTransition() && schema.AtomicListAbove(t.use.Subject) == nil
		if !refused || cause.Code != diag.CodeCELCost || movesUp || !isGuarded || t.use.Ratchet {
			continue
		}
		for i, p := range t.markers {
			if p.name != "discriminator" {
				t.markers[i], dropped = p.with(markers.Arguments{"ratchet": word("false")}), true
			}
		}
	}
	return dropped
}
