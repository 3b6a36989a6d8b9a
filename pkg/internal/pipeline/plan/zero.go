package plan

import (
	"encoding/json"
	"slices"
	"strings"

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

var zeroLiterals = map[rule.Kind]rule.Expr{
	rule.String: rule.Quote(""), rule.Integer: rule.Int(0), rule.IntOrString: rule.Int(0), rule.Number: rule.Term("0.0"),
	rule.Boolean: rule.False, rule.Bytes: rule.Term("b''"), rule.List: rule.Term("[]"), rule.Map: rule.Term("{}"),
}

// zeroable reports whether an absent field comes back from Go, and the server's defaulting, with a value or the reverse.
func (e *equality) zeroable(n *rule.Node) bool {
	if !n.IsField() {
		return false
	}
	if n.Schema.Default != nil {
		// The field is absent only together with its struct, which may come back as {}.
		_, isScalar := zeroLiteral(n)
		return isScalar && e.zeroable(n.Parent)
	}
	return e.version.Origin(n).Zeroable && n.Kind != rule.Time && n.Kind != rule.Opaque && !keepsUnknown(n)
}

func keepsUnknown(n *rule.Node) bool {
	return schema.KeepsUnknown(n) || n.Schema.XEmbeddedResource
}

// zeroLiteral returns the one value that stands for a zeroable field's absence, if there is only one.
func zeroLiteral(n *rule.Node) (rule.Expr, bool) {
	if n.Schema.Default == nil {
		zero, exists := zeroLiterals[n.Kind]
		return zero, exists
	}
	literal := rule.Literal{Text: string(n.Schema.Default.Raw)}
	literal.Quoted = strings.HasPrefix(literal.Text, `"`) && json.Unmarshal(n.Schema.Default.Raw, &literal.Text) == nil
	constant, err := literal.For(n)
	return constant.Expr, err == nil && n.Kind != rule.Quantity && n.Kind != rule.Duration
}

// blank is true when a value is unset, or a round trip cannot tell it from unset.
func (e *equality) blank(v rule.Value) rule.Expr {
	if _, single := zeroLiteral(v.Node); single && e.zeroable(v.Node) && v.Node.Elem == nil && isOptionalChain(v) {
		return e.isZero(rule.Bind(v.Node, e.orZero(v)))
	}
	return rule.Or(rule.Not(v.Set), e.isZero(v))
}

// isOptionalChain reports whether a value's presence is tested through its optional, so that orValue says it shorter.
func isOptionalChain(v rule.Value) bool { return v.Set.Is(v.Optional.Method("hasValue")) }

// isZero is blank for a value that is set.
func (e *equality) isZero(v rule.Value) rule.Expr {
	n := v.Node
	switch zero, single := zeroLiteral(n); {
	case !e.zeroable(n):
		return rule.False
	case n.Kind == rule.Struct:
		return e.isZeroStruct(v)
	case single && n.Kind == rule.Boolean:
		return rule.Iff(v.Expr, zero)
	case single && n.Elem == nil:
		return rule.Compare(v.Expr, "==", zero)
	}
	return rule.Not(v.Known().NonZero())
}

// isZeroStruct is true when all fields are blank. For a large struct, that would make a rule too long to review, so
// there it is true only for {} and for what Go and the defaults make of that.
func (e *equality) isZeroStruct(v rule.Value) rule.Expr {
	const mostFields = 12
	fields, counted := v.Node.Fields, rule.True
	if e.countFields(v.Node) > mostFields {
		fields = slices.DeleteFunc(slices.Clone(fields), func(field *rule.Node) bool {
			return field.Schema.Default == nil && !e.version.Origin(field).WritesZero
		})
		present := each(fields, func(field *rule.Node) rule.Expr {
			return rule.If(storedField(v.Known(), field).Set, rule.Int(1), rule.Int(0))
		})
		if len(present) == 0 {
			present = []rule.Expr{rule.Int(0)}
		}
		counted = rule.Compare(rule.Call("size", rule.Call("dyn", v.Expr)), "==", rule.Sum(present...))
	}
	return rule.And(counted, rule.And(each(fields, func(field *rule.Node) rule.Expr { return e.blank(storedField(v.Known(), field)) })...))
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
