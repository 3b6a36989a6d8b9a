package celexpr

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/crdcel/crdcel/pkg/rule"
)

// Use is how much of a node a rule depends on. Each use covers those before it.
type Use int

// The uses.
const (
	Unused Use = iota
	// Crossed is a struct on the way to a field.
	Crossed
	// Tested is a field of which only the presence is read.
	Tested
	// Iterated is a list or map of which the length or keys are read, and of each entry what Inputs says.
	Iterated
	// Whole is a value with all that it holds.
	Whole
)

// Inputs are the nodes that a rule reads.
type Inputs map[*rule.Node]Use

// Inputs returns what the rule reads when self is the given node. A use that it does not understand counts as Whole,
// which can only make a guard stricter.
func (t *Tree) Inputs(self *rule.Node) Inputs {
	inputs := Inputs{}
	inputs.read(t.Root(), Scope{"self": self, "oldSelf": self}, Whole)
	return inputs
}

// handsOn are the macros that pass their operand on, where its uses are out of sight.
var handsOn = []string{"filter", "sortBy", "optMap", "optFlatMap"}

func (in Inputs) mark(n *rule.Node, use Use) {
	if n != nil {
		in[n] = max(in[n], use)
	}
}

func (in Inputs) read(e ast.Expr, scope Scope, use Use) {
	children := Children(e)
	if n := scope.Node(e); n != nil {
		in.mark(n, use)
		switch {
		case len(children) == 0:
		case n.IsField() && scope.Node(children[0]) == n.Parent:
			in.read(children[0], scope, Crossed)
		case Function(e) == "dyn":
			in.read(children[0], scope, use)
		default:
			in.read(children[0], scope, Iterated)
			for _, index := range children[1:] {
				in.read(index, scope, Whole)
			}
		}
		return
	}
	if _, bodies := Macro(e); bodies != nil {
		if over := scope.Node(children[0]); over == nil || over.Elem == nil || slices.Contains(handsOn, Function(e)) {
			in.read(children[0], scope, Whole)
		} else {
			in.read(children[0], scope, Iterated)
		}
		for _, body := range bodies {
			in.read(body, scope.Inside(e), Whole)
		}
		return
	}
	use = Whole
	if name := Function(e); name == operators.Has || name == "hasValue" {
		use = Tested
	}
	for _, child := range children {
		// What has() tests may be no field, but a key or unknown content.
		if use == Tested && scope.Node(child) != nil && scope.Node(child).IsField() {
			in.read(child, scope, Tested)
		} else {
			in.read(child, scope, Whole)
		}
	}
}

// Scope gives the node that each variable stands for.
type Scope map[string]*rule.Node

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

// Inside returns the scope of a macro's body.
func (s Scope) Inside(macro ast.Expr) Scope {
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

// Walk visits every expression of the rule with the variables that it can see, outermost first.
func (t *Tree) Walk(self *rule.Node, visit func(ast.Expr, Scope)) {
	walk(t.Root(), Scope{"self": self, "oldSelf": self}, visit)
}

func walk(e ast.Expr, scope Scope, visit func(ast.Expr, Scope)) {
	visit(e, scope)
	children := Children(e)
	if _, bodies := Macro(e); bodies != nil {
		walk(children[0], scope, visit)
		children, scope = bodies, scope.Inside(e)
	}
	for _, child := range children {
		walk(child, scope, visit)
	}
}
