package migrate

import (
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// condition is some modifiers, or none.
type condition struct {
	args markers.Arguments
	// reads are the fields that are only there for the condition's sake.
	reads []*rule.Node
}

// conditions returns those under which a rule may demand something of a node.
func (p *proposer) conditions(m markers.Marker, n *rule.Node) []condition {
	all := append([]condition{{}}, p.whens(m, n)...)
	for _, d := range p.demands {
		if d.isBackward || !d.isAbout(n) {
			continue
		}
		picks := [][]test{nil}
		if m.Effect == markers.CountsEntries {
			picks = append(picks, p.filtersOver(n, d.test)...)
		}
		for _, picked := range picks {
			if c := p.inCEL(m, n, slices.Concat(d.while, picked)); len(c.args) > 0 {
				c.reads = slices.DeleteFunc(c.reads, func(field *rule.Node) bool { return slices.Contains(d.operands(), field) })
				all = append(all, c)
			}
		}
	}
	return all
}

// whens returns each when= that names another input.
func (p *proposer) whens(m markers.Marker, n *rule.Node) []condition {
	scope := n
	if m.Role != markers.OnMembers {
		for scope.Parent != nil && scope.Parent.Kind != rule.Struct {
			scope = scope.Parent
		}
		scope = scope.Parent
	}
	var all []condition
	for _, field := range p.nodes {
		isInScope := scope != nil && field != scope && field.IsField() && !field.IsEntry() && schema.Contains(scope, field)
		if !isInScope || schema.Contains(field, n) || scope != n && schema.Contains(n, field) {
			continue
		}
		when := word(field.PathFrom(scope))
		if !field.AlwaysSet() || field.Kind == rule.Boolean || p.client().ZeroIsUnset(field) && field.Enum == nil {
			all = append(all, condition{markers.Arguments{"when": when}, []*rule.Node{field}})
		}
		for _, values := range p.valuesOf(field) {
			if len(values) > 0 && schema.IsScalar(field.Kind) {
				all = append(all,
					condition{markers.Arguments{"when": when, "is": values}, []*rule.Node{field}},
					condition{markers.Arguments{"when": when, "isNot": values}, []*rule.Node{field}})
			}
		}
	}
	return all
}

// filtersOver returns the ways in which a test picks the entries of a list or map.
func (p *proposer) filtersOver(container *rule.Node, t test) (picks [][]test) {
	t.scope.Walk(t.expr, func(e *syntax.Expr, scope celexpr.Scope) {
		if _, bodies := e.Macro(); bodies != nil && scope.Node(e.Operands[0]) == container && e.Function() != "all" {
			picks = append(picks, test{bodies[0], scope.Body(e)}.conjuncts())
		}
	})
	return picks
}

// inCEL returns the if= and where= that hold some tests. It leaves out what a marker about the node says by itself, and
// what neither can say. If that mattered, the marker is not equivalent.
func (p *proposer) inCEL(m markers.Marker, n *rule.Node, tests []test) condition {
	self, entry := celexpr.Self(p.home()), p.entryOf(m, n)
	subject := self.At(p.start)
	// The condition of an update marker reads the stored object.
	whole := "self"
	if p.isTransition() {
		whole = "oldSelf"
	}
	c := condition{args: markers.Arguments{}}
	var ifs, wheres []*syntax.Expr
	for _, t := range tests {
		switch variables := t.variables(); {
		case len(variables) != 1 || p.isAboutSubject(m, n, t):
		case p.isNegation(t):
			return condition{}
		case entry != nil && t.scope[variables[0]] == entry && !p.isTransition():
			wheres = append(wheres, t.expr.Substitute(variables[0], celexpr.TreeOf(self.Expr)))
		case variables[0] == whole && p.Subject == p.start:
			if ifs == nil && !subject.Set.Is(rule.True) {
				ifs = append(ifs, celexpr.TreeOf(subject.Set))
			}
			ifs, c.reads = append(ifs, t.expr.Substitute(whole, celexpr.TreeOf(subject.Expr))), append(c.reads, t.operands()...)
		}
	}
	for name, terms := range map[string][]*syntax.Expr{"if": ifs, "where": wheres} {
		// A has() reads best before what it guards.
		slices.SortStableFunc(terms, func(a, b *syntax.Expr) int { return rankOfTerm(a) - rankOfTerm(b) })
		if terms != nil {
			c.args[name] = word(syntax.Marker.Print(syntax.AllOf(terms)))
		}
	}
	return c
}

func rankOfTerm(e *syntax.Expr) int {
	if e.Function() == syntax.Has {
		return 0
	}
	return 1
}

// isNegation reports whether a test would be hard to read as a condition: it has a ! that the author did not write, or one before
// parentheses. !has(x) and !x are plain enough.
func (p *proposer) isNegation(t test) bool {
	inner, negated := t.expr.WithoutNot()
	if !negated || inner.Function() == syntax.Has || t.scope.Node(inner) != nil {
		return false
	}
	return syntax.IsOperator(inner.Function()) || !p.isOwnCondition(t)
}

// isOwnCondition reports whether the author wrote a test, just as it is, as the condition of a ?: or a part of that.
func (p *proposer) isOwnCondition(t test) bool {
	return p.Written.Anywhere(func(e *syntax.Expr) bool {
		return e.Function() == syntax.Conditional && slices.ContainsFunc(e.Operands[0].Conjuncts(), t.expr.Is)
	})
}

// entryOf returns the item, key or value that the where= of a marker about a node picks, or nil.
func (p *proposer) entryOf(m markers.Marker, n *rule.Node) *rule.Node {
	if m.Effect == markers.CountsEntries && n.Elem != nil {
		return n.Elem
	}
	for ; n != p.start; n = n.Parent {
		if !n.IsField() {
			return n
		}
	}
	return nil
}

// isAboutSubject reports whether a test is of what a marker itself is about. As a condition, that would only move the
// rule into the marker.
func (p *proposer) isAboutSubject(m markers.Marker, n *rule.Node, t test) bool {
	switch {
	case t.guards(n):
		return true
	case m.Role == markers.OnMembers:
		e, _ := t.expr.WithoutNot()
		return e.Function() == syntax.Has && t.scope.TestedField(e) != nil && t.scope.TestedField(e).Parent == n
	case m.Effect == markers.CountsEntries && n.Elem != nil && t.scope[t.variables()[0]] == n.Elem:
		return false
	case !n.IsField() && n != p.start && p.isOwnCondition(t):
		return false // It picks the items, as where= does.
	}
	return t.reads(n)
}
