package policy

import (
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/rule"
)

// With no schema, CEL's type checker guesses types. This file keeps it from doing harm by that.

// untyped keeps the type checker from guessing the type of a macro's variable, or of what an index gives. It would take x
// for a list after 'a-b' in x, and in double(x['a-b']) it would rule out an integer.
func untyped(e rule.Expr) rule.Expr {
	tree := celexpr.TreeOf(e)
	isVariable := tree.Kind == syntax.Ident && tree.Name != "self" && tree.Name != "oldSelf"
	if isVariable || tree.Function() == syntax.Index {
		return rule.Call("dyn", e)
	}
	return e
}

// overloaded are the functions that keep to the type which was guessed for their first operand.
var overloaded = []string{
	"bool", "bytes", "double", "duration", "int", "string", "timestamp", "uint", "indexOf", "lastIndexOf", "isSorted", "max", "min", "sum",
}

// withOptMapSpeltOut replaces the optMap and optFlatMap whose optional has a guessed type. Kubernetes 1.30 checks that
// operand twice, and fails if it gets two guesses.
func withOptMapSpeltOut(e *syntax.Expr) *syntax.Expr {
	if len(e.Operands) == 0 {
		return e
	}
	e = e.WithOperands(lists.Map(e.Operands, withOptMapSpeltOut)...)
	isGuessed := func(part *syntax.Expr) bool {
		return part.Kind != syntax.Ident && part.Kind != syntax.Literal && part.Kind != syntax.Select && part.Function() != syntax.OptSelect
	}
	if e.Function() != "optMap" && e.Function() != "optFlatMap" || !e.Operands[0].Anywhere(isGuessed) {
		return e
	}
	parts := lists.Map(e.Operands, celexpr.ExprOf)
	optional, variable, result := parts[0], parts[1], parts[2]
	if e.Function() == "optMap" {
		result = rule.Term("optional").Method("of", result)
	}
	return celexpr.TreeOf(rule.ListOf(optional).Macro("map", "o", func(o rule.Expr) rule.Expr {
		ofValue := rule.ListOf(rule.Call("dyn", o.Method("value"))).Method("map", variable, result).Index(rule.Int(0))
		return rule.If(o.Method("hasValue"), ofValue, rule.Term("optional.none()"))
	}).Index(rule.Int(0)))
}
