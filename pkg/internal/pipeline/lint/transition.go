package lint

import (
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkTransition warns about a transition rule on an optional field. The server runs it only when the field is set
// before and after, so two updates get past it.
func checkTransition(v *schema.Version, w written, emitted map[*rule.Node][]apiextensionsv1.ValidationRule, problems *report.List) {
	n := w.Node
	// Nobody removes the whole spec or status by mistake, and nearly every API leaves them optional.
	if !n.IsField() || n.Parent.Parent == nil || schema.AlwaysPresent(n) || !w.IsTransition() {
		return
	}
	// A rule with optionalOldSelf also runs when the field comes back. And UNCHANGED || TEST is skipped-on-create.
	if slices.ContainsFunc(emitted[n], isOptional) || watchedFromAbove(n, emitted) || guardedTest(w) != nil {
		return
	}
	d := problems.Warnf(w.source.Pos, diag.CodeBypassableTransition,
		"%s is optional, and this rule runs only while it stays set: removing it and adding it back bypasses the rule", n)
	text, stock := celexpr.Text(w.Tree.Root()), w.among(emitted[n])
	switch {
	case v.Package == nil:
		d.Fix = "add a rule on the struct that holds it: !has(oldSelf.FIELD) || has(self.FIELD)"
		return
	case text != "self == oldSelf" && text != "oldSelf == self":
		d.Fix = "add +cel:noRemove to the field"
		return
	}
	marker, other := "+cel:immutable", ", or +cel:writeOnce if the field may be set later"
	if v.UnderStatus(n) {
		marker, other = "+cel:writeOnce", ""
	}
	if line := marker; standsOnItsNode(w.source) && stock.MessageExpression == "" {
		if stock.Message != "" {
			line += fmt.Sprintf(":message=%q", stock.Message)
		}
		w.source.Correct(d, line)
	}
	d.Fix = "use " + marker + " in its place" + other
}

// watchedFromAbove reports whether a rule further up looks at the field, and so may be what keeps it from going.
func watchedFromAbove(n *rule.Node, emitted map[*rule.Node][]apiextensionsv1.ValidationRule) bool {
	for above := n.Parent; above != nil; above = above.Parent {
		for _, r := range emitted[above] {
			tree, err := celexpr.Parse(r.Rule)
			if err != nil || !tree.Mentions("oldSelf") {
				continue
			}
			inputs := celexpr.On(above).Inputs(tree.Root())
			whole := func(step *rule.Node) bool { return inputs[step] == celexpr.Whole }
			if inputs[n] >= celexpr.Tested || whole(above) || slices.ContainsFunc(n.Below(above), whole) {
				return true
			}
		}
	}
	return false
}
