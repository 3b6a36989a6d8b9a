package prover

import (
	"math/big"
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
	// amount is set for a constant number, duration or quantity.
	amount *big.Rat
	// constant is the text of a string literal.
	constant string
	// terms, if set, are truths of which an integer counts, or a list holds one item for, those that are true.
	terms []formula
	// size is set for a filtered list.
	size *value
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

// The keys of [] and {}.
const emptyList, emptyMap = "list()", "map()"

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

func (v value) isText() bool { return v.literal && v.kind == rule.String }

// sizeOf returns the length of a string, list or map.
func sizeOf(v value) value {
	if v.size != nil {
		return *v.size
	}
	if v.key == emptyMap {
		return integer(0)
	}
	v.optional = false
	return value{key: callKey("size", v), kind: rule.Integer, defined: always}
}

// isSize reports whether the value is an integer that cannot be negative.
func (v value) isSize() bool { return strings.HasPrefix(v.key, "size(") && v.kind == rule.Integer }

func callKey(function string, args ...value) string {
	ids := make([]string, len(args))
	for i, arg := range args {
		ids[i] = arg.id()
	}
	return function + "(" + strings.Join(ids, ",") + ")"
}
