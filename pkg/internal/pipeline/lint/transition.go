package lint

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkTransition warns about a transition rule on an optional field. The server runs it only when the field is set
// before and after, so two updates get past it.
func checkTransition(w written, problems *report.List) {
	n := w.Node
	// Nobody removes the whole spec or status by mistake, and nearly every API leaves them optional.
	if !n.IsField() || n.Parent.Parent == nil || alwaysThere(n) || !w.tree.Mentions("oldSelf") || runsWithoutOldValue(n) || watchedFromAbove(n) {
		return
	}
	d := problems.Warnf(w.Marker.Pos, diag.CodeBypassableTransition,
		"%s is optional, and this rule runs only while it stays set: removing it and adding it back bypasses the rule", n)
	d.Fix = "add +cel:noRemove, or a rule on the struct that holds it: !has(oldSelf.FIELD) || has(self.FIELD)"
	if text := celexpr.Text(w.tree.Root()); text == "self == oldSelf" || text == "oldSelf == self" {
		d.Fix = "use +cel:immutable in its place, or +cel:writeOnce if the field may be set later"
	}
}

func runsWithoutOldValue(n *rule.Node) bool {
	for _, r := range n.Schema.XValidations {
		if r.OptionalOldSelf != nil && *r.OptionalOldSelf {
			return true
		}
	}
	return false
}

// watchedFromAbove reports whether a rule further up looks at the field, and so may be what keeps it from going.
func watchedFromAbove(n *rule.Node) bool {
	for above := n.Parent; above != nil; above = above.Parent {
		for _, r := range above.Schema.XValidations {
			tree, err := celexpr.Parse(r.Rule)
			if err != nil || !tree.Mentions("oldSelf") {
				continue
			}
			inputs := tree.Inputs(above)
			whole := func(step *rule.Node) bool { return inputs[step] == celexpr.Whole }
			if inputs[n] >= celexpr.Tested || whole(above) || slices.ContainsFunc(n.Below(above), whole) {
				return true
			}
		}
	}
	return false
}
