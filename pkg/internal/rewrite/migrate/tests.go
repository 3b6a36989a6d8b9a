package migrate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// test is a part of a rule that is true or false.
type test struct {
	expr  ast.Expr
	scope celexpr.Scope
}

func (t test) of(e ast.Expr) test { return test{e, t.scope} }

func (t test) not() test { return t.of(celexpr.Not(t.expr)) }

// conjuncts returns tests that are all true exactly when this one is.
func (t test) conjuncts() []test {
	e, negated := celexpr.WithoutNot(t.expr)
	parts := celexpr.Conjuncts(e)
	if negated {
		parts = celexpr.Disjuncts(e)
	}
	if len(parts) == 1 {
		return []test{t}
	}
	var all []test
	for _, part := range parts {
		if negated {
			part = celexpr.Not(part)
		}
		all = append(all, t.of(part).conjuncts()...)
	}
	return all
}

// variables returns the names of those in scope that the test reads.
func (t test) variables() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.scope)), func(name string) bool { return !celexpr.Mentions(t.expr, name) })
}

// reads reports whether the test depends on a node, or on anything in it.
func (t test) reads(n *rule.Node) bool { return t.scope.Inputs(t.expr).Reach(n, celexpr.Tested) }

// guards reports whether the test is only that a node, or something that holds it, is set.
func (t test) guards(n *rule.Node) bool {
	return celexpr.Function(t.expr) == operators.Has && schema.Contains(t.scope.Node(celexpr.Children(t.expr)[0]), n)
}

// operands returns the nodes that the test is about. It leaves out what is in the body of a macro, and an item that is
// picked by its index.
func (t test) operands() (nodes []*rule.Node) {
	args := celexpr.Children(t.expr)
	if n := t.scope.Node(t.expr); n != nil {
		if celexpr.Anywhere(t.expr, func(e ast.Expr) bool {
			return celexpr.Function(e) == operators.Index && t.isList(celexpr.Children(e)[0])
		}) {
			return nil
		}
		return []*rule.Node{n}
	}
	if _, bodies := celexpr.Macro(t.expr); bodies != nil {
		args = args[:1]
	}
	for _, arg := range args {
		nodes = appendNew(nodes, t.of(arg).operands()...)
	}
	// "'a' in self" is about the items, though it names none.
	if celexpr.Function(t.expr) == operators.In && t.isList(args[1]) {
		nodes = appendNew(nodes, t.scope.Node(args[1]).Elem)
	}
	return nodes
}

func (t test) isList(e ast.Expr) bool {
	return t.scope.Node(e) != nil && t.scope.Node(e).Kind == rule.List
}

// constants returns the literals in a test, but not those in the body of a macro.
func constants(e ast.Expr) []rule.Literal {
	if e.Kind() == ast.LiteralKind {
		switch value := e.AsLiteral().(type) {
		case types.String:
			return []rule.Literal{{Text: string(value), Quoted: true}}
		case types.Int, types.Double, types.Bool:
			return []rule.Literal{{Text: fmt.Sprint(value)}}
		}
	}
	children := celexpr.Children(e)
	if _, _, selects := celexpr.Selection(e); selects {
		children = children[:1]
	}
	if _, bodies := celexpr.Macro(e); bodies != nil {
		children = children[:1]
	}
	var found []rule.Literal
	for _, child := range children {
		found = append(found, constants(child)...)
	}
	return found
}

// demand is a way to read a rule: a simple test must pass while some others do.
type demand struct {
	test
	while []test
}

// mostDemands bounds the work on a rule. Each ?: inside another doubles their number.
const mostDemands = 200

// demandsOf takes a rule apart. Its spelling decides only which markers are tried, and never which are kept.
func demandsOf(v *schema.Version, n *rule.Node, root ast.Expr) []demand {
	var found []demand
	var visit func(t test, while []test)
	given := func(t, condition test, while []test) { visit(t, slices.Concat(while, condition.conjuncts())) }
	visit = func(t test, while []test) {
		e, negated := celexpr.WithoutNot(t.expr)
		signed := func(part ast.Expr) test {
			if negated {
				return t.of(part).not()
			}
			return t.of(part)
		}
		all, failures := t.conjuncts(), t.not().conjuncts()
		switch function, args := celexpr.Function(e), celexpr.Children(e); {
		case len(found) >= mostDemands, e.Kind() == ast.LiteralKind:
		case len(all) > 1:
			for _, part := range all {
				visit(part, while)
			}
		case len(failures) > 1:
			for i, failure := range failures {
				visit(failure.not(), slices.Concat(while, failures[:i], failures[i+1:]))
			}
		case function == operators.Conditional:
			condition, then, otherwise := t.of(args[0]), signed(args[1]), signed(args[2])
			given(then, condition, while)
			given(otherwise, condition.not(), while)
			given(condition.not(), then.not(), while)
			given(condition, otherwise.not(), while)
		default:
			found = append(found, demand{t, while})
			if _, bodies := celexpr.Macro(e); bodies != nil && (function == "all" || function == "exists") {
				visit(test{signed(bodies[0]).expr, bodyScope(v, t.scope, e)}, while)
			}
		}
	}
	visit(test{root, celexpr.On(n)}, nil)
	return found
}

// bodyScope is Scope.Body, in which the keys of a map have a node too.
func bodyScope(v *schema.Version, s celexpr.Scope, macro ast.Expr) celexpr.Scope {
	inner := s.Body(macro)
	if over := s.Node(macro.AsCall().Target()); over != nil && over.Kind == rule.Map {
		variables, _ := celexpr.Macro(macro)
		inner[variables[0]] = v.Key(over)
	}
	return inner
}
