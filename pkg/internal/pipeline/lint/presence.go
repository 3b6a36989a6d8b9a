package lint

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// effect says what it can do to a check when an expression becomes true, or larger.
type effect struct{ passes, fails bool }

var (
	passes = effect{passes: true}
	either = effect{passes: true, fails: true}
)

func (e effect) inverse() effect { return effect{passes: e.fails, fails: e.passes} }

// expression is a check's predicate, or one of its conditions.
type expression struct {
	*syntax.Expr
	scope celexpr.Scope
	effect
}

// expressionsOf returns a check's predicate and conditions. That of an update marker is left out, because it knows of
// Go's zeros.
func expressionsOf(c *lower.Check) []expression {
	var all []expression
	add := func(n *rule.Node, holds func(rule.Value) rule.Expr, e effect) {
		all = append(all, expression{celexpr.TreeOf(holds(celexpr.Self(n))), celexpr.On(n), e})
	}
	if c.Written != nil {
		all = append(all, expression{c.Written, celexpr.On(c.Subject), passes})
	} else if c.Holds != nil {
		add(c.Subject, c.Holds, passes)
	}
	for _, step := range c.Path {
		if step.Narrows() {
			add(step.Node, step.Condition.Holds, passes)
		} else if step.Kind == schema.Filter {
			add(step.Node, step.Condition.Holds, passes.inverse())
		}
	}
	return all
}

// presenceTest is a has() or hasValue() of a field.
type presenceTest struct {
	field *rule.Node
	// old says that it reads the stored object.
	old bool
	effect
}

// presenceTests returns a check's tests of the fields that a filter picks, and of which it reads nothing else. A test
// that only guards a read is left out that way.
func presenceTests(c *lower.Check, picks func(*rule.Node) bool) []presenceTest {
	var tests []presenceTest
	expressions := expressionsOf(c)
	for _, e := range expressions {
		e.walk(func(inner expression) {
			if f := inner.scope.TestedField(inner.Expr); f != nil && picks(f) && !schema.Contains(f, c.Subject) {
				tests = append(tests, presenceTest{f, celexpr.ReadsOldSelf(inner.Expr), inner.effect})
			}
		})
	}
	if len(tests) == 0 {
		return nil
	}
	inputs := inputsOf(expressions)
	return slices.DeleteFunc(tests, func(t presenceTest) bool {
		for input, access := range inputs {
			if schema.Contains(t.field, input) && (input != t.field || access > celexpr.Tested) {
				return true
			}
		}
		return false
	})
}

func inputsOf(expressions []expression) celexpr.Inputs {
	inputs := celexpr.Inputs{}
	for _, e := range expressions {
		inputs.Add(e.scope.Inputs(e.Expr))
	}
	return inputs
}

// readsOnly reports whether a check depends on no field but one.
func readsOnly(c *lower.Check, field *rule.Node) bool {
	for input := range inputsOf(expressionsOf(c)) {
		if !schema.Contains(input, field) {
			return false
		}
	}
	return schema.Contains(c.Subject, field)
}

// walk visits an expression and what is inside it, each with its effect on the check.
func (e expression) walk(visit func(expression)) {
	if e.TestsPresence {
		return // It takes a zero for unset, as Go does.
	}
	visit(e)
	_, bodies := e.Macro()
	for i, child := range e.Operands {
		inner := expression{child, e.scope, e.effectOf(i)}
		if slices.Contains(bodies, child) {
			inner.scope = e.scope.Body(e.Expr)
		}
		inner.walk(visit)
	}
}

// effectOf returns the effect of one of an expression's children. It follows the ways in which rules count set fields.
func (e expression) effectOf(child int) effect {
	children := e.Operands
	switch name := e.Function(); name {
	case syntax.And, syntax.Or, syntax.Add, "all", "exists", "filter", "size":
		return e.effect
	case syntax.Not:
		return e.inverse()
	case syntax.Less, syntax.LessEquals, syntax.Greater, syntax.GreaterEquals:
		if (child == 0) == (name == syntax.Less || name == syntax.LessEquals) {
			return e.inverse()
		}
		return e.effect
	case syntax.Conditional:
		then, otherwise := children[1].Value, children[2].Value
		switch {
		case child > 0, then == true, otherwise == false, then == int64(1) && otherwise == int64(0):
			return e.effect
		case then == false, otherwise == true:
			return e.inverse()
		}
	case syntax.Equals:
		if other := children[1-child].Value; other == true {
			return e.effect
		} else if other == false {
			return e.inverse()
		}
	}
	if e.Kind == syntax.List {
		return e.effect
	}
	return either
}
