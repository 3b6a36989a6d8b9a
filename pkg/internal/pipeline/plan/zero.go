package plan

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// storedField is Value.At for a stored object, which may be older than the rule that requires a field.
func storedField(v rule.Value, field *rule.Node) rule.Value {
	next := v.At(field)
	defaulted := field.Schema.Default != nil && !field.Schema.Nullable && !field.MissingFromDefault
	if !defaulted && (field.Required || !v.Set.Is(rule.True)) {
		next.Set = next.Optional.Method("hasValue")
	}
	return next
}

// zeroable reports whether a field's absence stands for a value: one that it comes back with from Go and the server's
// defaulting, or that Go leaves out. Here that value is called its zero, even where it is a default.
func (e *equality) zeroable(n *rule.Node) bool {
	switch {
	case !n.IsField():
		return false
	case n.Schema.Default != nil:
		// The field is absent only together with its struct, which may come back.
		return e.zeroable(n.Parent)
	}
	origin := e.version.Origin(n)
	// A default keeps a struct from being zero, so omitzero never leaves it out.
	neverOmitted := !origin.WritesZero && slices.ContainsFunc(n.Fields, e.version.HasNonZeroDefault)
	return origin.Zeroable && n.Kind != rule.Time && n.Kind != rule.Opaque && !neverOmitted
}

// zeroIsDefault reports whether the zero of a zeroable field is its default, and not that of its Go type.
func (e *equality) zeroIsDefault(n *rule.Node) bool {
	origin := e.version.Origin(n)
	return n.Schema.Default != nil && (!origin.WritesZero || origin.InPointer)
}

// standsForDefault reports whether a struct's absence stands for its own default.
func (e *equality) standsForDefault(n *rule.Node) bool {
	return n.Kind == rule.Struct && e.zeroIsDefault(n) && e.zeroable(n)
}

var zeroLiterals = map[rule.Kind]rule.Expr{
	rule.String: rule.Quote(""), rule.Integer: rule.Int(0), rule.IntOrString: rule.Int(0), rule.Number: rule.Term("0.0"),
	rule.Boolean: rule.False, rule.List: rule.Term("[]"), rule.Map: rule.Term("{}"),
}

// zeroLiteral returns a zeroable field's zero, if that has one spelling as a literal.
func (e *equality) zeroLiteral(n *rule.Node) (rule.Expr, bool) {
	zero, exists := zeroLiterals[n.Kind]
	if !exists || !e.zeroIsDefault(n) {
		return zero, exists
	}
	constant, err := literalOf(schema.Default(n)).For(n)
	return constant.Expr, err == nil
}

// orZero returns a value that is safe to read: itself, itself or its zero, or else an optional.
func (e *equality) orZero(v rule.Value) rule.Expr {
	if v.Set.Is(rule.True) {
		return v.Expr
	}
	if zero, hasLiteral := e.zeroLiteral(v.Node); hasLiteral && e.zeroable(v.Node) {
		return v.Optional.Method("orValue", zero)
	}
	return v.Optional
}

// blank is true when a value is unset, or a round trip cannot tell it from unset.
func (e *equality) blank(v rule.Value) rule.Expr { return e.blankFor(v, celexpr.Whole) }

// blankFor is blank for a check that has some access to the value.
func (e *equality) blankFor(v rule.Value, access celexpr.Access) rule.Expr {
	if _, single := e.zeroLiteral(v.Node); single && e.zeroable(v.Node) && v.Node.Elem == nil && isOptionalChain(v) {
		return e.isZero(rule.Bind(v.Node, e.orZero(v)), access)
	}
	return rule.Or(rule.Not(v.Set), e.isZero(v, access))
}

// isOptionalChain reports whether a value's presence is tested through its optional, so that orValue says it shorter.
func isOptionalChain(v rule.Value) bool { return v.Set.Is(v.Optional.Method("hasValue")) }

// samePresence is true when two values are both set or both unset, or the one that is set is a zero.
func (e *equality) samePresence(a, b rule.Value) rule.Expr {
	if !e.zeroable(a.Node) {
		return rule.Iff(a.Set, b.Set)
	}
	return rule.If(a.Set, rule.Or(b.Set, e.isZero(a, celexpr.Tested)), e.blankFor(b, celexpr.Tested))
}

// isNotCreated is samePresence for a struct that holds the check's subject. Go's zero does not count as creating it.
// That is told by the number of fields alone, so that a guard names no field that its check does not read. It lets
// nothing new in: once Go's zero is stored, its other fields can be edited anyway.
func (e *equality) isNotCreated(now, old rule.Value) rule.Expr {
	zero, arrives := e.version.ArrivalWithSiblings(now.Node).(map[string]any)
	if !arrives || !e.zeroable(now.Node) {
		return rule.Iff(now.Set, old.Set)
	}
	most := len(zero)
	for _, field := range now.Node.Fields {
		if e.version.ArrivesAsNull(field) {
			most++
		}
	}
	atMost := "<="
	if most == 0 {
		atMost = "=="
	}
	return rule.Or(old.Set, rule.Not(now.Set), rule.Compare(fieldCount(now), atMost, rule.Int(int64(most))))
}

func fieldCount(v rule.Value) rule.Expr { return rule.Call("size", rule.Call("dyn", v.Expr)) }

// isZero is blank for a value that is set.
func (e *equality) isZero(v rule.Value, access celexpr.Access) rule.Expr {
	n := v.Node
	switch zero, single := e.zeroLiteral(n); {
	case !e.zeroable(n):
		return rule.False
	case single && n.Kind == rule.Boolean:
		return rule.Iff(v.Expr, zero)
	case single && n.Elem == nil:
		return rule.Compare(v.Expr, "==", zero)
	case e.zeroIsDefault(n):
		return e.isValue(v.Known(), schema.Default(n), access == celexpr.Whole)
	case n.Kind == rule.Struct:
		return e.isZeroStruct(v.Known(), access)
	case (n.Kind == rule.Quantity || n.Kind == rule.Duration) && (e.forUpdate && n == e.subject || !e.version.Origin(n).WritesZero):
		// Any spelling of zero is dropped by Go, or is as good as removing the field.
		return rule.Or(rule.Not(v.Known().NonZero()), e.isScalar(v.Known(), literalOf("0")))
	}
	return rule.Not(v.Known().NonZero())
}

// isZeroStruct is true when all fields of a struct are blank. If only its presence is read, or listing them all would
// make a rule too long to review, it is true only for {} and for what Go and the defaults make of that. A struct that Go
// leaves out is never taken that way, because any spelling of its zero disappears.
func (e *equality) isZeroStruct(v rule.Value, access celexpr.Access) rule.Expr {
	const mostFields = 12
	n, fields, counted := v.Node, v.Node.Fields, rule.True
	omitted := !e.version.Origin(n).WritesZero
	listed := omitted && e.precision.above(notInStructs)
	if omitted && !listed {
		note(&e.approximated, n)
	}
	// A null counts as a field, and CEL cannot tell it from an absent one.
	countable := !listed && !slices.ContainsFunc(fields, func(field *rule.Node) bool { return field.Schema.Nullable })
	if (access == celexpr.Tested || e.countFields(n) > mostFields) && countable || len(fields) == 0 {
		fields = slices.DeleteFunc(slices.Clone(fields), func(field *rule.Node) bool { return !e.version.Arrives(field) })
		counted = rule.Compare(fieldCount(v), "==", rule.Sum(each(fields, func(field *rule.Node) rule.Expr {
			return rule.If(storedField(v, field).Set, rule.Int(1), rule.Int(0))
		})...))
	}
	return rule.And(counted, rule.And(each(fields, func(field *rule.Node) rule.Expr { return e.blankFor(storedField(v, field), access) })...))
}

func (e *equality) countFields(n *rule.Node) int {
	count := len(n.Fields)
	for _, field := range n.Fields {
		if e.zeroable(field) {
			count += e.countFields(field)
		}
	}
	return count
}
