package lint

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/roundtrip"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkNeverWritten warns about a check that needs a field to be set to its zero, which Go leaves out.
func (v plannedVersion) checkNeverWritten(c *lower.Check) {
	if v.Package == nil {
		return
	}
	warn := func(field *rule.Node, outcome string) {
		v.problems.Warnf(c.Source.Pos, diag.CodeNeverWritten, "Go leaves %s out when it is %s, so %s", field, roundtrip.ZeroJSON(field), outcome).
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
			if field != nil && field.Schema.Default == nil && v.client.OmitsZero(field) && !readsOnly(c, field) {
				warn(field, "this check never sees that value from a Go client")
			}
		})
	}
}

// setToZero returns x if an expression has the form has(x) && x == ZERO, or is the negation !has(x) || x != ZERO.
func setToZero(e expression) *rule.Node {
	isAnd := e.Function() == syntax.And
	terms := e.Disjuncts()
	if isAnd {
		terms = e.Conjuncts()
	}
	if len(terms) == 1 || celexpr.ReadsOldSelf(e.Expr) {
		return nil
	}
	var set, zero []*rule.Node
	for _, term := range terms {
		inner, negated := term.WithoutNot()
		holds := isAnd != negated
		if field := e.scope.TestedField(inner); field != nil && holds {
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
func comparedWithZero(term *syntax.Expr, holds bool, scope celexpr.Scope) *rule.Node {
	isZero := func(e *syntax.Expr) bool {
		literal := e.Value
		return literal == false || literal == int64(0) || literal == ""
	}
	switch name, args := term.Function(), term.Operands; {
	case name == syntax.Equals && holds && isZero(args[1]), name == syntax.NotEquals && !holds && isZero(args[1]),
		name == syntax.In && holds && slices.ContainsFunc(args[1].Operands, isZero):
		return scope.Node(args[0])
	case term.Kind == syntax.Select && !holds:
		return scope.Node(term)
	}
	return nil
}
