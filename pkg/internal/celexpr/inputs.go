package celexpr

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Access is how much of a node a rule depends on. Each covers those before it.
type Access int

// The kinds of access.
const (
	Unread Access = iota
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
type Inputs map[*rule.Node]Access

// Inputs returns what an expression reads. What it does not understand counts as Whole, which can only make a guard
// stricter.
func (s Scope) Inputs(e ast.Expr) Inputs {
	inputs := Inputs{}
	inputs.read(e, s, Whole)
	return inputs
}

// Reach reports whether there is at least some access to n, or to anything in it.
func (in Inputs) Reach(n *rule.Node, least Access) bool {
	for input, access := range in {
		if access >= least && schema.Contains(n, input) || access == Whole && schema.Contains(input, n) {
			return true
		}
	}
	return false
}

// passesOn are the macros that pass their operand on, where its uses are out of sight.
var passesOn = []string{"filter", "sortBy", "optMap", "optFlatMap"}

func (in Inputs) mark(n *rule.Node, access Access) {
	if n != nil {
		in[n] = max(in[n], access)
	}
}

func (in Inputs) read(e ast.Expr, scope Scope, access Access) {
	children := Children(e)
	if n := scope.Node(e); n != nil {
		in.mark(n, access)
		switch {
		case len(children) == 0:
		case n.IsField() && scope.Node(children[0]) == n.Parent:
			in.read(children[0], scope, Crossed)
		case Function(e) == "dyn":
			in.read(children[0], scope, access)
		default:
			in.read(children[0], scope, Iterated)
			for _, index := range children[1:] {
				in.read(index, scope, Whole)
			}
		}
		return
	}
	if _, bodies := Macro(e); bodies != nil {
		if over := scope.Node(children[0]); over == nil || over.Elem == nil || slices.Contains(passesOn, Function(e)) {
			in.read(children[0], scope, Whole)
		} else {
			in.read(children[0], scope, Iterated)
		}
		for _, body := range bodies {
			in.read(body, scope.Body(e), Whole)
		}
		return
	}
	access = Whole
	if name := Function(e); name == operators.Has || name == "hasValue" {
		access = Tested
	}
	for _, child := range children {
		// What has() tests may be no field, but a key or unknown content.
		if access == Tested && scope.Node(child) != nil && scope.Node(child).IsField() {
			in.read(child, scope, Tested)
		} else {
			in.read(child, scope, Whole)
		}
	}
}
