// Package celexpr answers questions about a rule on a node: what it reads, what it says, and whether it is half of a guard.
package celexpr

import (
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/rule"
)

// TreeOf returns the tree of an expression that a marker has built.
func TreeOf(e rule.Expr) *syntax.Expr { return syntax.Handle(e).Tree() }

// ExprOf is the reverse of TreeOf.
func ExprOf(tree *syntax.Expr) rule.Expr { return rule.Expr(syntax.HandleOf(tree)) }

// Written returns what a person wrote as a part of a generated rule, which reads another value where it says self.
func Written(tree *syntax.Expr, self rule.Expr) rule.Expr {
	filled := *tree.Substitute("self", TreeOf(self))
	filled.Written = true
	return ExprOf(syntax.New(filled))
}
