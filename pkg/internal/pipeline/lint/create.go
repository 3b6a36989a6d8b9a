package lint

import (
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkCreate warns about a test of the new value inside a transition rule. The server skips such a rule where there is
// no old value, so a new object is not held to the test.
func (v plannedVersion) checkCreate(w written) {
	sameNode := v.emitted[w.Node]
	if !w.IsTransition() || slices.ContainsFunc(sameNode, isOptional) {
		return
	}
	test, guarded := guardedTest(w), true
	if test == nil {
		test, guarded = joinedTest(w.Tree), false
	}
	if test == nil || slices.ContainsFunc(sameNode, func(other apiextensionsv1.ValidationRule) bool { return states(other, test) }) {
		return
	}
	d := v.problems.Warnf(w.source.Pos, diag.CodeSkippedOnCreate, "this rule reads oldSelf, so it does not run on create, and a new %s is not held to %s", w.Node, test.String())
	switch isMarker := strings.HasPrefix(w.source.Text, "+"); {
	case !guarded:
		d.Fix = "move " + test.String() + " into a rule of its own"
	case !isMarker:
		d.Fix = fmt.Sprintf("add the rule %q, with optionalOldSelf: true", "oldSelf.hasValue() || "+test.String())
	default:
		// +cel:rule lets an unchanged value through by itself.
		if standsOnItsNode(w.source) {
			w.source.Correct(d, "+cel:rule="+schema.QuoteInMarker(syntax.Marker.Print(test))+ruleArguments(w.among(sameNode)))
		} else {
			d.Fix = "state only " + test.String() + ", in a +cel:rule, which lets an unchanged value through by itself"
		}
	}
}

func ruleArguments(r apiextensionsv1.ValidationRule) string {
	var text string
	add := func(name, value string) {
		if value != "" {
			text += "," + name + "=" + schema.QuoteInMarker(value)
		}
	}
	add("message", r.Message)
	add("messageExpression", r.MessageExpression)
	add("fieldPath", r.FieldPath)
	if r.Reason != nil {
		add("reason", string(*r.Reason))
	}
	return text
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
	return err == nil && !tree.Mentions("oldSelf") && tree.Anywhere(func(e *syntax.Expr) bool { return e.Is(test) })
}

// guardedTest returns TEST for a rule UNCHANGED || TEST, where that says which values are valid. It is nil where TEST
// may say which changes are allowed: to a certain value, or while another field has one.
func guardedTest(w written) *syntax.Expr {
	scope := celexpr.On(w.Node)
	var unchanged []*rule.Node
	for _, term := range w.Tree.Disjuncts() {
		compared := comparedWithOld(term, scope)
		if celexpr.ReadsOldSelf(term) && len(compared) == 0 && !testsPresence(term, scope) {
			return nil
		}
		unchanged = append(unchanged, compared...)
	}
	test := w.Unguarded()
	if test == nil || len(unchanged) == 0 {
		return nil
	}
	for input, access := range scope.Inputs(test) {
		if access > celexpr.Crossed && !slices.ContainsFunc(unchanged, func(n *rule.Node) bool { return schema.Contains(n, input) }) {
			return nil
		}
	}
	terms := slices.DeleteFunc(test.Disjuncts(), func(term *syntax.Expr) bool { return testsPresence(term, scope) })
	if !slices.ContainsFunc(terms, func(term *syntax.Expr) bool { return !namesAState(term, scope) }) {
		return nil
	}
	return test
}

// testsPresence reports whether a term says only that a field is set, or that it is not.
func testsPresence(term *syntax.Expr, scope celexpr.Scope) bool {
	inner, _ := term.WithoutNot()
	_, isTest := testedField(inner, scope)
	return isTest
}

// namesAState reports whether a term picks out one value, or some of an enum, as the target of a transition does.
func namesAState(term *syntax.Expr, scope celexpr.Scope) bool {
	switch name, args := term.Function(), term.Operands; name {
	case syntax.Equals:
		return args[0].Function() != syntax.Modulo
	case syntax.In:
		n := scope.Node(args[0])
		return n == nil || n.Enum != nil
	case syntax.And:
		return namesAState(args[0], scope) || namesAState(args[1], scope)
	}
	inner, _ := term.WithoutNot()
	return scope.Node(inner) != nil
}

// comparedWithOld returns the nodes that a term, or the operands of its &&, compare with their old values by ==.
func comparedWithOld(term *syntax.Expr, scope celexpr.Scope) []*rule.Node {
	switch name, args := term.Function(), term.Operands; {
	case name == syntax.And:
		return append(comparedWithOld(args[0], scope), comparedWithOld(args[1], scope)...)
	case name == syntax.Equals && scope.Node(args[0]) != nil && scope.Node(args[0]) == scope.Node(args[1]) &&
		celexpr.ReadsOldSelf(args[0]) != celexpr.ReadsOldSelf(args[1]):
		return []*rule.Node{scope.Node(args[0])}
	}
	return nil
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
