// Package rule is the language that markers speak: the nodes of a schema, CEL expressions over them, and constraints.
//
// A constraint says what must hold and nothing about where or how. The planner picks the node that carries it, adds
// has() tests and ratcheting guards, and chooses between CEL and OpenAPI.
package rule

import (
	"reflect"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Constraint is one thing that must hold. It has exactly one of Holds, Relates, Update and CEL, or else only Keywords.
type Constraint struct {
	// OnlyNonZero says that Holds reads nothing but Value.NonZero of these fields of the subject.
	OnlyNonZero []*Node
	// Subject is the node that the constraint is about, if that is not the marker's own.
	Subject *Node
	// Blame is the field of Subject that the user should fix, if there is one.
	Blame *Node

	// Holds is true for a valid value. The value is set. Whatever the result reads is an input for ratcheting.
	Holds func(Value) Expr
	// Relates is Holds for a constraint that also reads Outer, a struct above Subject.
	Relates func(outer, v Value) Expr
	Outer   *Node
	// Update is true for an allowed change.
	Update func(Change) Expr
	// CEL is a rule as its author wrote it.
	CEL *apiextensionsv1.ValidationRule

	// When are conditions that must all hold for the constraint to apply, beside those of its marker.
	When []Condition
	// IgnoresModifiers says that the marker's conditions and its message= are not added. Build has dealt with them.
	IgnoresModifiers bool

	// FixedAtCreation says that Update refuses to set the value later.
	FixedAtCreation bool

	// Message is what the user is told, without the field's name: "must be at least 1".
	Message string
	// Advice follows Message and its conditions: "use replicas".
	Advice string
	// OwnMessage says that the author wrote Message, so that nothing is added to it or replaces it.
	OwnMessage bool
	Reason     apiextensionsv1.FieldValueErrorReason
	// Syntax is set if the constraint fails for text that does not parse. The user is then told that, and not Message.
	Syntax *Syntax
	// Names are the values, inside the items of a list, by which a message can say which item is wrong.
	Names []*Node

	// Keywords say the same as Holds in OpenAPI, if anything does.
	Keywords *Schema
	// Clear says that the server's message for Keywords is as good as Message.
	Clear bool
	// Pairwise says that Holds compares every two items, so that a valid list can really cost what is estimated.
	Pairwise bool
	// Undecodable says that Go cannot decode a value that fails, so that no Go client rewrites one.
	Undecodable bool
	// MaxLength, if not 0, is a length that no valid string exceeds. Declaring it makes the rule cheap.
	MaxLength int64
	// Since, if set, is the first Kubernetes release that has the CEL functions which the constraint calls, such as "1.34".
	Since string
	// Format, if set, replaces the format of Subject, which would refuse valid values.
	Format string
}

// Syntax is the form that a value must have, so that a constraint can read it.
type Syntax struct {
	Holds   func(Value) Expr
	Message string
}

// Change is a value before and after an update. Either may be unset.
type Change struct {
	Old, New Value
	// Same is true for values that are equal after a round trip through their Go type.
	Same func(a, b Value) Expr
	// Blank is true for a value that is unset, or that a round trip cannot tell from unset.
	Blank func(Value) Expr
	// Present is true for a value that counts as set. Writing the zero of a non-pointer omitempty field removes it.
	Present func(Value) Expr
	// SamePresence is true unless one value is set and the other is not. A zero that stands for absence is not set.
	SamePresence func(now, old Value) Expr
	// Filled is true for a set value that Go, or a default, puts in the place of an unset one.
	Filled func(Value) Expr
	// Untouched is a quick test of two set lists or maps, which is true only if they are the Same. Put it before a
	// comparison of each entry with each, so that an update which changes nothing stays within the server's limit.
	Untouched func(a, b Value) Expr
	// Contains is true when a list has an item that is the Same as the given one.
	Contains func(list, item Value) Expr
	// EachIndex is true when body is, for every index of a list.
	EachIndex func(list Value, body func(index Expr) Expr) Expr
}

// Within returns keywords for an ancestor struct that apply the given ones to field, where that is set.
func Within(ancestor, field *Node, keywords *Schema) *Schema {
	for ; field != ancestor && keywords != nil; field = field.Parent {
		keywords = &Schema{Properties: map[string]Schema{field.Name: *keywords}}
	}
	return keywords
}

// SetWithin is Within, and also demands that the field is set. It returns nil where OpenAPI cannot say so.
func SetWithin(ancestor, field *Node, keywords *Schema) *Schema {
	for ; field != ancestor && keywords != nil; field = field.Parent {
		if field.Schema.Nullable {
			return nil // To OpenAPI, null is present.
		}
		outer := &Schema{Required: []string{field.Name}}
		if !reflect.ValueOf(*keywords).IsZero() {
			outer.Properties = map[string]Schema{field.Name: *keywords}
		}
		keywords = outer
	}
	return keywords
}

// Negated returns keywords that admit what the given ones refuse, or nil for nil.
func Negated(keywords *Schema) *Schema {
	switch {
	case keywords == nil:
		return nil
	case keywords.Not != nil && reflect.DeepEqual(keywords, &Schema{Not: keywords.Not}):
		return keywords.Not
	}
	return &Schema{Not: keywords}
}

// AnyOf returns keywords that admit what any alternative does, or nil if one is nil.
func AnyOf(alternatives ...*Schema) *Schema {
	either := &Schema{}
	for _, alternative := range alternatives {
		if alternative == nil {
			return nil
		}
		either.AnyOf = append(either.AnyOf, *alternative)
	}
	return either
}
