// Package celexpr answers questions about a rule on a node: what it reads, what it says, and whether it is half of a guard.
package celexpr

import (
	"fmt"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/schema"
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

// Self returns the variable self of a rule on a node.
func Self(n *rule.Node) rule.Value { return rule.Bind(n, ExprOf(self)) }

// OldSelf returns the variable oldSelf.
func OldSelf(n *rule.Node) rule.Value { return rule.Bind(n, ExprOf(oldSelf)) }

var self, oldSelf = syntax.NewIdent("self"), syntax.NewIdent("oldSelf")

// InputsOf returns what an expression over the self of a node reads.
func InputsOf(e rule.Expr, n *rule.Node) Inputs { return On(n).Inputs(TreeOf(e)) }

// ForEach is true when body is for each item, key or value of a list or map. For a map, body also gets the key.
func ForEach(container rule.Value, entry *rule.Node, body func(entry rule.Value, key rule.Expr) rule.Expr) rule.Expr {
	if container.Node.Kind == rule.List {
		return container.Expr.Macro("all", "x", func(item rule.Expr) rule.Expr { return body(rule.Bind(entry, item), item) })
	}
	return container.Expr.Macro("all", "k", func(key rule.Expr) rule.Expr {
		if schema.IsKey(entry) {
			return body(rule.Bind(entry, key), key)
		}
		return body(rule.Bind(entry, container.Expr.Index(key)), key)
	})
}

// LiteralOf returns a scalar of decoded JSON, or of a tree, as it would stand in a marker.
func LiteralOf(scalar any) rule.Literal {
	_, quoted := scalar.(string)
	return rule.Literal{Text: fmt.Sprint(scalar), Quoted: quoted}
}

// Presence joins a test that a field is present with one that it is not zero, for a field where both mean "set".
func Presence(present, nonZero rule.Expr) rule.Expr {
	if present.Is(rule.True) || present.Is(rule.False) || nonZero.Is(rule.True) {
		return rule.And(present, nonZero)
	}
	both := []*syntax.Expr{TreeOf(present), TreeOf(nonZero)}
	return ExprOf(syntax.New(syntax.Expr{Kind: syntax.Call, Name: syntax.And, Operands: both, Written: true, TestsPresence: true}))
}
