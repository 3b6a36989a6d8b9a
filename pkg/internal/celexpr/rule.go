package celexpr

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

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

// Path returns that of the field at which the rule's errors are reported. It is "" for the object as a whole.
func (r Rule) Path() string {
	return strings.TrimPrefix(r.Node.PathFrom(nil)+quotedStep.ReplaceAllString(r.refusal[1], ".$1"), ".")
}

// quotedStep matches a step of a fieldPath such as ['a.b'].
var quotedStep = regexp.MustCompile(`\['((?:[^'\\]|\\.)*)'\]`)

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
