package prover

import (
	"slices"
	"strconv"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// unchangingFields are in every object, whether or not the schema lists them, and no update changes what CEL sees there.
var unchangingFields = []string{`self["apiVersion"]`, `self["kind"]`, `self["metadata"]`, `self["metadata"]["name"]`}

// valueAt returns the value at a node of the object.
func (ev *evaluator) valueAt(key string, n *rule.Node, old bool, succeeds formula) value {
	if old && ev.edit.replaces(n) {
		key += editMark
	}
	v := value{key: key, node: n, kind: n.Kind, old: old, edited: old && ev.edit.touches(n), succeeds: succeeds}
	switch {
	case schema.IsUntyped(n):
		v.kind = rule.Opaque
	case n.Kind == rule.Duration && n.Schema.Format != "duration":
		v.kind = rule.String // Only Go takes it for a duration.
	case n.Kind == rule.Boolean:
		v.truth = ev.unknownTruth(v.id())
	}
	known, found := ev.equalities[n]
	if !found {
		known.unequalToItself = !kube.EqualsItself(n, ev.Floor) || schema.Any(n, ev.MayRepeatKeys)
		known.flaws = kube.FlawsOf(n, nil, ev.Floor)
		ev.equalities[n] = known
	}
	v.unequalToItself, v.flaws = known.unequalToItself, known.flaws
	return v
}

// equality is how == treats the values of a node. Finding out takes a walk over all that lies below.
type equality struct {
	unequalToItself bool
	flaws           []kube.Flaw
}

// selection evaluates a.b, a.?b, a[b] and a[?b].
func (ev *evaluator) selection(e *syntax.Expr, args []value) value {
	function, operand := e.Function(), args[0]
	var v value
	if _, name, named := e.Selection(); named && (operand.kind != rule.Map || len(args) == 1 || function == syntax.OptSelect) {
		v = ev.selectField(e, operand, name)
	} else {
		v = ev.selectEntry(e, operand, args[1])
	}
	if !operand.optional && function != syntax.OptSelect && function != syntax.OptIndex {
		v.optional, v.succeeds = false, ev.and(v.succeeds, ev.errorUnless(e, v.present))
		if ev.example.lacks(v) {
			v.succeeds = never
		}
	}
	return v
}

func fieldKey(container value, name string) string {
	return container.key + "[" + strconv.Quote(name) + "]"
}

// selectField returns a field, or the entry of a constant key, as an optional.
func (ev *evaluator) selectField(e *syntax.Expr, operand value, name string) value {
	key := fieldKey(operand, name)
	var field *rule.Node
	if operand.node != nil {
		field = operand.node.Field(name)
	}
	switch {
	case ev.host.Parent == nil && slices.Contains(unchangingFields, key):
		v := value{key: key, node: field, kind: rule.String, succeeds: operand.succeeds}
		if name == "metadata" {
			v.kind, v.unequalToItself = rule.Struct, true
		}
		ev.noteValue(operand, v, always)
		return ev.asOptional(operand, v, always)
	case field == nil:
		return ev.selectEntry(e, operand, text(name))
	}
	v := ev.valueAt(key, field, operand.old, operand.succeeds)
	if kube.IsUnreadable(field, nil) {
		v.succeeds = ev.and(v.succeeds, ev.errorUnless(e, ev.unknownTruth("decodes "+v.key)))
	}
	if ev.notes != nil && ev.changesScalarDefault(field) {
		return ev.withChangedDefault(operand, v)
	}
	present := ev.isPresent(v)
	ev.noteValue(operand, v, present)
	return ev.asOptional(operand, v, present)
}

// isPresent is true when a struct has a field.
func (ev *evaluator) isPresent(field value) formula {
	switch {
	case ev.example != nil:
		return ev.presenceInExample(field)
	case ev.alwaysPresent(field.node):
		return always
	case ev.neverPresent(field.node) && ev.edit.isNone():
		return never
	}
	return ev.unknownTruth("has " + field.key)
}

// selectEntry returns the item or value at an index or key, as an optional.
func (ev *evaluator) selectEntry(e *syntax.Expr, container, at value) value {
	succeeds := ev.and(container.succeeds, at.succeeds)
	if container.kind == rule.Opaque {
		succeeds = ev.and(succeeds, ev.errorUnless(e, ev.unknownTruth("container "+container.id())))
	}
	v := ev.entryAt(container, at, succeeds)
	var present formula
	switch {
	case ev.iteratesOver(at, container) && at.source.isKey:
		return ev.asOptional(container, v, always)
	case container.kind == rule.List && at.isInteger() && at.number >= 0:
		present = ev.less(at, sizeOf(container))
	default:
		present = ev.unknownTruth("has " + v.key)
	}
	ev.noteValue(container, v, present)
	return ev.asOptional(container, v, present)
}

// entryAt returns what a list or map holds at an index or key.
func (ev *evaluator) entryAt(container, at value, succeeds formula) value {
	n := container.node
	if n == nil || n.Elem == nil {
		container.optional = false
		v := ev.unknownValue(container.id()+"["+at.id()+"]", rule.Opaque, succeeds)
		v.unequalToItself = container.unequalToItself
		return v
	}
	key := container.key
	// Of a container whose entries change, only a map's kept keys lead to the same values on both sides.
	if container.old && n == ev.edit.Entries && (n.Kind == rule.List || !ev.iteratesOver(at, container) || at.source.container.old) {
		key += editMark
	}
	v := ev.valueAt(key+"["+at.id()+"]", n.Elem, container.old, succeeds)
	if n.Elem.Schema.Nullable {
		v.node, v.kind = nil, rule.Opaque // Unlike a field, an entry that is null is there.
	}
	return v
}

// asOptional makes an optional of a value that its container may lack.
func (ev *evaluator) asOptional(container, v value, present formula) value {
	if container.optional {
		present = ev.and(container.present, present)
	}
	v.optional, v.present = true, present
	return v
}

// iteratesOver reports whether a macro's variable surely stands for an entry of a container. If the edit changes the
// container's entries, only those of self that it keeps are taken to be in oldSelf.
func (ev *evaluator) iteratesOver(variable, container value) bool {
	if variable.source == nil || variable.source.container.key != container.key {
		return false
	}
	if container.node != nil && container.node == ev.edit.Entries && container.old != variable.source.container.old {
		return container.old && (container.kind == rule.Map || !variable.source.isKey)
	}
	return true
}
