package kube

import (
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/crdcel/crdcel/pkg/rule"
)

// UnusableBound names a keyword whose limit the number's own type and format cannot hold, or returns "". The server
// tests that on each write, and then refuses the value whatever it is.
func UnusableBound(s *rule.Schema) string {
	if s.Type != "integer" && s.Type != "number" {
		return ""
	}
	names := []string{"minimum", "maximum", "multipleOf"}
	for i, limit := range []*float64{s.Minimum, s.Maximum, s.MultipleOf} {
		if limit != nil && validate.IsValueValidAgainstRange(*limit, s.Type, s.Format, "", "") != nil {
			return names[i]
		}
	}
	return ""
}
