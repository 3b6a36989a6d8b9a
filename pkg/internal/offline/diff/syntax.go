package diff

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/rule"
)

// newValueTests returns the operands of a rule's logic, at any depth, that are about the new object alone.
func newValueTests(e *syntax.Expr) []*syntax.Expr {
	if !celexpr.ReadsOldSelf(e) {
		return []*syntax.Expr{e}
	}
	var tests []*syntax.Expr
	switch e.Function() {
	case syntax.Or, syntax.And, syntax.Not, syntax.Conditional:
		for _, child := range e.Operands {
			tests = append(tests, newValueTests(child)...)
		}
	}
	return tests
}

// comparedStructs returns the structs that a rule compares as a whole with their old value.
func comparedStructs(r celexpr.Rule) []*rule.Node {
	var structs []*rule.Node
	celexpr.On(r.Node).Walk(r.Tree, func(e *syntax.Expr, s celexpr.Scope) {
		if function := e.Function(); function != syntax.Equals && function != syntax.NotEquals || !celexpr.ReadsOldSelf(e) {
			return
		}
		operand := e.Operands[0]
		if operand.Kind == syntax.List && len(operand.Operands) == 1 {
			operand = operand.Operands[0]
		}
		if n := s.Node(operand); n != nil && n.Kind == rule.Struct {
			structs = append(structs, n)
		}
	})
	return structs
}

// checkedByEntry returns the outermost lists and maps of which a rule checks each entry by itself, so that one entry
// can be what is invalid.
func checkedByEntry(constraint *syntax.Expr, host *rule.Node) []*rule.Node {
	var containers []*rule.Node
	celexpr.On(host).Walk(constraint, func(e *syntax.Expr, s celexpr.Scope) {
		_, bodies := e.Macro()
		if bodies == nil || e.Function() != "all" {
			return
		}
		n := s.Node(e.Operands[0])
		if n == nil || n.Elem == nil || comparesEntries(bodies[0], s, n) {
			return
		}
		if !slices.ContainsFunc(n.Below(nil), func(above *rule.Node) bool {
			return slices.Contains(containers, above) && (above == n || above.Kind == rule.List)
		}) {
			containers = append(containers, n)
		}
	})
	return containers
}

// comparesEntries reports whether an expression reads a container as a whole, as a test of uniqueness does.
func comparesEntries(e *syntax.Expr, s celexpr.Scope, container *rule.Node) bool {
	children := e.Operands
	if e.Function() == syntax.Index && s.Node(children[0]) == container {
		children = children[1:]
	}
	return s.Node(e) == container || slices.ContainsFunc(children, func(child *syntax.Expr) bool { return comparesEntries(child, s, container) })
}

// guardedInLoop returns the lists and maps of which a rule checks each entry, with the guard beside that check.
func guardedInLoop(r celexpr.Rule) []*rule.Node {
	var containers []*rule.Node
	celexpr.On(r.Node).Walk(r.Tree, func(e *syntax.Expr, s celexpr.Scope) {
		if _, bodies := e.Macro(); bodies != nil && e.Function() == "all" && celexpr.ReadsOldSelf(bodies[0]) && celexpr.AdmitsNewEntries(bodies[0]) {
			if n := s.Node(e.Operands[0]); n != nil && n.Elem != nil && !celexpr.ReadsOldSelf(e.Operands[0]) {
				containers = append(containers, n)
			}
		}
	})
	return containers
}
