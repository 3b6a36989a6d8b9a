package lint

import (
	"fmt"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkBounds warns about a bound that its number's format cannot hold, with which no value is valid.
func (v plannedVersion) checkBounds(n *rule.Node) {
	if n.Kind != rule.Integer && n.Kind != rule.Number {
		return
	}
	s := *v.Keywords.Of(n)
	keyword := kube.UnusableBound(&s)
	if keyword == "" {
		return
	}
	servers, format, fix := fmt.Sprintf("Kubernetes %s and later", kube.NumberFormats.Since), s.Format, v.formatFix(n)
	if s.Format = ""; kube.UnusableBound(&s) != "" {
		servers, format, fix = "the server", "int64", "remove it, or make it a whole number that an int64 holds even when rounded to a float64"
		keyword = kube.UnusableBound(&s)
	}
	v.problems.Warnf(v.KeywordPos(n, keyword), diag.CodeBoundOutsideFormat,
		"the %s of %s is outside the format %s, so on %s no value is valid", keyword, n, format, servers).Fix = fix
}

func (v plannedVersion) formatFix(n *rule.Node) string {
	wider := map[rule.Kind]string{rule.Integer: "int64", rule.Number: "double"}[n.Kind]
	switch {
	case v.Package == nil:
		return "set the format " + wider + ", or narrow the bound"
	case n.GoType == "uint32" && n.IsField():
		return "add +kubebuilder:validation:Format=int64 beside it"
	case n.Kind == rule.Integer:
		return "make the Go type int64, or narrow the bound"
	}
	return "take the format off, or narrow the bound"
}
