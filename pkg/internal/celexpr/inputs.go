package celexpr

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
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
	// Counted is a string, list or map of which only the length is read.
	Counted
	// Iterated is a list or map of which the length or keys are read, and of each entry what Inputs says.
	Iterated
	// Whole is a value with all that it holds.
	Whole
)

// Inputs are the nodes that a rule reads.
type Inputs map[*rule.Node]Access

// Inputs returns what an expression reads. What it does not understand counts as Whole, which can only make a guard
// stricter.
func (s Scope) Inputs(e *syntax.Expr) Inputs { return s.read(e, false).inputs }

// Decoded is Inputs for the values that the server must decode. That is more where a zero is told from a value that is set, and
// less where the fields of a struct are only counted.
func (s Scope) Decoded(e *syntax.Expr) Inputs { return s.read(e, true).inputs }

// OrderedLists returns the lists on whose order an expression can depend.
func (s Scope) OrderedLists(e *syntax.Expr) map[*rule.Node]bool { return s.read(e, false).ordered }

// Add adds what another expression reads.
func (in Inputs) Add(other Inputs) {
	for n, access := range other {
		in[n] = max(in[n], access)
	}
}

// InSchema returns the inputs with the values of a map in the place of its entries.
func (in Inputs) InSchema() Inputs {
	folded := Inputs{}
	for n, access := range in {
		folded.Add(Inputs{n.InSchema(): access})
		if n.IsEntry() {
			folded.Add(Inputs{n.Parent.InSchema(): Iterated})
		}
	}
	return folded
}

// Sorted returns the nodes in the order of their paths.
func (in Inputs) Sorted() []*rule.Node {
	return slices.SortedFunc(maps.Keys(in), func(a, b *rule.Node) int { return strings.Compare(a.PathFrom(nil), b.PathFrom(nil)) })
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

// OnlyTest reports whether nothing is read of a field but its presence.
func (in Inputs) OnlyTest(field *rule.Node) bool {
	for input, access := range in {
		if input != field && (schema.Contains(field, input) || access == Whole && schema.Contains(input, field)) {
			return false
		}
	}
	return in[field] == Tested
}

// demand is what an expression needs of one of its operands.
type demand struct {
	Access
	inOrder bool
}

var everything = demand{Access: Whole, inOrder: true}

type reader struct {
	inputs      Inputs
	ordered     map[*rule.Node]bool
	forDecoding bool
}

func (s Scope) read(e *syntax.Expr, forDecoding bool) reader {
	r := reader{inputs: Inputs{}, ordered: map[*rule.Node]bool{}, forDecoding: forDecoding}
	r.read(e, s, everything)
	return r
}

func (r reader) mark(n *rule.Node, d demand) {
	if d.Access == Counted && n.Elem == nil && n.Kind != rule.String && (!r.forDecoding || n.Kind != rule.Struct) {
		d.Access = Whole
	}
	r.inputs[n] = max(r.inputs[n], d.Access)
	for below := range schema.Subtree(n) {
		if !d.inOrder || below != n && d.Access != Whole {
			break
		}
		if below.Kind == rule.List {
			r.ordered[below] = true
		}
	}
}

func (r reader) read(e *syntax.Expr, scope Scope, d demand) {
	n, args := scope.Node(e), e.Operands
	if n != nil {
		r.mark(n, d)
	}
	switch name := e.Function(); {
	case e.TestsPresence && !r.forDecoding:
		r.read(args[0], scope, d)
	case n != nil && name == "dyn":
		r.read(args[0], scope, d)
	case n != nil && (name == "value" || name == "orValue"):
		r.read(args[0], scope, demand{Access: max(d.Access, Tested), inOrder: d.inOrder})
	case n != nil && len(args) > 0 && n.IsField() && scope.Node(args[0]) == n.Parent:
		r.read(args[0], scope, demand{Access: Crossed})
	case n != nil && len(args) > 0:
		r.read(args[0], scope, demand{Access: Iterated, inOrder: true})
		r.readAll(args[1:], scope, everything)
	case e.IsMacro():
		r.readMacro(e, scope, d)
	case e.Kind == syntax.List && scope.item(e) != nil:
		r.read(args[0], scope, ofItems(d))
	case (name == syntax.Has || name == "hasValue") && len(args) == 1 && isField(scope.Node(args[0])):
		r.read(args[0], scope, demand{Access: Tested})
	case name == syntax.Has && len(args) == 1 && isMapValue(scope.Node(args[0])):
		r.read(args[0].Operands[0], scope, demand{Access: Iterated})
	case name == "size" && len(args) == 1:
		r.read(args[0], scope, demand{Access: Counted})
	case (name == "sum" || name == "min" || name == "max") && len(args) == 1:
		r.read(args[0], scope, demand{Access: Whole})
	case name == syntax.In && e.OfEntry && scope.Node(args[1]) != nil:
		r.mark(entryAt(scope.Node(args[1]), args[0]), demand{Access: Tested})
		r.read(args[1], scope, demand{Access: Crossed})
	case name == syntax.In:
		r.read(args[0], scope, demand{Access: Whole})
		r.readMembers(args[1], scope)
	case (name == syntax.Equals || name == syntax.NotEquals) && scope.Node(args[0]) != nil && scope.Node(args[0]) == scope.Node(args[1]):
		// Two values of one node are compared as its list type says.
		r.readAll(args, scope, demand{Access: Whole})
	default:
		r.readAll(args, scope, everything)
	}
}

func (r reader) readAll(operands []*syntax.Expr, scope Scope, d demand) {
	for _, e := range operands {
		r.read(e, scope, d)
	}
}

// ofItems returns what a demand on a computed list needs of the values that are put into it. What a macro or an index
// then reads of them is found there.
func ofItems(d demand) demand {
	if d.Access == Whole {
		return d
	}
	return demand{Access: Crossed}
}

// readMembers reads the right side of "in": the keys of a map, or the items of a list.
func (r reader) readMembers(container *syntax.Expr, scope Scope) {
	if n := scope.Node(container); n != nil && n.Kind == rule.Map {
		r.read(container, scope, demand{Access: Iterated})
	} else {
		r.read(container, scope, demand{Access: Whole})
	}
}

func (r reader) readMacro(e *syntax.Expr, scope Scope, d demand) {
	target, name := e.Operands[0], e.Function()
	variables, bodies := e.Macro()
	over, ofTarget, ofLast := scope.Node(target), demand{Access: Iterated, inOrder: d.inOrder}, everything
	switch {
	case name == "optMap" || name == "optFlatMap":
		switch ofTarget = everything; {
		case isField(over):
			ofTarget = demand{Access: Tested}
		case over != nil && over.Parent != nil && target.Kind != syntax.Ident:
			ofTarget = demand{Access: Unread} // Whether an entry is there is read from its list or map.
		}
	case scope.item(target) == nil && (over == nil || over.Kind != rule.Map):
		ofTarget = everything // The variable stands for no node, so its uses are out of sight.
	case name == "all" || name == "exists" || name == "exists_one" || name == "existsOne":
		ofTarget.inOrder = len(variables) == 2
	case (name == "filter" || name == "sortBy") && scope.item(target) != nil:
		ofTarget.Access = max(Iterated, d.Access)
	case name == "map" && scope.item(e) != nil:
		ofLast = ofItems(d)
	case name != "map":
		ofTarget.inOrder = true
	}
	r.read(target, scope, ofTarget)
	r.readAll(bodies[:len(bodies)-1], scope.Body(e), everything)
	r.read(bodies[len(bodies)-1], scope.Body(e), ofLast)
}

func isField(n *rule.Node) bool { return n != nil && n.IsField() }

func isMapValue(n *rule.Node) bool { return n != nil && n.Parent != nil && n.Parent.Kind == rule.Map }

// Compared returns the nodes whose values an expression compares with == or !=, or looks for with "in".
func (s Scope) Compared(e *syntax.Expr) []*rule.Node {
	var nodes []*rule.Node
	s.Walk(e, func(e *syntax.Expr, scope Scope) {
		if name := e.Function(); name == syntax.Equals || name == syntax.NotEquals || name == syntax.In {
			left := e.Operands[0]
			if n := cmp.Or(scope.Node(left), scope.item(left)); n != nil && !slices.Contains(nodes, n) {
				nodes = append(nodes, n)
			}
		}
	})
	return nodes
}
