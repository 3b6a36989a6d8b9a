package prover

import (
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/rule"
)

// value is what is known about the result of an expression, on any stored object.
type value struct {
	// key names the place or the computation. A place has one key in self and in oldSelf.
	key string
	// edited marks a value of oldSelf that may differ from the value of the same key in self.
	edited bool
	// old marks a place in oldSelf.
	old  bool
	node *rule.Node
	// kind is empty for a computed value whose type does not matter.
	kind rule.Kind
	// defined is true when the expression raises no error.
	defined formula
	// truth is the value of a Boolean, where it is defined.
	truth formula
	// optional marks a CEL optional, which holds the value where present is true.
	optional bool
	present  formula
	// irreflexive says that the value may be unequal to itself.
	irreflexive bool
	// flaws are those of == on the value.
	flaws []kube.Flaw

	literal bool
	number  int64
	// items are those of a list literal.
	items []value
	// choice is set for a value that is one of two.
	choice *choice
	// source is set for a variable that runs over a list or map.
	source *source
}

type choice struct {
	test            formula
	then, otherwise value
}

type source struct {
	container value
	// locates says that the variable is a key or an index, and not an item.
	locates bool
}

// editMark sets a name in oldSelf apart from the same name in self.
const editMark = "′"

// id is the same for two values only if they are the same value.
func (v value) id() string {
	id := v.key
	if v.edited {
		id += editMark
	}
	if v.optional {
		id += "?"
	}
	return id
}

func (v value) isInteger() bool { return v.literal && v.kind == rule.Integer }

// isSize reports whether the value is an integer that cannot be negative.
func (v value) isSize() bool { return strings.HasPrefix(v.key, "size(") && v.kind == rule.Integer }

func callKey(function string, args ...value) string {
	ids := make([]string, len(args))
	for i, arg := range args {
		ids[i] = arg.id()
	}
	return function + "(" + strings.Join(ids, ",") + ")"
}
