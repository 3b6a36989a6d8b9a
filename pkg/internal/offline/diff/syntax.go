package diff

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/rule"
)

// disjuncts returns the operands of a chain of ||.
func disjuncts(e ast.Expr) []ast.Expr {
	if celexpr.Function(e) != operators.LogicalOr {
		return []ast.Expr{e}
	}
	args := e.AsCall().Args()
	return append(disjuncts(args[0]), disjuncts(args[1])...)
}

// anywhere reports whether a test holds for an expression, or for one inside it.
func anywhere(e ast.Expr, test func(ast.Expr) bool) bool {
	return test(e) || slices.ContainsFunc(celexpr.Children(e), func(child ast.Expr) bool { return anywhere(child, test) })
}

func isOldSelf(e ast.Expr) bool    { return e.Kind() == ast.IdentKind && e.AsIdent() == "oldSelf" }
func readsOldSelf(e ast.Expr) bool { return anywhere(e, isOldSelf) }

func isOldSelfHasValue(e ast.Expr) bool {
	children := celexpr.Children(e)
	return celexpr.Function(e) == "hasValue" && len(children) == 1 && isOldSelf(children[0])
}

// admitsNewEntries reports whether the body of an all has a way to pass that does not depend on the stored object.
func admitsNewEntries(body ast.Expr) bool {
	return !readsOldSelf(body) || anywhere(body, func(e ast.Expr) bool {
		return readsOldSelf(e) && slices.ContainsFunc(disjuncts(e), func(term ast.Expr) bool { return !readsOldSelf(term) })
	})
}

// demand returns the alternatives of a rule that are about the new object alone, or nil if it has none.
func demand(r celRule) *celexpr.Tree {
	return anyOf(slices.DeleteFunc(disjuncts(r.tree.Root()), readsOldSelf))
}

// newValueTests returns the operands of a rule's logic, at any depth, that are about the new object alone.
func newValueTests(e ast.Expr) []ast.Expr {
	if !readsOldSelf(e) {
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

// anyOf joins expressions with ||. It is nil for none.
func anyOf(terms []ast.Expr) *celexpr.Tree {
	printed := make([]string, len(terms))
	for i, term := range terms {
		printed[i] = "(" + celexpr.Text(term) + ")"
	}
	tree, err := celexpr.Parse(strings.Join(printed, " || "))
	if err != nil {
		return nil
	}
	return tree
}

// comparedStructs returns the structs that a rule compares as a whole with their old value.
func comparedStructs(r celRule) []*rule.Node {
	var structs []*rule.Node
	r.tree.Walk(r.node, func(e ast.Expr, s celexpr.Scope) {
		if function := celexpr.Function(e); function != operators.Equals && function != operators.NotEquals || !readsOldSelf(e) {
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

// sameSyntax reports whether two expressions differ only in layout and quoting.
func sameSyntax(a, b ast.Expr) bool {
	if a.Kind() != b.Kind() || celexpr.Function(a) != celexpr.Function(b) {
		return false
	}
	same := true
	switch a.Kind() {
	case ast.LiteralKind:
		same = literal(a).key == literal(b).key
	case ast.IdentKind:
		same = a.AsIdent() == b.AsIdent()
	case ast.SelectKind:
		_, nameA, _ := celexpr.Selection(a)
		_, nameB, _ := celexpr.Selection(b)
		same = nameA == nameB
	case ast.ListKind:
		same = slices.Equal(a.AsList().OptionalIndices(), b.AsList().OptionalIndices())
	default:
	}
	return same && slices.EqualFunc(celexpr.Children(a), celexpr.Children(b), sameSyntax)
}

// checkedByEntry returns the outermost lists and maps of which a rule checks each entry by itself, so that one entry
// can be what is invalid.
func checkedByEntry(tree *celexpr.Tree, host *rule.Node) []*rule.Node {
	var containers []*rule.Node
	tree.Walk(host, func(e ast.Expr, s celexpr.Scope) {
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
func guardedInLoop(r celRule) []*rule.Node {
	var containers []*rule.Node
	r.tree.Walk(r.node, func(e ast.Expr, s celexpr.Scope) {
		if _, bodies := celexpr.Macro(e); bodies != nil && celexpr.Function(e) == "all" && readsOldSelf(bodies[0]) && admitsNewEntries(bodies[0]) {
			if n := s.Node(e.AsCall().Target()); n != nil && n.Elem != nil && !readsOldSelf(e.AsCall().Target()) {
				containers = append(containers, n)
			}
		}
	})
	return containers
}
