package prover

import (
	"math/big"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/rule"
)

// value is what is known about the result of an expression, on any stored object.
type value struct {
	// key names the value, as self["port"] or size(self["name"]) does. A field has the same key in self and in oldSelf.
	key string
	// old says that the value lies in oldSelf. edited says that it may differ from the value of that key in self.
	old, edited bool
	// node is set for a value of the object.
	node *rule.Node
	// kind is empty for a computed value whose type does not matter.
	kind rule.Kind
	// succeeds is true when the expression raises no error.
	succeeds formula
	// truth is the value of a Boolean that succeeds.
	truth formula
	// optional marks a CEL optional, which holds the value where present is true.
	optional bool
	present  formula
	// unequalToItself says that x == x can be false for the value, and flaws say how == goes wrong on it.
	unequalToItself bool
	flaws           []kube.Flaw

	literal bool
	// number is the value of an integer literal, and constant that of a string literal.
	number   int64
	constant string
	// amount is set for a constant number, duration, time or quantity.
	amount *big.Rat
	// terms are set for a count. The integer, or the length of the list, is the number of terms that are true.
	// For example, (has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0) has the terms "a is present" and "b is present".
	terms []formula
	// size is set for a filtered list.
	size *value
	// items are those of a list literal.
	items []value
	// choice is set for a value that is one of two, such as that of ?: or orValue.
	choice *choice
	// source is set for the variable of a macro.
	source *source
}

type choice struct {
	test            formula
	then, otherwise value
}

type source struct {
	container value
	// isKey says that the variable is a key or an index, and not an item.
	isKey bool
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

// unwrapped returns what an optional holds, or else the value itself.
func (v value) unwrapped() value {
	v.optional = false
	return v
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
	return value{key: callKey("size", v), kind: rule.Integer, succeeds: always}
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
