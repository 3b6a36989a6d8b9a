package prover

import (
	"slices"
	"strconv"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// constantPlaces are in every object, whether or not the schema lists them, and no update changes what CEL sees there.
var constantPlaces = []string{`self["apiVersion"]`, `self["kind"]`, `self["metadata"]`, `self["metadata"]["name"]`}

// place returns the value at a node of the object.
func (ev *evaluator) place(key string, n *rule.Node, old bool, defined formula) value {
	if old && ev.edit.replaces(n) {
		key += editMark
	}
	v := value{key: key, node: n, kind: n.Kind, old: old, edited: old && ev.edit.touches(n), defined: defined}
	if schema.IsUntyped(n) {
		v.kind = rule.Opaque
	} else if n.Kind == rule.Boolean {
		v.truth = ev.atom(v.id())
	}
	known, found := ev.equalities[n]
	if !found {
		known = equality{irreflexive: !kube.EqualsItself(n, ev.Floor) || schema.Any(n, ev.MayRepeatKeys), flaws: kube.FlawsOf(n, nil, ev.Floor)}
		ev.equalities[n] = known
	}
	v.irreflexive, v.flaws = known.irreflexive, known.flaws
	return v
}

// equality is how == treats the values of a node. Finding out takes a walk over all that lies below.
type equality struct {
	irreflexive bool
	flaws       []kube.Flaw
}

// access evaluates a.b, a.?b, a[b] and a[?b].
func (ev *evaluator) access(e *syntax.Expr, args []value) value {
	function, operand := e.Function(), args[0]
	var v value
	if _, name, named := e.Selection(); named && (operand.kind != rule.Map || len(args) == 1 || function == syntax.OptSelect) {
		v = ev.member(e, operand, name)
	} else {
		v = ev.entry(e, operand, args[1])
	}
	if !operand.optional && function != syntax.OptSelect && function != syntax.OptIndex {
		v.optional, v.defined = false, ev.and(v.defined, ev.needs(e, v.present))
		if ev.example.lacks(v) {
			v.defined = never
		}
	}
	return v
}

func fieldKey(container value, name string) string {
	return container.key + "[" + strconv.Quote(name) + "]"
}

// member returns a field, or the entry of a constant key, as an optional.
func (ev *evaluator) member(e *syntax.Expr, operand value, name string) value {
	key := fieldKey(operand, name)
	var field *rule.Node
	if operand.node != nil {
		field = operand.node.Field(name)
	}
	switch {
	case ev.host.Parent == nil && slices.Contains(constantPlaces, key):
		v := value{key: key, node: field, kind: rule.String, defined: operand.defined}
		if name == "metadata" {
			v.kind, v.irreflexive = rule.Struct, true
		}
		ev.notePlace(operand, v, always)
		return ev.within(operand, v, always)
	case field == nil:
		return ev.entry(e, operand, text(name))
	}
	v := ev.place(key, field, operand.old, operand.defined)
	if kube.IsUnreadable(field, nil) {
		v.defined = ev.and(v.defined, ev.needs(e, ev.atom("decodes "+v.key)))
	}
	if ev.notes != nil && ev.swapsConstant(field) {
		return ev.defaulted(operand, v)
	}
	present := ev.presence(v)
	ev.notePlace(operand, v, present)
	return ev.within(operand, v, present)
}

// presence is true when a struct has a field.
func (ev *evaluator) presence(field value) formula {
	switch {
	case ev.example != nil:
		return ev.presenceInExample(field)
	case ev.alwaysStored(field.node):
		return always
	case ev.neverStored(field.node) && ev.edit.isNone():
		return never
	}
	return ev.atom("has " + field.key)
}

// entry returns the item or value at an index or key, as an optional.
func (ev *evaluator) entry(e *syntax.Expr, container, at value) value {
	defined := ev.and(container.defined, at.defined)
	if container.kind == rule.Opaque {
		defined = ev.and(defined, ev.needs(e, ev.atom("container "+container.id())))
	}
	v := ev.element(container, at, defined)
	var present formula
	switch {
	case ev.cameFrom(at, container) && at.source.locates:
		return ev.within(container, v, always)
	case container.kind == rule.List && at.isInteger() && at.number >= 0:
		present = ev.less(at, sizeOf(container))
	default:
		present = ev.atom("has " + v.key)
	}
	ev.notePlace(container, v, present)
	return ev.within(container, v, present)
}

// element returns what a list or map holds at an index or key.
func (ev *evaluator) element(container, at value, defined formula) value {
	n := container.node
	if n == nil || n.Elem == nil {
		container.optional = false
		v := ev.unknown(container.id()+"["+at.id()+"]", rule.Opaque, defined)
		v.irreflexive = container.irreflexive
		return v
	}
	key := container.key
	// Of a container whose entries change, only a map's kept keys lead to the same values on both sides.
	if container.old && n == ev.edit.Entries && (n.Kind == rule.List || !ev.cameFrom(at, container) || at.source.container.old) {
		key += editMark
	}
	v := ev.place(key+"["+at.id()+"]", n.Elem, container.old, defined)
	if n.Elem.Schema.Nullable {
		v.node, v.kind = nil, rule.Opaque // Unlike a field, an entry that is null is there.
	}
	return v
}

// within makes an optional of a value that its container may lack.
func (ev *evaluator) within(container, v value, present formula) value {
	if container.optional {
		present = ev.and(container.present, present)
	}
	v.optional, v.present = true, present
	return v
}

// cameFrom reports whether a variable runs over entries that the container has.
func (ev *evaluator) cameFrom(variable, container value) bool {
	if variable.source == nil || variable.source.container.key != container.key {
		return false
	}
	if container.node != nil && container.node == ev.edit.Entries && container.old != variable.source.container.old {
		return container.old && (container.kind == rule.Map || !variable.source.locates)
	}
	return true
}
