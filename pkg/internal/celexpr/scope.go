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
	switch {
	case name == "dyn" && len(children) == 1, name == "value" && len(children) == 1:
		return s.Node(children[0])
	case name == "orValue" && len(children) == 2 && isEmptyLiteral(children[1]):
		return s.Node(children[0])
	}
	_, field, selects := Selection(e)
	if !selects && name != operators.Index && name != operators.OptIndex {
		return nil
	}
	switch parent := s.Node(children[0]); {
	case parent == nil && !selects:
		return s.item(children[0])
	case parent == nil:
		return nil
	case parent.Elem != nil:
		return parent.Elem
	default:
		return parent.Field(field)
	}
}

func isEmptyLiteral(e ast.Expr) bool {
	return (e.Kind() == ast.ListKind || e.Kind() == ast.MapKind) && len(Children(e)) == 0
}

// item returns the node whose values a list holds, or nil. The list may be computed.
func (s Scope) item(list ast.Expr) *rule.Node {
	if n := s.Node(list); n != nil && n.Kind == rule.List {
		return n.Elem
	}
	switch _, bodies := Macro(list); {
	case list.Kind() == ast.ListKind && list.AsList().Size() == 1:
		return s.Node(Children(list)[0])
	case bodies == nil:
	case Function(list) == "filter", Function(list) == "sortBy":
		return s.item(list.AsCall().Target())
	case Function(list) == "map":
		return s.Body(list).Node(bodies[len(bodies)-1])
	}
	return nil
}

// Body returns the scope of a macro's body.
func (s Scope) Body(macro ast.Expr) Scope {
	variables, _ := Macro(macro)
	inner := maps.Clone(s)
	for _, variable := range variables {
		delete(inner, variable)
	}
	target, last := macro.AsCall().Target(), variables[len(variables)-1]
	switch over, name := s.Node(target), Function(macro); {
	case name == "optMap" || name == "optFlatMap":
		inner[last] = over
	case over != nil && over.Kind == rule.Map && len(variables) == 2:
		inner[last] = over.Elem // A single variable is the key.
	default:
		inner[last] = s.item(target)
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
