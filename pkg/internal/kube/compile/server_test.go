//go:build e2e

package compile_test

import (
	"errors"
	"io"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
)

// The server does not tell its estimate. So a rule that fits is tried on as many values as crdcel thinks fit the
// budget, and on one more.
func TestServerGivesTheSameVerdict(t *testing.T) {
	server := servers.StartAPIServer(t)
	var compiler compile.Compiler
	samples, verdicts := corpus(t), map[bool]int{}
	for _, s := range samples {
		counts := []int64{1}
		if once := compiler.Compile(s.target(server.Kube(), 1), s.rule()); once.Fits() && once.Cost > 0 && s.self != nil {
			most := int64(compile.RuleBudget / once.Cost)
			counts = []int64{most, most + 1}
		}
		for _, count := range counts {
			ours := compiler.Compile(s.target(server.Kube(), count), s.rule())
			refusal := server.DryRun(t.Context(), s.crd(count))
			// A server that panics on a rule drops the connection.
			if refusal != nil && !apierrors.IsInvalid(refusal) && !errors.Is(refusal, io.EOF) {
				t.Fatalf("%s: %v", s, refusal)
			}
			if verdicts[ours.Fits()]++; ours.Fits() != (refusal == nil) {
				t.Errorf("%s, on %d values\n    crdcel: %+v\n    server: %v", s, count, ours, refusal)
			}
		}
	}
	t.Logf("%d rules: %d CRDs accepted, %d refused", len(samples), verdicts[true], verdicts[false])
}
