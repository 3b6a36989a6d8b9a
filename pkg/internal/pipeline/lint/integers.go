package lint

import (
	"math"
	"strconv"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkIntegers warns about an int-or-string whose pattern limits its strings, while nothing limits its integers.
func (p prober) checkIntegers(n *rule.Node) {
	const least, most = int64(math.MinInt32), int64(math.MaxInt32)
	// A quantity's own pattern takes any integer as a string too.
	hasPattern := n.Schema.XIntOrString && p.keyword(n, "pattern") != nil
	if !hasPattern || p.accepts(n, strconv.FormatInt(least, 10)) || !p.accepts(n, least) || !p.accepts(n, most) {
		return
	}
	d := p.problems.Warnf(p.KeywordPos(n, "pattern"), diag.CodeUncheckedIntegers,
		"the pattern checks only strings, so %s takes any integer, such as %d", n, least)
	switch {
	case p.Package == nil:
		d.Fix = "add a minimum and a maximum, which check only integers"
	case n.Kind == rule.Quantity:
		d.Fix = "bound it by value, with +cel:range:min=...,max=..."
	default:
		d.Fix = "add +kubebuilder:validation:Minimum and Maximum, which check only integers; or use +cel:intOrString in its place"
	}
}
