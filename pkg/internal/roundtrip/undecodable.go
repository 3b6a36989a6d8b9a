package roundtrip

import (
	"math"

	"github.com/crdcel/crdcel/pkg/rule"
)

func pastRange(low, high int64) []any { return []any{high + 1, low - 1} }

// undecodable holds, by Go type, values of the right JSON type that Go refuses to decode.
var undecodable = map[string][]any{
	"int8": pastRange(math.MinInt8, math.MaxInt8), "int16": pastRange(math.MinInt16, math.MaxInt16),
	"int32": pastRange(math.MinInt32, math.MaxInt32),
	"uint8": pastRange(0, math.MaxUint8), "uint16": pastRange(0, math.MaxUint16), "uint32": pastRange(0, math.MaxUint32),
	"uint64": {int64(-1)}, "uint": {int64(-1)}, "float32": {1e39},
	"IntOrString": pastRange(math.MinInt32, math.MaxInt32),
	"Quantity":    {"1e1.5"},
	"Duration":    {"1d", "soon", "9999999h"},
	"Time":        {"2026-01-02t03:04:05z"},
	"MicroTime":   {"2026-01-02T03:04:05Z"},
}

// Undecodable returns some values that a node's schema may admit although Go cannot decode them, and the Go type.
func Undecodable(n *rule.Node) (values []any, goType string) {
	if goType = n.GoType; n.Kind == rule.Quantity {
		goType = "Quantity"
	}
	return undecodable[goType], goType
}
