// Package syntax is the one tree for CEL expressions, whether a person wrote them or a marker built them. Text becomes a
// tree in Parse, and a tree becomes text in a Dialect. Macros are not expanded: has(x) and list.all(x, ...) are calls.
package syntax

import (
	"hash/maphash"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	apiservercel "k8s.io/apiserver/pkg/cel"
)

// Kind is the form of an expression's outermost part.
type Kind int

// The kinds.
const (
	// Ident is a variable or a type.
	Ident Kind = iota
	Literal
	// Select is operand.name.
	Select
	// Call is a function or an operator.
	Call
	// Method is a call on the first operand.
	Method
	List
	// Map has each key before its value.
	Map
	// Message is a protobuf message, with the Ident of each field before its value.
	Message
)

// Bytes is the value of a bytes literal. The others are Null, bool, int64, uint64, float64 and string.
type Bytes string

// Null is the value of the literal null.
type Null struct{}

// Expr is an expression. Only New makes one, and it never changes afterwards.
type Expr struct {
	Kind Kind
	// Name is that of the variable, field, function, operator or message.
	Name string
	// Operands are the expressions directly inside. An && or || has two or more.
	Operands []*Expr
	// Value is set for a Literal.
	Value any
	// Optional holds the indexes of the items or entries that are written with a ?.
	Optional []int
	// Offset is the character of the parsed text at which the operator, name or literal stands.
	Offset int
	// Written marks the root of what a person wrote, inside which nothing is simplified.
	Written bool
	// OfBools marks an == whose operands are Booleans, and so can be simplified.
	OfBools bool
	// TestsPresence marks an && of a has() and a test that the field is not zero. It counts as reading only what has() does.
	TestsPresence bool
	// OfEntry marks an index, a selection or an "in" that is about a map's value at one key, which then counts as a field.
	OfEntry bool

	hash uint64
	// identifiers has a bit for each identifier inside, so that most searches for one can stop early.
	identifiers uint64
	length      int
}

var seed = maphash.MakeSeed()

// New completes an expression.
func New(e Expr) *Expr {
	type head struct {
		kind  Kind
		name  string
		value any
		// valueType tells 1 from 1u, which have the same hash.
		valueType reflect.Type
	}
	e.hash = maphash.Comparable(seed, head{e.Kind, e.plainName(), e.Value, reflect.TypeOf(e.Value)})
	e.identifiers, e.length = 0, e.ownLength()
	for _, index := range e.Optional {
		e.hash = maphash.Comparable(seed, [2]uint64{e.hash, uint64(index)}) //nolint:gosec // An index is not negative.
	}
	for _, operand := range e.terms() {
		e.hash = maphash.Comparable(seed, [2]uint64{e.hash, operand.hash})
	}
	for _, operand := range e.Operands {
		e.identifiers, e.length = e.identifiers|operand.identifiers, e.length+operand.length
	}
	if e.Kind == Ident {
		e.identifiers = bitOf(e.Name)
	}
	return &e
}

func bitOf(identifier string) uint64 { return 1 << (maphash.String(seed, identifier) % 64) }

// plainName is Name, without the escapes that CEL needs in a field's name.
func (e *Expr) plainName() string {
	if e.Kind == Select {
		return unescaped(e.Name)
	}
	return e.Name
}

func unescaped(name string) string {
	if strings.Contains(name, "__") {
		if plain, isValid := apiservercel.Unescape(name); isValid {
			return plain
		}
	}
	return name
}

// NewIdent returns a variable or a type.
func NewIdent(name string) *Expr { return New(Expr{Kind: Ident, Name: name}) }

// NewLiteral returns a constant.
func NewLiteral[T bool | int64 | float64 | string](value T) *Expr {
	return New(Expr{Kind: Literal, Value: value})
}

// NewCall returns a function's or an operator's call.
func NewCall(name string, operands ...*Expr) *Expr {
	return New(Expr{Kind: Call, Name: name, Operands: operands})
}

// NewList returns a list literal.
func NewList(items ...*Expr) *Expr { return New(Expr{Kind: List, Operands: items}) }

var freshVariables atomic.Uint64

// freshPrefix starts no name in CEL.
const freshPrefix = "@"

// NewVariable returns a variable that no other expression has. Substitute must replace it before anything is printed.
func NewVariable() *Expr {
	return NewIdent(freshPrefix + strconv.FormatUint(freshVariables.Add(1), 10))
}

// Key is equal for expressions that differ only in layout, quoting and the nesting of && and ||. It is a hash, which is
// valid within one process.
type Key uint64

// Key returns the expression's key.
func (e *Expr) Key() Key { return Key(e.hash) }

// Is reports whether two expressions have the same Key.
func (e *Expr) Is(other *Expr) bool { return e.hash == other.hash }

// Len returns about how long the expression's text is.
func (e *Expr) Len() int { return e.length }

// WithOperands returns a copy with other operands.
func (e *Expr) WithOperands(operands ...*Expr) *Expr {
	changed := *e
	changed.Operands = operands
	return New(changed)
}

// Substitute returns the expression with another in the place of a variable, wherever no macro has rebound that.
func (e *Expr) Substitute(variable string, value *Expr) *Expr {
	if !e.mayName(variable) {
		return e
	}
	if e.Kind == Ident && e.Name == variable {
		return value
	}
	operands := slices.Clone(e.Operands)
	for i, operand := range e.operandsThatSee(variable) {
		operands[i] = operand.Substitute(variable, value)
	}
	return e.WithOperands(operands...)
}

// Mentions reports whether the expression reads a variable.
func (e *Expr) Mentions(variable string) bool {
	mentions := func(operand *Expr) bool { return operand.Mentions(variable) }
	return e.mayName(variable) && (e.Kind == Ident && e.Name == variable || slices.ContainsFunc(e.operandsThatSee(variable), mentions))
}

// Names reports whether an identifier stands anywhere in the expression, even as the variable of a macro.
func (e *Expr) Names(identifier string) bool {
	names := func(operand *Expr) bool { return operand.Names(identifier) }
	return e.mayName(identifier) && (e.Kind == Ident && e.Name == identifier || slices.ContainsFunc(e.Operands, names))
}

func (e *Expr) mayName(identifier string) bool { return e.identifiers&bitOf(identifier) != 0 }

// operandsThatSee returns the first operands, as many as see a variable that is bound outside.
func (e *Expr) operandsThatSee(variable string) []*Expr {
	if variables, _ := e.Macro(); slices.Contains(variables, variable) {
		return e.Operands[:1]
	}
	return e.Operands
}

// Handle holds a tree out of sight. The public rule.Expr is defined as one, so that only crdcel can look inside.
type Handle struct{ tree *Expr }

// HandleOf wraps a tree.
func HandleOf(e *Expr) Handle { return Handle{e} }

// Tree unwraps it.
func (h Handle) Tree() *Expr { return h.tree }
