package lower

import (
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/equality"
	"github.com/crdcel/crdcel/pkg/internal/roundtrip"
	"github.com/crdcel/crdcel/pkg/rule"
)

// holdsAsGoKeeps returns the check's predicate for a value as a Go client will write it back. An update is judged by
// that, because a guard lets the rewriting through.
//
// For example, an update from name: a to name: "" must not pass +cel:required, if Go then leaves name out. And in a
// hand-written rule, a metav1.Time must not be before another by only a fraction of a second.
func (c *Check) holdsAsGoKeeps() predicate {
	client, plain := roundtrip.ClientOf(c.Version), celexpr.TreeOf(c.Holds(celexpr.Self(c.Subject)))
	inputs := celexpr.On(c.Subject).Inputs(plain)
	kept := celexpr.On(c.Subject).Rewrite(plain, func(e *syntax.Expr, scope celexpr.Scope) *syntax.Expr {
		switch v, isTest := scope.TestedValue(e); {
		case e.TestsPresence:
			return e
		case isTest && client.DropsZero(v.Node) && inputs.OnlyTest(v.Node):
			return celexpr.TreeOf(equality.IsSet(c.Version, v))
		case isStrictOrder(e) && dropsFraction(client, scope.Node(e.Operands[0])) && dropsFraction(client, scope.Node(e.Operands[1])):
			return e.WithOperands(syntax.NewCall("int", e.Operands[0]), syntax.NewCall("int", e.Operands[1]))
		}
		return nil
	})
	if kept == plain {
		return c.Holds
	}
	return func(v rule.Value) rule.Expr { return celexpr.ExprOf(kept.Substitute("self", celexpr.TreeOf(v.Expr))) }
}

func isStrictOrder(e *syntax.Expr) bool {
	return e.Function() == syntax.Less || e.Function() == syntax.Greater
}

func dropsFraction(client roundtrip.Client, n *rule.Node) bool {
	return n != nil && client.DropsFraction(n)
}
