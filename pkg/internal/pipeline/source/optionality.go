package source

import (
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// optionality lists the markers that make a field optional or required. controller-tools heeds the first that it finds.
var optionality = []string{
	"+kubebuilder:validation:Optional", "+kubebuilder:validation:Required", "+optional", "+k8s:optional", "+required", "+k8s:required",
}

// checkOptionality warns about a field that is marked both optional and required.
func (p *packageReader) checkOptionality(f fieldDecl) {
	var marked []*schema.Keyword
	for _, name := range optionality {
		if i := slices.IndexFunc(f.Keywords, func(k *schema.Keyword) bool { return k.Text == name }); i >= 0 {
			marked = append(marked, f.Keywords[i])
		}
	}
	for _, k := range marked {
		if winner := marked[0]; !strings.EqualFold(k.Name, winner.Name) {
			d := p.Problems.Warnf(k.Pos, diag.CodePointlessMarker,
				"%s has no effect: %s on line %d wins, so the field is %s", k.Text, winner.Text, winner.Pos.Line, winner.Name)
			d.Fix, d.SuggestedFix = "remove this marker, or that one to make the field "+k.Name, report.Removal(k.Span)
		}
	}
}
