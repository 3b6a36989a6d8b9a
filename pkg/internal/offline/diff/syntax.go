package diff

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/rule"
)

// newValueTests returns the operands of a rule's logic, at any depth, that are about the new object alone.
func newValueTests(e ast.Expr) []ast.Expr {
	if !celexpr.ReadsOldSelf(e) {
		return []ast.Expr{e}
	}
	var tests []ast.Expr
	switch celexpr.Function(e) {
	case operators.LogicalOr, operators.LogicalAnd, operators.LogicalNot, operators.Conditional:
		for _, child := range celexpr.Children(e) {
			tests = append(tests, newValueTests(child)...)
		}
	}
	return tests
}

// comparedStructs returns the structs that a rule compares as a whole with their old value.
func comparedStructs(r celexpr.Rule) []*rule.Node {
	var structs []*rule.Node
	celexpr.On(r.Node).Walk(r.Tree.Root(), func(e ast.Expr, s celexpr.Scope) {
		if function := celexpr.Function(e); function != operators.Equals && function != operators.NotEquals || !celexpr.ReadsOldSelf(e) {
			return
		}
		operand := celexpr.Children(e)[0]
		if operand.Kind() == ast.ListKind && operand.AsList().Size() == 1 {
			operand = operand.AsList().Elements()[0]
		}
		if n := s.Node(operand); n != nil && n.Kind == rule.Struct {
			structs = append(structs, n)
		}
	})
	return structs
}

// checkedByEntry returns the outermost lists and maps of which a rule checks each entry by itself, so that one entry
// can be what is invalid.
func checkedByEntry(constraint ast.Expr, host *rule.Node) []*rule.Node {
	var containers []*rule.Node
	celexpr.On(host).Walk(constraint, func(e ast.Expr, s celexpr.Scope) {
		_, bodies := celexpr.Macro(e)
		if bodies == nil || celexpr.Function(e) != "all" {
			return
		}
		n := s.Node(e.AsCall().Target())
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
func comparesEntries(e ast.Expr, s celexpr.Scope, container *rule.Node) bool {
	children := celexpr.Children(e)
	if celexpr.Function(e) == operators.Index && s.Node(children[0]) == container {
		children = children[1:]
	}
	return s.Node(e) == container || slices.ContainsFunc(children, func(child ast.Expr) bool { return comparesEntries(child, s, container) })
}

// guardedInLoop returns the lists and maps of which a rule checks each entry, with the guard beside that check.
func guardedInLoop(r celexpr.Rule) []*rule.Node {
	var containers []*rule.Node
	celexpr.On(r.Node).Walk(r.Tree.Root(), func(e ast.Expr, s celexpr.Scope) {
		if _, bodies := celexpr.Macro(e); bodies != nil && celexpr.Function(e) == "all" && celexpr.ReadsOldSelf(bodies[0]) && celexpr.AdmitsNewEntries(bodies[0]) {
			if n := s.Node(e.AsCall().Target()); n != nil && n.Elem != nil && !celexpr.ReadsOldSelf(e.AsCall().Target()) {
				containers = append(containers, n)
			}
		}
	})
	return containers
}
