package lint

import (
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// checkCreate warns about a test of the new value inside a transition rule. The server skips such a rule where there is
// no old value, so a new object is not held to the test.
func (v plannedVersion) checkCreate(w written) {
	sameNode := v.emitted[w.Node]
	if !w.IsTransition() || v.hasOptionalOldSelf(w.Node) {
		return
	}
	test, guarded := w.GuardedTest(), true
	if test == nil {
		test, guarded = joinedTest(w.Tree), false
	}
	if test == nil || slices.ContainsFunc(sameNode, func(other apiextensionsv1.ValidationRule) bool { return states(other, test) }) {
		return
	}
	d := v.problems.Warnf(w.source.Pos, diag.CodeSkippedOnCreate,
		"this rule reads oldSelf, so it does not run on create, and a new %s is not held to %s", w.Node, test.String())
	switch isMarker := strings.HasPrefix(w.source.Text, "+"); {
	case !guarded:
		d.Fix = "move " + test.String() + " into a rule of its own"
	case !isMarker:
		d.Fix = fmt.Sprintf("add the rule %q, with optionalOldSelf: true", "oldSelf.hasValue() || "+test.String())
	case standsOnItsNode(w.source):
		stock := w.among(sameNode)
		marker := markers.New("rule").With("", syntax.Marker.Print(test)).With("message", stock.Message).
			With("messageExpression", stock.MessageExpression).With("fieldPath", stock.FieldPath).
			With("reason", string(ptr.Deref(stock.Reason, "")))
		report.Correct(d, w.source, marker.String())
	default:
		d.Fix = "state only " + test.String() + ", in a +cel:rule, which lets an unchanged value through by itself"
	}
}

// standsOnItsNode reports whether a rule's marker has no prefix or modifier that moves it.
func standsOnItsNode(source *schema.Span) bool {
	if use, err := markers.Parse(source.Text); err == nil {
		return !use.Moved() && len(use.Prefixes) == 0
	}
	return strings.HasPrefix(source.Text, "+kubebuilder:validation:XValidation")
}

// states reports whether a rule that runs on create holds a test.
func states(r apiextensionsv1.ValidationRule, test *syntax.Expr) bool {
	tree, err := syntax.Parse(r.Rule)
	return err == nil && (!tree.Mentions("oldSelf") || isOptional(r)) && tree.Anywhere(func(e *syntax.Expr) bool { return e.Is(test) })
}

// joinedTest returns an operand of a rule's outermost && that is about the new value alone, or nil. A has() is there
// to guard the rest.
func joinedTest(e *syntax.Expr) *syntax.Expr {
	for _, term := range e.Conjuncts() {
		if name := term.Function(); name != syntax.Has && name != "hasValue" && !celexpr.ReadsOldSelf(term) {
			return term
		}
	}
	return nil
}
