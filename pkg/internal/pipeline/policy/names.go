package policy

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Policies returns the validations as a policy that refuses and one that warns, as far as there are any.
func (p Plan) Policies(crd, version string) []schema.Policy {
	var policies []schema.Policy
	for _, action := range []string{"deny", "warn"} {
		name := nameOf(crd, "."+version+"."+action)
		policy := schema.Policy{Name: name, Binding: name, Version: version, Warns: action == "warn"}
		for _, v := range p {
			if v.Check.Warns == policy.Warns {
				policy.Validations = append(policy.Validations, v.PolicyRule)
			}
		}
		if policy.Validations != nil {
			policies = append(policies, policy)
		}
	}
	return policies
}

// nameOf returns the name of a CRD with a suffix. Where that is too long, a hash stands for the end of the CRD's name.
func nameOf(crd, suffix string) string {
	if len(crd+suffix) <= validation.DNS1123SubdomainMaxLength {
		return crd + suffix
	}
	suffix = fmt.Sprintf("-%.5x%s", sha256.Sum256([]byte(crd)), suffix)
	return strings.TrimRight(crd[:validation.DNS1123SubdomainMaxLength-len(suffix)], ".") + suffix
}
