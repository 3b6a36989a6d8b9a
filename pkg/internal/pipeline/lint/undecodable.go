package lint

import (
	"math"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/rule"
)

func pastRange(low, high int64) []any { return []any{high + 1, low - 1} }

// undecodable holds, by Go type, values of the right JSON type that Go refuses to decode.
var undecodable = map[string][]any{
	"int8": pastRange(math.MinInt8, math.MaxInt8), "int16": pastRange(math.MinInt16, math.MaxInt16), "int32": pastRange(math.MinInt32, math.MaxInt32),
	"uint8": pastRange(0, math.MaxUint8), "uint16": pastRange(0, math.MaxUint16), "uint32": pastRange(0, math.MaxUint32),
	"uint64": {int64(-1)}, "uint": {int64(-1)}, "float32": {1e39},
	"IntOrString": pastRange(math.MinInt32, math.MaxInt32),
	"Quantity":    {"1e1.5"},
	"Duration":    {"1d", "soon", "9999999h"},
	"Time":        {"2026-01-02t03:04:05z"},
	"MicroTime":   {"2026-01-02T03:04:05Z"},
}

// checkDecodable warns about a value that the server stores, and that Go then cannot decode. A status subresource is
// written from Go, and so holds none.
func (p prober) checkDecodable(n *rule.Node) {
	goType := n.GoType
	if n.Kind == rule.Quantity {
		goType = "Quantity"
	}
	values := undecodable[goType]
	if values == nil || p.UnderStatus(n) || slices.ContainsFunc(p.Entries, func(e plan.Entry) bool { return e.Check.Subject == n && e.Check.Undecodable && e.Host != n }) {
		return
	}
	field, _ := p.ownField(n)
	if field == nil || p.undecodable[field] {
		return
	}
	if i := slices.IndexFunc(values, func(value any) bool { return p.accepts(n, value) }); i >= 0 {
		p.undecodable[field] = true
		p.problems.Warnf(field.Pos, diag.CodeUndecodable, "the server stores %#v in %s, which Go cannot decode as %s, so one such object stops every list and watch of its kind", values[i], n, goType).
			Fix = "add +cel:decodable to the field, or once to the package"
	}
}
