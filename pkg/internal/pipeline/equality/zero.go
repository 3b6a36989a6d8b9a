package equality

import (
	"slices"
	"time"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// In this file, the zero of a field is the value that its absence stands for. That may be its default.

// StoredField is Value.At for a stored object, which may be older than the rule that requires a field.
func StoredField(v rule.Value, field *rule.Node) rule.Value {
	next := v.At(field)
	defaulted := field.Schema.Default != nil && !field.Schema.Nullable && !field.MissingFromDefault
	if !defaulted && (field.Required || !v.Set.Is(rule.True)) {
		next.Set = next.Optional.Method("hasValue")
	}
	return next
}

// absentStructIsDefault reports whether a struct's absence stands for its own default.
func (b *Builder) absentStructIsDefault(n *rule.Node) bool {
	return n.Kind == rule.Struct && b.client.AbsenceIsDefault(n) && b.client.AbsenceHasValue(n)
}

var zeroLiterals = map[rule.Kind]rule.Expr{
	rule.String: rule.Quote(""), rule.Integer: rule.Int(0), rule.IntOrString: rule.Int(0), rule.Number: rule.Term("0.0"),
	rule.Boolean: rule.False, rule.List: rule.Term("[]"), rule.Map: rule.Term("{}"),
}

// zeroLiteral returns the value that a field's absence stands for, if a literal can spell that.
func (b *Builder) zeroLiteral(n *rule.Node) (rule.Expr, bool) {
	zero, exists := zeroLiterals[n.Kind]
	if !exists || !b.client.AbsenceIsDefault(n) {
		return zero, exists
	}
	constant, err := celexpr.LiteralOf(schema.Default(n)).For(n)
	return constant.Expr, err == nil
}

// orZero returns a value that is safe to read: itself, itself or its zero, or else an optional.
func (b *Builder) orZero(v rule.Value) rule.Expr {
	if v.Set.Is(rule.True) {
		return v.Expr
	}
	if zero, hasLiteral := b.zeroLiteral(v.Node); hasLiteral && b.client.AbsenceHasValue(v.Node) {
		return v.Optional.Method("orValue", zero)
	}
	return v.Optional
}

// isBlank is true when a value is unset, or a round trip cannot tell it from unset.
func (b *Builder) isBlank(v rule.Value) rule.Expr { return b.isBlankFor(v, celexpr.Whole) }

// isBlankFor is isBlank for a check that has some access to the value.
func (b *Builder) isBlankFor(v rule.Value, access celexpr.Access) rule.Expr {
	if _, hasLiteral := b.zeroLiteral(v.Node); hasLiteral && b.client.AbsenceHasValue(v.Node) && v.Node.Elem == nil && isOptionalChain(v) {
		return b.isZero(rule.Bind(v.Node, b.orZero(v)), access)
	}
	return rule.Or(rule.Not(v.Set), b.isZero(v, access))
}

// isOptionalChain reports whether a value's presence is tested through its optional, so that orValue says it shorter.
func isOptionalChain(v rule.Value) bool { return v.Set.Is(v.Optional.Method("hasValue")) }

// IsSet is true when a field is present, and holds no zero that is one value with its absence.
func IsSet(version *schema.Version, v rule.Value) rule.Expr {
	b := NewBuilder(Check{Version: version}, Options{})
	if !b.client.ZeroIsUnset(v.Node) {
		return v.Set
	}
	return b.isSet(v)
}

func (b *Builder) isSet(v rule.Value) rule.Expr {
	return celexpr.Presence(v.Set, rule.Not(b.isZero(v.Known(), celexpr.Whole)))
}

// SamePresence is true when an update neither sets nor unsets a field. A zero counts as unset if Go cannot tell it from that.
// Else two updates could set any field: the first to its zero, and the second to another value.
func (b *Builder) SamePresence(now, old rule.Value) rule.Expr {
	switch n := now.Node; {
	case b.client.ZeroIsUnset(n) && b.countFields(n) > mostFields && b.client.WritesZero(n):
		// Not every spelling of this zero is recognised, so Go's rewriting can seem to unset it.
		return rule.If(b.isSet(old), now.Set, rule.Not(b.isSet(now)))
	case b.client.ZeroIsUnset(n) && b.client.WritesZero(n) && !b.client.AlwaysWrites(n):
		// Go adds this zero beside its siblings, and never takes it away.
		return rule.And(rule.Iff(b.isSet(now), b.isSet(old)), rule.Or(now.Set, rule.Not(old.Set)))
	case b.client.ZeroIsUnset(n):
		return rule.Iff(b.isSet(now), b.isSet(old))
	case b.client.AbsenceHasValue(n) && n.Schema.Default != nil:
		return rule.If(now.Set, rule.Or(old.Set, b.isZero(now, celexpr.Tested)), b.isBlankFor(old, celexpr.Tested))
	}
	return rule.Iff(now.Set, old.Set)
}

// samePresenceIgnoringZero is false only when an update creates a struct with more in it than Go's zero has. For example,
// if Go writes an unset struct as {"port": 0}, then a new struct with one field passes, and one with two does not.
//
// It counts fields, so that a guard names none that its check does not read. That lets nothing new in: once Go's zero is
// stored, its other fields can be edited anyway.
func (b *Builder) samePresenceIgnoringZero(now, old rule.Value) rule.Expr {
	zero, isStored := b.client.StoredZero(now.Node).(map[string]any)
	if !isStored || !b.client.AbsenceHasValue(now.Node) {
		return rule.Iff(now.Set, old.Set)
	}
	most := len(zero)
	for _, field := range now.Node.Fields {
		if b.client.IsNullInZeroStruct(field) {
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

// isZero is isBlank for a value that is set.
func (b *Builder) isZero(v rule.Value, access celexpr.Access) rule.Expr {
	n := v.Node
	switch zero, hasLiteral := b.zeroLiteral(n); {
	case !b.client.AbsenceHasValue(n):
		return rule.False
	case hasLiteral && n.Kind == rule.Boolean:
		return rule.Iff(v.Expr, zero)
	case hasLiteral && n.Elem == nil:
		return rule.Compare(v.Expr, "==", zero)
	case b.client.AbsenceIsDefault(n):
		return b.isValue(v.Known(), schema.Default(n), access == celexpr.Whole)
	case n.Kind == rule.Struct:
		return b.isZeroStruct(v.Known(), access)
	case n.Kind == rule.Time:
		return rule.Compare(v.Expr, "==", rule.Call("timestamp", rule.Quote(time.Time{}.Format(time.RFC3339))))
	case n.Kind == rule.Quantity, n.Kind == rule.Duration:
		// Zero has many spellings, such as 0m.
		return rule.Or(rule.Not(v.Known().NonZero()), b.isScalar(v.Known(), celexpr.LiteralOf("0")))
	}
	return rule.Not(v.Known().NonZero())
}

// mostFields is as many as the test for a zero struct lists, if it can count them instead.
const mostFields = 12

// isZeroStruct is true when all fields of a struct are blank.
//
// That is long for a wide struct, and needless if only its presence is read. There it tests the fields of Go's zero, and
// counts to see that there are no others. So {"name": ""} is then not zero, if Go writes the zero as {}.
func (b *Builder) isZeroStruct(v rule.Value, access celexpr.Access) rule.Expr {
	n, fields, hasNoOthers := v.Node, v.Node.Fields, rule.True
	// If Go leaves the struct out, every spelling of its zero disappears, so counting is not exact.
	isOmitted := !b.client.WritesZero(n)
	mustList := isOmitted && b.isFinerThan(StructsAsStored)
	if isOmitted && !mustList {
		note(&b.AsStored, n)
	}
	// A null counts as a field, and CEL cannot tell it from an absent one.
	canCount := !mustList && !slices.ContainsFunc(fields, func(field *rule.Node) bool { return field.Schema.Nullable })
	if (access == celexpr.Tested || b.countFields(n) > mostFields) && canCount || len(fields) == 0 {
		fields = slices.DeleteFunc(slices.Clone(fields), func(field *rule.Node) bool { return !b.client.IsInZeroStruct(field) })
		oneIfSet := func(field *rule.Node) rule.Expr { return rule.If(StoredField(v, field).Set, rule.Int(1), rule.Int(0)) }
		hasNoOthers = rule.Compare(fieldCount(v), "==", rule.Sum(lists.Map(fields, oneIfSet)...))
	}
	isBlank := func(field *rule.Node) rule.Expr { return b.isBlankFor(StoredField(v, field), access) }
	return rule.And(hasNoOthers, rule.And(lists.Map(fields, isBlank)...))
}

func (b *Builder) countFields(n *rule.Node) int {
	count := len(n.Fields)
	for _, field := range n.Fields {
		if b.client.AbsenceHasValue(field) {
			count += b.countFields(field)
		}
	}
	return count
}
