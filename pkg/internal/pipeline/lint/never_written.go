package lint

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkNeverWritten warns about a check that needs a field to be set to its zero, which Go leaves out.
func (v plannedVersion) checkNeverWritten(c *resolve.Check) {
	if v.Package == nil {
		return
	}
	warn := func(field *rule.Node, outcome string) {
		v.problems.Warnf(c.Source.Pos, diag.CodeNeverWritten, "Go leaves %s out when it is %s, so %s", field, zeroJSON[field.Kind], outcome).
			Fix = "make the field a pointer"
	}
	for _, test := range presenceTests(c, func(n *rule.Node) bool { return n.Schema.Default == nil && v.omitsChoice(n) }) {
		if test.passes && !test.old {
			warn(test.field, "this check counts that as set in YAML, and as unset from a Go client")
			return
		}
	}
	for _, e := range expressionsOf(c) {
		e.walk(func(inner expression) {
			field := setToZero(inner)
			if field != nil && field.Schema.Default == nil && v.omitsZero(field) && !readsOnly(c, field) {
				warn(field, "this check never sees that value from a Go client")
			}
		})
	}
}

// setToZero returns x if an expression has the form has(x) && x == ZERO, or is the negation !has(x) || x != ZERO.
func setToZero(e expression) *rule.Node {
	isAnd := celexpr.Function(e.Expr) == operators.LogicalAnd
	terms := celexpr.Disjuncts(e.Expr)
	if isAnd {
		terms = celexpr.Conjuncts(e.Expr)
	}
	if len(terms) == 1 || celexpr.ReadsOldSelf(e.Expr) {
		return nil
	}
	var set, zero []*rule.Node
	for _, term := range terms {
		inner, negated := celexpr.WithoutNot(term)
		holds := isAnd != negated
		if field, isTest := testedField(inner, e.scope); isTest && holds {
			set = append(set, field)
		} else if field := comparedWithZero(inner, holds, e.scope); field != nil {
			zero = append(zero, field)
		}
	}
	if i := slices.IndexFunc(set, func(n *rule.Node) bool { return slices.Contains(zero, n) }); i >= 0 {
		return set[i]
	}
	return nil
}

// comparedWithZero returns the field that a term, or its negation if holds is false, names the zero of.
func comparedWithZero(term ast.Expr, holds bool, scope celexpr.Scope) *rule.Node {
	isZero := func(e ast.Expr) bool {
		literal := e.AsLiteral()
		return literal == types.False || literal == types.IntZero || literal == types.String("")
	}
	switch name, args := celexpr.Function(term), celexpr.Children(term); {
	case name == operators.Equals && holds && isZero(args[1]), name == operators.NotEquals && !holds && isZero(args[1]),
		name == operators.In && holds && slices.ContainsFunc(celexpr.Children(args[1]), isZero):
		return scope.Node(args[0])
	case term.Kind() == ast.SelectKind && !holds:
		return scope.Node(term)
	}
	return nil
}
