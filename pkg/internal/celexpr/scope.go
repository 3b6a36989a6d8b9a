package celexpr

import (
	"maps"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Scope gives the node that each variable stands for.
type Scope map[string]*rule.Node

// On returns the scope of a rule on a node.
func On(n *rule.Node) Scope { return Scope{"self": n, "oldSelf": n} }

// Node returns the node that an expression denotes, or nil if it computes something else.
func (s Scope) Node(e *syntax.Expr) *rule.Node {
	if e.Kind == syntax.Ident {
		return s[e.Variable()]
	}
	name, children := e.Function(), e.Operands
	switch {
	case name == "dyn" && len(children) == 1, name == "value" && len(children) == 1:
		return s.Node(children[0])
	case name == "orValue" && len(children) == 2 && isEmptyLiteral(children[1]):
		return s.Node(children[0])
	}
	_, field, selects := e.Selection()
	if !selects && name != syntax.Index && name != syntax.OptIndex {
		return nil
	}
	switch parent := s.Node(children[0]); {
	case parent == nil && !selects:
		return s.item(children[0])
	case parent == nil:
		return nil
	case e.OfEntry && e.Kind == syntax.Select:
		return parent.Entry(field)
	case e.OfEntry:
		return entryAt(parent, children[1])
	case parent.Elem != nil:
		return parent.Elem
	default:
		return parent.Field(field)
	}
}

func entryAt(m *rule.Node, key *syntax.Expr) *rule.Node {
	text, _ := key.Value.(string)
	return m.Entry(text)
}

// TestedField returns the field whose presence an expression tests, with has() or hasValue(), or else nil.
func (s Scope) TestedField(e *syntax.Expr) *rule.Node {
	if name := e.Function(); name != syntax.Has && name != "hasValue" || len(e.Operands) != 1 {
		return nil
	}
	if _, _, selects := e.Operands[0].Selection(); !selects || !isField(s.Node(e.Operands[0])) {
		return nil
	}
	return s.Node(e.Operands[0])
}

func isEmptyLiteral(e *syntax.Expr) bool {
	return (e.Kind == syntax.List || e.Kind == syntax.Map) && len(e.Operands) == 0
}

// item returns the node whose values a list holds, or nil. The list may be computed.
func (s Scope) item(list *syntax.Expr) *rule.Node {
	if n := s.Node(list); n != nil && n.Kind == rule.List {
		return n.Elem
	}
	switch _, bodies := list.Macro(); {
	case list.Kind == syntax.List && len(list.Operands) == 1:
		return s.Node(list.Operands[0])
	case bodies == nil:
	case list.Function() == "filter", list.Function() == "sortBy":
		return s.item(list.Operands[0])
	case list.Function() == "map":
		return s.Body(list).Node(bodies[len(bodies)-1])
	}
	return nil
}

// Body returns the scope of a macro's body.
func (s Scope) Body(macro *syntax.Expr) Scope {
	variables, _ := macro.Macro()
	inner := maps.Clone(s)
	for _, variable := range variables {
		delete(inner, variable)
	}
	target, last := macro.Operands[0], variables[len(variables)-1]
	switch over, name := s.Node(target), macro.Function(); {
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
func (s Scope) Walk(e *syntax.Expr, visit func(*syntax.Expr, Scope)) {
	visit(e, s)
	children := e.Operands
	if _, bodies := e.Macro(); bodies != nil {
		s.Walk(children[0], visit)
		children, s = bodies, s.Body(e)
	}
	for _, child := range children {
		s.Walk(child, visit)
	}
}

// Rewrite returns an expression in which some parts are replaced, outermost first. replace returns nil to go on inside a part.
func (s Scope) Rewrite(e *syntax.Expr, replace func(*syntax.Expr, Scope) *syntax.Expr) *syntax.Expr {
	if other := replace(e, s); other != nil {
		return other
	}
	_, bodies := e.Macro()
	operands := slices.Clone(e.Operands)
	for i, operand := range operands {
		if slices.Contains(bodies, operand) {
			operands[i] = s.Body(e).Rewrite(operand, replace)
		} else {
			operands[i] = s.Rewrite(operand, replace)
		}
	}
	if slices.Equal(operands, e.Operands) {
		return e
	}
	return e.WithOperands(operands...)
}

// TestedValue is TestedField, for a rule that goes on to read the field. Its Set is the test itself.
func (s Scope) TestedValue(test *syntax.Expr) (rule.Value, bool) {
	field := s.TestedField(test)
	if field == nil {
		return rule.Value{}, false
	}
	start := test.Operands[0]
	for isField(s.Node(start)) {
		operand, _, selects := start.Selection()
		if !selects {
			break
		}
		start = operand
	}
	v := rule.Bind(s.Node(start), ExprOf(start)).At(field)
	v.Set = ExprOf(test)
	return v, start.Function() != syntax.OptIndex
}
