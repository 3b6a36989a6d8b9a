package migrate

import (
	"maps"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// test is a part of a rule that is true or false.
type test struct {
	expr  *syntax.Expr
	scope celexpr.Scope
}

func (t test) of(e *syntax.Expr) test { return test{e, t.scope} }

func (t test) not() test { return t.of(t.expr.Opposite()) }

// conjuncts returns tests that are all true exactly when this one is.
func (t test) conjuncts() []test {
	e, negated := t.expr.WithoutNot()
	parts := e.Conjuncts()
	if negated {
		parts = e.Disjuncts()
	}
	if len(parts) == 1 {
		return []test{t}
	}
	var all []test
	for _, part := range parts {
		if negated {
			part = part.Opposite()
		}
		all = append(all, t.of(part).conjuncts()...)
	}
	return all
}

// variables returns the names of those in scope that the test reads.
func (t test) variables() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.scope)), func(name string) bool { return !t.expr.Mentions(name) })
}

// reads reports whether the test depends on a node, or on anything in it.
func (t test) reads(n *rule.Node) bool { return t.scope.Inputs(t.expr).Reach(n, celexpr.Tested) }

// guards reports whether the test is only that a node, or something that holds it, is set.
func (t test) guards(n *rule.Node) bool {
	return t.expr.Function() == syntax.Has && schema.Contains(t.scope.Node(t.expr.Operands[0]), n)
}

// operands returns the nodes that the test is about. It leaves out what is in the body of a macro, and an item that is
// picked by its index.
func (t test) operands() (nodes []*rule.Node) {
	args := t.expr.Operands
	if n := t.scope.Node(t.expr); n != nil {
		if t.expr.Anywhere(func(e *syntax.Expr) bool {
			return e.Function() == syntax.Index && t.isList(e.Operands[0])
		}) {
			return nil
		}
		return []*rule.Node{n}
	}
	if _, bodies := t.expr.Macro(); bodies != nil {
		args = args[:1]
	}
	for _, arg := range args {
		nodes = lists.AppendNew(nodes, t.of(arg).operands()...)
	}
	// "'a' in self" is about the items, though it names none.
	if t.expr.Function() == syntax.In && t.isList(args[1]) {
		nodes = lists.AppendNew(nodes, t.scope.Node(args[1]).Elem)
	}
	return nodes
}

func (t test) isList(e *syntax.Expr) bool {
	return t.scope.Node(e) != nil && t.scope.Node(e).Kind == rule.List
}

// constants returns the literals in a test, but not those in the body of a macro.
func constants(e *syntax.Expr) []rule.Literal {
	return lists.Map(e.Literals(syntax.WithoutBodies), func(literal *syntax.Expr) rule.Literal { return celexpr.LiteralOf(literal.Value) })
}

// demand is a way to read a rule: a simple test must pass while some others do.
type demand struct {
	test
	while []test
}

// mostDemands bounds the work on a rule. Each ?: inside another doubles their number.
const mostDemands = 200

// demandsOf takes a rule apart. Its spelling decides only which markers are tried, and never which are kept.
func demandsOf(n *rule.Node, root *syntax.Expr) []demand {
	var found []demand
	var visit func(t test, while []test)
	given := func(t, condition test, while []test) { visit(t, slices.Concat(while, condition.conjuncts())) }
	visit = func(t test, while []test) {
		e, negated := t.expr.WithoutNot()
		signed := func(part *syntax.Expr) test {
			if negated {
				return t.of(part).not()
			}
			return t.of(part)
		}
		all, failures := t.conjuncts(), t.not().conjuncts()
		switch function, args := e.Function(), e.Operands; {
		case len(found) >= mostDemands, e.Kind == syntax.Literal:
		case len(all) > 1:
			for _, part := range all {
				visit(part, while)
			}
		case len(failures) > 1:
			for i, failure := range failures {
				visit(failure.not(), slices.Concat(while, failures[:i], failures[i+1:]))
			}
		case function == syntax.Conditional:
			condition, then, otherwise := t.of(args[0]), signed(args[1]), signed(args[2])
			given(then, condition, while)
			given(otherwise, condition.not(), while)
			given(condition.not(), then.not(), while)
			given(condition, otherwise.not(), while)
		default:
			found = append(found, demand{t, while})
			if _, bodies := e.Macro(); bodies != nil && (function == "all" || function == "exists") {
				visit(test{signed(bodies[0]).expr, bodyScope(t.scope, e)}, while)
			}
		}
	}
	visit(test{root, celexpr.On(n)}, nil)
	return found
}

// bodyScope is Scope.Body, in which the keys of a map have a node too.
func bodyScope(s celexpr.Scope, macro *syntax.Expr) celexpr.Scope {
	inner := s.Body(macro)
	if over := s.Node(macro.Operands[0]); over != nil && over.Kind == rule.Map {
		variables, _ := macro.Macro()
		inner[variables[0]] = over.Key
	}
	return inner
}
