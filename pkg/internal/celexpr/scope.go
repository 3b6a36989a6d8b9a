package celexpr

import (
	"maps"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/crdcel/crdcel/pkg/rule"
)

// Scope gives the node that each variable stands for.
type Scope map[string]*rule.Node

// On returns the scope of a rule on a node.
func On(n *rule.Node) Scope { return Scope{"self": n, "oldSelf": n} }

// Node returns the node that an expression denotes, or nil if it computes something else.
func (s Scope) Node(e ast.Expr) *rule.Node {
	if e.Kind() == ast.IdentKind {
		return s[e.AsIdent()]
	}
	name, children := Function(e), Children(e)
	if name == "dyn" && len(children) == 1 {
		return s.Node(children[0])
	}
	_, field, selects := Selection(e)
	if !selects && name != operators.Index && name != operators.OptIndex {
		return nil
	}
	switch parent := s.Node(children[0]); {
	case parent == nil:
		return nil
	case parent.Elem != nil:
		return parent.Elem
	default:
		return parent.Field(field)
	}
}

// Body returns the scope of a macro's body.
func (s Scope) Body(macro ast.Expr) Scope {
	variables, _ := Macro(macro)
	inner := maps.Clone(s)
	for _, variable := range variables {
		delete(inner, variable)
	}
	// One variable is a list's item, but a map's key.
	over, name := s.Node(macro.AsCall().Target()), Function(macro)
	if over != nil && (over.Kind == rule.List || len(variables) == 2) && name != "optMap" && name != "optFlatMap" {
		inner[variables[len(variables)-1]] = over.Elem
	}
	return inner
}

// Walk visits an expression and all inside it, outermost first, each with the variables that it can see.
func (s Scope) Walk(e ast.Expr, visit func(ast.Expr, Scope)) {
	visit(e, s)
	children := Children(e)
	if _, bodies := Macro(e); bodies != nil {
		s.Walk(children[0], visit)
		children, s = bodies, s.Body(e)
	}
	for _, child := range children {
		s.Walk(child, visit)
	}
}
