package lint

import (
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/roundtrip"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

const decodableFix = "add +cel:decodable to the field, or once to the package"

// checkDecodable warns about a value that the server stores, and that Go then cannot decode.
func (p prober) checkDecodable(n *rule.Node) {
	values, goType := roundtrip.Undecodable(n)
	if field, stored := p.firstStored(n, values); field != nil {
		d := p.problems.Warnf(field.Pos, diag.CodeUndecodable,
			"the server stores %#v in %s, which Go cannot decode as %s, so one such object stops every list and watch of its kind",
			stored, n, goType)
		d.Fix, d.SuggestedFix = decodableFix, report.Addition(field, markers.New("decodable").String())
	}
}

// checkDuration is the part of checkDecodable that is on by default, because people do write 90d.
func (p prober) checkDuration(n *rule.Node) {
	if n.GoType != "Duration" {
		return
	}
	isParsedAbove := func(e plan.Entry) bool {
		return e.Host != n && e.Check.Holds != nil && schema.Contains(e.Host, n) && e.Check.Inputs()[n] == celexpr.Whole
	}
	if field, stored := p.firstStored(n, []any{"90d"}); field != nil && !slices.ContainsFunc(p.Entries, isParsedAbove) {
		d := p.problems.Warnf(field.Pos, diag.CodeUndecodable,
			"%s in %s: the server stores %q, which Go cannot decode, and one such object stops every list and watch of its kind",
			report.UncheckedDuration, n, stored)
		d.Fix, d.SuggestedFix = decodableFix, report.Addition(field, markers.New("decodable").String())
	}
}

// firstStored returns the first of some values that a user can store in a node, and the user's field that holds the node. That is nil
// if there is no such value, or if the field has come up before. A status subresource is written from Go, and so holds none.
func (p prober) firstStored(n *rule.Node, values []any) (field *schema.Decl, stored any) {
	isCheckedAbove := func(e plan.Entry) bool { return e.Check.Subject == n && e.Check.Undecodable && e.Host != n }
	if values == nil || p.UnderStatus(n) || slices.ContainsFunc(p.Entries, isCheckedAbove) {
		return nil, nil
	}
	if field, _ = p.ownField(n); field == nil || p.undecodable[field] {
		return nil, nil
	}
	i := slices.IndexFunc(values, func(value any) bool { return p.accepts(n, value) })
	if i < 0 {
		return nil, nil
	}
	p.undecodable[field] = true
	return field, values[i]
}
