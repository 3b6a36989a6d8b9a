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
	if t.expr.Function() == syntax.In && t.expr.OfEntry {
		return []*rule.Node{t.scope.Node(args[1]).Entry(celexpr.LiteralOf(args[0].Value).Text)}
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
	if e.OfEntry {
		return nil // A key is no value.
	}
	return lists.Map(e.Literals(syntax.WithoutBodies), func(literal *syntax.Expr) rule.Literal { return celexpr.LiteralOf(literal.Value) })
}

// demand is a way to read a rule: a simple test must pass while some others do.
type demand struct {
	test
	while []test
	// isBackward says that the test is the condition of a ?:, which is read as "A ? B : true" is in "not B, so not A".
	isBackward bool
}

// isAbout reports whether the test is of a node, or of something in it.
func (d demand) isAbout(n *rule.Node) bool {
	return slices.ContainsFunc(d.operands(), func(operand *rule.Node) bool { return schema.Contains(n, operand) })
}

// mostDemands bounds the work on a rule. Each ?: inside another doubles their number.
const mostDemands = 200

// demandsOf takes a rule apart. Its spelling decides only which markers are tried, and never which are kept.
func demandsOf(n *rule.Node, root *syntax.Expr) []demand {
	var found []demand
	var visit func(demand)
	visit = func(d demand) {
		e, negated := d.expr.WithoutNot()
		signed := func(part *syntax.Expr) test {
			if negated {
				return d.of(part).not()
			}
			return d.of(part)
		}
		given := func(t test, isBackward bool, conditions ...test) {
			visit(demand{t, slices.Concat(d.while, conditions), d.isBackward || isBackward})
		}
		all, failures := d.conjuncts(), d.not().conjuncts()
		switch function, args := e.Function(), e.Operands; {
		case len(found) >= mostDemands, e.Kind == syntax.Literal:
		case len(all) > 1:
			for _, part := range all {
				given(part, false)
			}
		case len(failures) > 1:
			for i, failure := range failures {
				given(failure.not(), false, slices.Concat(failures[:i], failures[i+1:])...)
			}
		case function == syntax.Conditional:
			condition, then, otherwise := d.of(args[0]), signed(args[1]), signed(args[2])
			given(then, false, condition.conjuncts()...)
			given(otherwise, false, condition.not().conjuncts()...)
			// In "A ? false : true", the condition is all that the rule says.
			isBackward := args[1].Kind != syntax.Literal || args[2].Kind != syntax.Literal
			given(condition.not(), isBackward, then.not().conjuncts()...)
			given(condition, isBackward, otherwise.not().conjuncts()...)
		default:
			found = append(found, d)
			if _, bodies := e.Macro(); bodies != nil && (function == "all" || function == "exists") {
				given(test{signed(bodies[0]).expr, bodyScope(d.scope, e)}, false)
			}
		}
	}
	visit(demand{test: test{withEntries(celexpr.On(n), root), celexpr.On(n)}})
	return found
}

// withEntries marks where a rule reads a map at a key that it spells out. Each such entry then has a node, as a field has.
func withEntries(scope celexpr.Scope, root *syntax.Expr) *syntax.Expr {
	return scope.Rewrite(root, func(e *syntax.Expr, scope celexpr.Scope) *syntax.Expr {
		container, _, hasKey := e.Selection()
		if e.Function() == syntax.In {
			container = e.Operands[1]
			_, hasKey = e.Operands[0].Value.(string)
		}
		if !hasKey || scope.Node(container) == nil || scope.Node(container).Kind != rule.Map {
			return nil
		}
		marked := *e
		marked.OfEntry = true
		return syntax.New(marked)
	})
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
