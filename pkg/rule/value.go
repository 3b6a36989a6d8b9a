package rule

import (
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/lists"
)

// Value is how a rule reaches a node.
type Value struct {
	Node *Node
	// Expr is the value. Reading it is an error unless Set is true.
	Expr Expr
	// Set is true when the value is present and not null.
	Set Expr
	// Optional is the value as a CEL optional, which is safe to read. It is Expr while Set is True.
	Optional Expr

	stored bool
}

// Bind returns the value of an expression that is known to be set, such as self.
func Bind(n *Node, e Expr) Value { return Value{Node: n, Expr: e, Set: True, Optional: e} }

// Known returns the value for use where Set has been tested.
func (v Value) Known() Value {
	v.Set, v.Optional = True, v.Expr
	return v
}

// Stored returns the value as part of a stored object, which may lack a field that is required now.
func (v Value) Stored() Value {
	v.stored = true
	return v
}

// At returns a field that lies any number of structs below v. Unless v is Stored, it takes required fields to be present.
func (v Value) At(field *Node) Value {
	for _, step := range field.Below(v.Node) {
		if step.IsEntry() {
			v = v.entry(step)
			continue
		}
		parent, optional := v.Expr, v.Optional
		name, escapable := apiservercel.Escape(step.Name)
		if !escapable || !typed(step) {
			// The type checker does not know this field, but it is there at run time.
			parent, optional = untyped(parent), untyped(optional)
		}
		next := Value{Node: step, Expr: parent.field(name), Optional: optional.optionalField(name), stored: v.stored}
		present := Call("has", next.Expr)
		if !escapable {
			key := Quote(step.Name)
			next.Expr, next.Optional = parent.Index(key), optional.optionalIndex(key)
			present = parent.optionalIndex(key).Method("hasValue")
		}
		if step.AlwaysSet() && !step.MissingFromDefault && (!v.stored || step.Schema.Default != nil) {
			present = True
		}
		next.Set = And(v.Set, present)
		v = next
	}
	return v
}

// entry returns a map's value at one key. Its test of presence reads nothing else, not even whether the map is set.
func (v Value) entry(n *Node) Value {
	ofEntry := func(operator string, operands ...Expr) Expr {
		return exprOf(syntax.New(syntax.Expr{Kind: syntax.Call, Name: operator, Operands: lists.Map(operands, Expr.tree), OfEntry: true}))
	}
	key := Quote(n.Name)
	next := Value{Node: n, Expr: ofEntry(syntax.Index, v.Expr, key), Optional: ofEntry(syntax.OptIndex, v.Optional, key), stored: v.stored}
	if next.Set = next.Optional.Method("hasValue"); v.Set.Is(True) {
		next.Set = ofEntry(syntax.In, key, v.Expr)
	}
	return next
}

// untyped hides a chain of selections from the type checker. The optional steps stay outside the call, because old
// servers forget the schema of an optional that a function returns.
func untyped(chain Expr) Expr {
	start := chain.tree()
	for start.Kind == syntax.Select || start.Name == syntax.OptSelect || start.Name == syntax.Index || start.Name == syntax.OptIndex {
		start = start.Operands[0]
	}
	switch {
	case start.Function() == "dyn":
		return chain
	case chain.calls(syntax.OptSelect):
		return Call(syntax.OptSelect, untyped(chain.operands()[0]), chain.operands()[1])
	}
	return Call("dyn", chain)
}

func typed(n *Node) bool {
	for n.Elem != nil && n.Schema.Type != "" {
		n = n.Elem
	}
	return n.Kind != Opaque && (n.Schema.Type != "" || n.Schema.XIntOrString)
}

// NonZero is true when the value is set, and is not false, 0, "" or an empty list or map.
func (v Value) NonZero() Expr {
	differs := func(zeros ...Expr) Expr {
		return And(v.Set, And(lists.Map(zeros, func(zero Expr) Expr { return Compare(v.Expr, "!=", zero) })...))
	}
	switch v.Node.Kind {
	case Boolean:
		return And(v.Set, v.Expr)
	case String:
		return differs(Quote(""))
	case Integer:
		return differs(Int(0))
	case Number:
		return differs(Term("0.0"))
	case IntOrString:
		return differs(Int(0), Quote(""))
	case Quantity:
		return differs(Int(0), Quote("0"))
	case Duration:
		if parsedByServer(v.Node) {
			return differs(Call("duration", Quote("0s")))
		}
		return differs(Quote("0s"), Quote("0"))
	case List, Map, Bytes:
		return And(v.Set, Compare(Call("size", v.Expr), "!=", Int(0)))
	default:
		return v.Set
	}
}

// SameKey is true when two items of a map list have the same key.
func SameKey(a, b Value) Expr {
	return And(lists.Map(a.Node.Parent.Schema.XListMapKeys, func(name string) Expr {
		key := a.Node.Field(name)
		if key == nil {
			return True // The server refuses this list, and verification says so.
		}
		return Compare(a.At(key).Expr, "==", b.At(key).Expr)
	})...)
}
