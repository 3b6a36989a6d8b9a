package roundtrip

import (
	"maps"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// scalarZeros are the zero values as Go writes them.
var scalarZeros = map[rule.Kind]any{
	rule.String: "", rule.Integer: int64(0), rule.Number: int64(0), rule.Boolean: false,
	rule.IntOrString: int64(0), rule.Quantity: "0", rule.Duration: "0s",
}

// StoredZero returns, as decoded JSON, what the server stores in a field that a Go client has left unset. That is the zero
// if Go writes it, else the default, else nil. For example, an int32 with no omitempty gives 0.
func (c Client) StoredZero(field *rule.Node) any {
	switch {
	case !c.WritesZero(field):
		return schema.Default(field)
	case c.isPlainText(field):
		return ""
	case field.Kind != rule.Struct:
		return scalarZeros[field.Kind]
	}
	return c.ZeroStruct(field)
}

// ZeroStruct returns what the server stores when Go writes a struct with no field set.
func (c Client) ZeroStruct(n *rule.Node) map[string]any {
	fields := map[string]any{}
	for _, inner := range n.Fields {
		switch {
		case !c.IsInZeroStruct(inner):
		case c.field(inner).InPointer:
			fields[inner.Name] = schema.Default(inner)
		default:
			fields[inner.Name] = c.StoredZero(inner)
		}
	}
	return fields
}

// HasStoredZero reports whether StoredZero is not nil, without building a struct's.
func (c Client) HasStoredZero(field *rule.Node) bool {
	return field.Kind == rule.Struct && c.WritesZero(field) || c.StoredZero(field) != nil
}

// IsInZeroStruct reports whether the StoredZero of a field's struct has the field.
func (c Client) IsInZeroStruct(field *rule.Node) bool {
	if c.field(field).InPointer {
		return schema.Default(field) != nil
	}
	return c.HasStoredZero(field)
}

// IsNullInZeroStruct reports whether the server stores a null in a field when Go writes the zero of its struct.
func (c Client) IsNullInZeroStruct(field *rule.Node) bool {
	return field.Schema.Nullable && !c.HasOmitTag(field) && !c.field(field).InPointer && !c.WritesZero(field)
}

// AbsenceHasValue reports whether an absent field means the same as some value, because a round trip can turn one into
// the other. That value is the default if AbsenceIsDefault, and else the zero.
func (c Client) AbsenceHasValue(n *rule.Node) bool {
	switch {
	case !n.IsField():
		return false
	case n.Schema.Default != nil:
		// The field is absent only together with its struct, which may come back.
		return c.AbsenceHasValue(n.Parent)
	case n.Kind == rule.Time:
		return c.writesZeroTimeAsNull(n)
	case (n.Elem != nil || n.Kind == rule.Bytes) && !c.field(n).OmitEmpty && !c.EmptyIsUnset:
		return false // Go's zero is nil, and it writes an empty one back.
	}
	// A default keeps a struct from being zero, so omitzero never leaves it out.
	neverOmitted := !c.WritesZero(n) && slices.ContainsFunc(n.Fields, c.hasNonZeroDefault)
	return c.ReadsAbsentAsZero(n) && n.Kind != rule.Opaque && !c.isPlainText(n) && !neverOmitted
}

// AbsenceIsDefault reports whether an absent field comes back with its default, because Go does not write its zero.
func (c Client) AbsenceIsDefault(n *rule.Node) bool {
	return n.Schema.Default != nil && !c.AlwaysWrites(n)
}

// hasNonZeroDefault reports whether Go decodes a field's default to anything but the zero of its type.
func (c Client) hasNonZeroDefault(field *rule.Node) bool {
	if field.Schema.Default == nil {
		return false
	}
	if !c.ReadsAbsentAsZero(field) || c.field(field).InPointer {
		return true
	}
	isNonZero := func(value any) bool { return value != "" && value != int64(0) && value != false }
	value := schema.Default(field)
	if fields, isObject := value.(map[string]any); isObject && field.Kind == rule.Struct {
		return slices.ContainsFunc(slices.Collect(maps.Values(fields)), isNonZero)
	}
	return isNonZero(value)
}
