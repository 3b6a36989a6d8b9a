package celexpr

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// A guard lets a stored object off a constraint while that is unchanged, as in self == oldSelf || TEST. This file
// recognises guards, whether crdcel or a person wrote them.

// IsTransition reports whether the rule reads oldSelf.
func (r Rule) IsTransition() bool { return r.Tree != nil && r.Tree.Mentions("oldSelf") }

// OnlyOnCreate reports whether the rule passes wherever there is an old value.
func (r Rule) OnlyOnCreate() bool {
	return r.Tree != nil && r.OptionalOldSelf && slices.ContainsFunc(r.Tree.Disjuncts(), func(e *syntax.Expr) bool {
		return e.Function() == "hasValue" && len(e.Operands) == 1 && isOldSelf(e.Operands[0])
	})
}

// Unguarded returns the alternatives of the rule that are about the new object alone, or nil if it has none.
func (r Rule) Unguarded() *syntax.Expr {
	return syntax.AnyOf(slices.DeleteFunc(r.Tree.Disjuncts(), ReadsOldSelf))
}

// CreateHalf returns the rule that forms a guard pair with r: it holds new objects to the constraint that r holds
// updates to. sameNode are the rules of the node, from the first on.
func (r Rule) CreateHalf(sameNode []Rule) (Rule, bool) {
	if !r.IsTransition() || r.OptionalOldSelf {
		return Rule{}, false
	}
	isCreateHalf := func(other Rule) bool { return other.OnlyOnCreate() && other.Unguarded() != nil }
	before, hasRefusal := r.Index-1, r.refusal != [2]string{}
	if hasRefusal && before >= 0 && before < len(sameNode) && isCreateHalf(sameNode[before]) && sameNode[before].refusal == r.refusal {
		return sameNode[before], true
	}
	if own := r.Unguarded(); own != nil {
		for _, other := range sameNode {
			if isCreateHalf(other) && own.Is(other.Unguarded()) {
				return other, true
			}
		}
	}
	return Rule{}, false
}

func isOldSelf(e *syntax.Expr) bool { return e.Kind == syntax.Ident && e.Variable() == "oldSelf" }

// ReadsOldSelf reports whether an expression mentions oldSelf.
func ReadsOldSelf(e *syntax.Expr) bool { return e.Anywhere(isOldSelf) }

// AdmitsNewEntries reports whether the body of an all has a way to pass that does not depend on the stored object.
func AdmitsNewEntries(body *syntax.Expr) bool {
	return !ReadsOldSelf(body) || body.Anywhere(func(e *syntax.Expr) bool {
		return ReadsOldSelf(e) && slices.ContainsFunc(e.Disjuncts(), func(term *syntax.Expr) bool { return !ReadsOldSelf(term) })
	})
}

// WithoutGuard returns the constraint that a rule guards, or the rule if it guards none.
func (r Rule) WithoutGuard(sameNode []Rule) Rule {
	if first, found := r.CreateHalf(sameNode); found {
		r = first
	}
	if r.OptionalOldSelf && r.Tree != nil && r.Unguarded() != nil {
		r.Tree = r.Unguarded()
		r.Text = r.Tree.String()
	}
	return r
}

// NewValueTests returns the parts of a rule's logic, at any depth, that are about the new object alone, joined by ||. It is
// nil if there are none.
func (r Rule) NewValueTests() *syntax.Expr { return syntax.AnyOf(newValueTests(r.Tree)) }

func newValueTests(e *syntax.Expr) []*syntax.Expr {
	if !ReadsOldSelf(e) {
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

// ComparedNodes returns the nodes that a rule compares as a whole with their old value.
func (r Rule) ComparedNodes() []*rule.Node {
	var nodes []*rule.Node
	On(r.Node).Walk(r.Tree, func(e *syntax.Expr, s Scope) {
		if function := e.Function(); function != syntax.Equals && function != syntax.NotEquals {
			return
		}
		operand := e.Operands[0]
		if operand.Kind == syntax.List && len(operand.Operands) == 1 {
			operand = operand.Operands[0]
		}
		if operand.Function() == "orValue" && len(operand.Operands) == 2 {
			operand = operand.Operands[0]
		}
		if n := s.Node(operand); n != nil && ReadsOldSelf(e) && e.Mentions("self") {
			nodes = append(nodes, n)
		}
	})
	return nodes
}

// GuardedInLoop returns the lists and maps of which a rule checks each entry, with the guard beside that check.
func (r Rule) GuardedInLoop() []*rule.Node {
	var containers []*rule.Node
	On(r.Node).Walk(r.Tree, func(e *syntax.Expr, s Scope) {
		_, bodies := e.Macro()
		if bodies != nil && e.Function() == "all" && ReadsOldSelf(bodies[0]) && AdmitsNewEntries(bodies[0]) {
			if n := s.Node(e.Operands[0]); n != nil && n.Elem != nil && !ReadsOldSelf(e.Operands[0]) {
				containers = append(containers, n)
			}
		}
	})
	return containers
}

// GuardedTest returns TEST for a rule UNCHANGED || TEST, where that says which values are valid. It is nil where TEST
// may say which changes are allowed: to a certain value, or while another field has one.
func (r Rule) GuardedTest() *syntax.Expr {
	scope := On(r.Node)
	testsPresence := func(term *syntax.Expr) bool {
		inner, _ := term.WithoutNot()
		return scope.TestedField(inner) != nil
	}
	var unchanged []*rule.Node
	for _, term := range r.Tree.Disjuncts() {
		compared := slices.DeleteFunc(lists.Map(term.Conjuncts(), scope.ComparedWithOld), func(n *rule.Node) bool { return n == nil })
		if ReadsOldSelf(term) && len(compared) == 0 && !testsPresence(term) {
			return nil
		}
		unchanged = append(unchanged, compared...)
	}
	test := r.Unguarded()
	if test == nil || len(unchanged) == 0 {
		return nil
	}
	for input, access := range scope.Inputs(test) {
		if access > Crossed && !slices.ContainsFunc(unchanged, func(n *rule.Node) bool { return schema.Contains(n, input) }) {
			return nil
		}
	}
	if !slices.ContainsFunc(test.Disjuncts(), func(term *syntax.Expr) bool { return !testsPresence(term) && !namesAState(term, scope) }) {
		return nil
	}
	return test
}

// namesAState reports whether a term picks out one value, or some of an enum, as the target of a transition does.
func namesAState(term *syntax.Expr, scope Scope) bool {
	switch name, args := term.Function(), term.Operands; name {
	case syntax.Equals:
		return args[0].Function() != syntax.Modulo
	case syntax.In:
		n := scope.Node(args[0])
		return n == nil || n.Enum != nil
	case syntax.And:
		return namesAState(args[0], scope) || namesAState(args[1], scope)
	}
	inner, _ := term.WithoutNot()
	return scope.Node(inner) != nil
}

// ComparedWithOld returns x for an expression x == oldX, or else nil.
func (s Scope) ComparedWithOld(e *syntax.Expr) *rule.Node {
	args := e.Operands
	if e.Function() != syntax.Equals || s.Node(args[0]) != s.Node(args[1]) || ReadsOldSelf(args[0]) == ReadsOldSelf(args[1]) {
		return nil
	}
	return s.Node(args[0])
}
