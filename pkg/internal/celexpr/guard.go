package celexpr

import (
	"cmp"
	"maps"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Rule is an item of a node's x-kubernetes-validations.
type Rule struct {
	Node *rule.Node
	// Index is the rule's place among those of its node.
	Index int
	Text  string
	// Tree is nil if the rule does not parse.
	Tree            *syntax.Expr
	OptionalOldSelf bool
	// refusal is the message, or else the messageExpression, and the fieldPath. The halves of a guard pair share them.
	refusal [2]string
}

// RulesOf returns the rules that stand on a node.
func RulesOf(n *rule.Node) []Rule {
	rules := make([]Rule, len(n.Schema.XValidations))
	for i, r := range n.Schema.XValidations {
		rules[i] = Rule{
			Node: n, Index: i, Text: r.Rule, OptionalOldSelf: r.OptionalOldSelf != nil && *r.OptionalOldSelf,
			refusal: [2]string{cmp.Or(r.Message, r.MessageExpression), r.FieldPath},
		}
		rules[i].Tree, _ = syntax.Parse(r.Rule)
	}
	return rules
}

// RuleOn returns a rule that is not in the schema.
func RuleOn(n *rule.Node, text string) Rule {
	tree, _ := syntax.Parse(text)
	return Rule{Node: n, Text: text, Tree: tree}
}

// RuleOf is RuleOn for an expression that has been parsed or built already.
func RuleOf(n *rule.Node, tree *syntax.Expr) Rule {
	return Rule{Node: n, Text: syntax.CRD.Print(tree), Tree: tree}
}

// NormalText is equal for rules that differ only in layout and quoting.
func (r Rule) NormalText() string {
	if r.Tree == nil {
		return r.Text
	}
	return r.Tree.String()
}

// Inputs returns what a rule that parses reads.
func (r Rule) Inputs() Inputs { return On(r.Node).Inputs(r.Tree) }

// ComparesPairs reports whether a rule that parses runs over a list inside a run over the same list.
func (r Rule) ComparesPairs() (found bool) {
	On(r.Node).Walk(r.Tree, func(e *syntax.Expr, scope Scope) {
		if _, bodies := e.Macro(); bodies != nil {
			over := scope.Node(e.Operands[0])
			found = found || over != nil && over.Elem != nil && slices.Contains(slices.Collect(maps.Values(scope)), over.Elem)
		}
	})
	return found
}

// IsTransition reports whether the rule reads oldSelf.
func (r Rule) IsTransition() bool { return r.Tree != nil && r.Tree.Mentions("oldSelf") }

// OnlyOnCreate reports whether the rule passes wherever there is an old value.
func (r Rule) OnlyOnCreate() bool {
	return r.Tree != nil && r.OptionalOldSelf && slices.ContainsFunc(r.Tree.Disjuncts(), func(e *syntax.Expr) bool {
		return e.Function() == "hasValue" && len(e.Operands) == 1 && isOldSelf(e.Operands[0])
	})
}

// Unguarded returns the alternatives of the rule that are about the new object alone, or nil if it has none.
func (r Rule) Unguarded() *syntax.Expr {
	return syntax.AnyOf(slices.DeleteFunc(r.Tree.Disjuncts(), ReadsOldSelf))
}

// CreateHalf returns the rule that forms a guard pair with r: it holds new objects to the constraint that r holds
// updates to. sameNode are the rules of the node, from the first on.
func (r Rule) CreateHalf(sameNode []Rule) (Rule, bool) {
	if !r.IsTransition() || r.OptionalOldSelf {
		return Rule{}, false
	}
	isCreateHalf := func(other Rule) bool { return other.OnlyOnCreate() && other.Unguarded() != nil }
	if before := r.Index - 1; before >= 0 && before < len(sameNode) && isCreateHalf(sameNode[before]) && sameNode[before].refusal == r.refusal && r.refusal != [2]string{} {
		return sameNode[before], true
	}
	if own := r.Unguarded(); own != nil {
		for _, other := range sameNode {
			if isCreateHalf(other) && own.Is(other.Unguarded()) {
				return other, true
			}
		}
	}
	return Rule{}, false
}

func isOldSelf(e *syntax.Expr) bool { return e.Kind == syntax.Ident && e.Variable() == "oldSelf" }

// ReadsOldSelf reports whether an expression mentions oldSelf.
func ReadsOldSelf(e *syntax.Expr) bool { return e.Anywhere(isOldSelf) }

// AdmitsNewEntries reports whether the body of an all has a way to pass that does not depend on the stored object.
func AdmitsNewEntries(body *syntax.Expr) bool {
	return !ReadsOldSelf(body) || body.Anywhere(func(e *syntax.Expr) bool {
		return ReadsOldSelf(e) && slices.ContainsFunc(e.Disjuncts(), func(term *syntax.Expr) bool { return !ReadsOldSelf(term) })
	})

}
