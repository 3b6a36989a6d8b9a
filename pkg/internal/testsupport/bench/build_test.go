//go:build unix

package bench

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// BenchmarkColdBuild builds both tools with an empty build cache, as a CI job does. The modules are there already.
func BenchmarkColdBuild(b *testing.B) {
	var cpuSeconds []float64
	for _, program := range []string{"./cmd/crdcel", "sigs.k8s.io/controller-tools/cmd/controller-gen"} {
		binary := filepath.Join(b.TempDir(), "binary")
		u := command{dir: testkit.Root(), args: []string{"env", "GOCACHE=" + b.TempDir(), "go", "build", "-o", binary, program}}.run(b)
		info, err := os.Stat(binary)
		testkit.Must(b, err)
		b.Logf("%s: %.0f s of CPU, %.0f s in all, %d MB", program, u.cpuSeconds, u.seconds, info.Size()/1e6)
		cpuSeconds = append(cpuSeconds, u.cpuSeconds)
	}
	atMost(b, "the CPU time of the build over controller-gen's", cpuSeconds[0]/cpuSeconds[1], 2.2)
}
