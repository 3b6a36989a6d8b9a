package lint

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/roundtrip"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkDecodable warns about a value that the server stores, and that Go then cannot decode. A status subresource is
// written from Go, and so holds none.
func (p prober) checkDecodable(n *rule.Node) {
	values, goType := roundtrip.Undecodable(n)
	isCheckedAbove := func(e plan.Entry) bool { return e.Check.Subject == n && e.Check.Undecodable && e.Host != n }
	if values == nil || p.UnderStatus(n) || slices.ContainsFunc(p.Entries, isCheckedAbove) {
		return
	}
	field, _ := p.ownField(n)
	if field == nil || p.undecodable[field] {
		return
	}
	if i := slices.IndexFunc(values, func(value any) bool { return p.accepts(n, value) }); i >= 0 {
		p.undecodable[field] = true
		p.problems.Warnf(field.Pos, diag.CodeUndecodable,
			"the server stores %#v in %s, which Go cannot decode as %s, so one such object stops every list and watch of its kind",
			values[i], n, goType).
			Fix = "add +cel:decodable to the field, or once to the package"
	}
}
