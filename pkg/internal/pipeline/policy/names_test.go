package policy

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
)

func TestNamesAreValidAndDistinct(t *testing.T) {
	seen := map[string]bool{}
	for length := 170; length <= 189; length++ {
		for _, last := range []string{"a", "b"} {
			crd := strings.Repeat("p", 63) + "." + strings.Repeat("g.", length)[:length-1] + last
			for _, suffix := range []string{".v1.warn", ".v1.deny", "." + strings.Repeat("v", 63) + ".warn"} {
				name := nameOf(crd, suffix)
				if problems := validation.IsDNS1123Subdomain(name); problems != nil || seen[name] || !strings.HasSuffix(name, suffix) {
					t.Errorf("%s: %v; seen before: %t", name, problems, seen[name])
				}
				seen[name] = true
			}
		}
	}
	// Clusters hold these names, so they must not change.
	if got, want := nameOf(strings.Repeat("a", 253), ".v1.warn"), strings.Repeat("a", 234)+"-32859a3ab6.v1.warn"; got != want {
		t.Errorf("got %s", got)
	}
}
