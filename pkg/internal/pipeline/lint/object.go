package lint

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
)

// outcome is what an expression comes to.
type outcome int

const (
	someValue outcome = iota
	yes
	no
	failure
)

func outcomeOf(truth bool) outcome {
	if truth {
		return yes
	}
	return no
}

func (o outcome) negated() outcome {
	if o == yes || o == no {
		return outcomeOf(o == no)
	}
	return o
}

// object evaluates rules for an imagined object: one field is absent, each list has one item, and any test that this
// does not decide comes out as assumed.
type object struct {
	absent  field
	assumed map[string]bool
	*memo
	// undecided is the first test that was met and has no assumption yet.
	undecided string
}

// memo holds what is the same for every object that a search imagines.
type memo struct {
	// names holds the text by which each test is known in assumed.
	names map[ast.Expr]string
	// fields has a nil node for an expression that selects no field.
	fields map[ast.Expr]field
}

func (m *memo) fieldOf(e ast.Expr, scope celexpr.Scope) (field, bool) {
	f, known := m.fields[e]
	if !known {
		f, _ = fieldOf(e, scope)
		m.fields[e] = f
	}
	return f, f.node != nil
}

func (o *object) evalRule(w written) outcome {
	return o.test(w.tree.Root(), celexpr.Scope{"self": w.Node, "oldSelf": w.Node})
}

// test evaluates an expression that gives a bool.
func (o *object) test(e ast.Expr, scope celexpr.Scope) outcome {
	if result := o.eval(e, scope); result != someValue {
		return result
	}
	negated := celexpr.Function(e) == operators.NotEquals
	text, named := o.names[e]
	if !named {
		text = celexpr.Text(e)
		if args := celexpr.Children(e); negated || celexpr.Function(e) == operators.Equals {
			text = celexpr.Text(args[0]) + " == " + celexpr.Text(args[1])
		}
		o.names[e] = text
	}
	truth, decided := o.assumed[text]
	if !decided && o.undecided == "" {
		o.undecided = text
	}
	return outcomeOf(truth != negated)
}

func (o *object) eval(e ast.Expr, scope celexpr.Scope) outcome {
	args := celexpr.Children(e)
	if truth, isBool := e.AsLiteral().(types.Bool); isBool {
		return outcomeOf(bool(truth))
	}
	if f, isField := o.fieldOf(e, scope); isField && f == o.absent && !isOptional(e) {
		return failure
	}
	if _, bodies := celexpr.Macro(e); bodies != nil {
		return o.macro(e, bodies, scope)
	}
	switch name := celexpr.Function(e); {
	case name == operators.LogicalNot:
		return o.test(args[0], scope).negated()
	case name == operators.LogicalAnd:
		return o.junction(args, scope, no)
	case name == operators.LogicalOr:
		return o.junction(args, scope, yes)
	case name == operators.Conditional:
		switch o.test(args[0], scope) {
		case yes:
			return o.branch(args[1], scope)
		case no:
			return o.branch(args[2], scope)
		default:
			return failure
		}
	case (name == operators.Has || name == "hasValue") && len(args) == 1:
		return o.presence(args[0], scope)
	case (name == operators.Equals || name == operators.NotEquals) && slices.ContainsFunc(args, isTest):
		a, b := o.test(args[0], scope), o.test(args[1], scope)
		if a == failure || b == failure {
			return failure
		}
		return outcomeOf((a == b) == (name == operators.Equals))
	}
	if slices.ContainsFunc(args, func(arg ast.Expr) bool { return o.eval(arg, scope) == failure }) {
		return failure
	}
	return someValue
}

func isTest(e ast.Expr) bool {
	return slices.Contains([]string{
		operators.Has, "hasValue", operators.LogicalNot, operators.LogicalAnd, operators.LogicalOr, operators.Equals, operators.NotEquals,
	}, celexpr.Function(e))
}

func (o *object) branch(e ast.Expr, scope celexpr.Scope) outcome {
	if isTest(e) {
		return o.test(e, scope)
	}
	return o.eval(e, scope)
}

// junction evaluates && or ||, in which the decisive outcome absorbs a failure on either side.
func (o *object) junction(terms []ast.Expr, scope celexpr.Scope, decisive outcome) outcome {
	result := decisive.negated()
	for _, term := range terms {
		switch o.test(term, scope) {
		case decisive:
			return decisive
		case failure:
			result = failure
		default:
		}
	}
	return result
}

func (o *object) presence(e ast.Expr, scope celexpr.Scope) outcome {
	if operand, _, selects := celexpr.Selection(e); selects && o.eval(operand, scope) == failure {
		return failure
	}
	f, isField := o.fieldOf(e, scope)
	switch {
	case !isField || f.old != o.absent.old:
		return someValue
	case slices.Contains(f.node.Below(nil), o.absent.node):
		return no
	case slices.Contains(o.absent.node.Below(nil), f.node), alwaysThere(f.node):
		return yes
	}
	return someValue
}

func (o *object) macro(e ast.Expr, bodies []ast.Expr, scope celexpr.Scope) outcome {
	if o.eval(e.AsCall().Target(), scope) == failure {
		return failure
	}
	inner := scope.Inside(e)
	switch celexpr.Function(e) {
	case "all", "exists", "exists_one", "existsOne":
		return o.test(bodies[0], inner)
	}
	// With two bodies, the first is a filter for the second.
	if len(bodies) == 2 && o.test(bodies[0], inner) == no {
		return someValue
	}
	if slices.ContainsFunc(bodies, func(body ast.Expr) bool { return o.eval(body, inner) == failure }) {
		return failure
	}
	return someValue
}
