//go:build unix && e2e

package bench

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

const nodeFeatureRule = `---
apiVersion: %[2]s
kind: NodeFeatureRule
metadata:
  name: rule-%[1]d
spec:
  rules:
  - name: accelerator %[1]d
    labels:
      example.com/accelerator-%[1]d: "true"
    taints:
    - {key: example.com/accelerator, effect: NoSchedule}
    matchFeatures:
    - feature: pci.device
      matchExpressions:
        vendor: {op: In, value: ["10de", "8086"]}
        class: {op: InRegexp, value: ["^03"]}
  - name: recent kernel
    labels:
      example.com/kernel: recent
    matchAny:
    - matchFeatures:
      - feature: kernel.version
        matchExpressions:
          major: {op: Gt, value: ["5"]}
`

func writeRules(b *testing.B, apiVersion string, count int) string {
	path := filepath.Join(b.TempDir(), "rules.yaml")
	file, err := os.Create(path)
	testkit.Must(b, err)
	out := bufio.NewWriter(file)
	for i := range count {
		_, _ = fmt.Fprintf(out, nodeFeatureRule, i, apiVersion) // Flush reports it.
	}
	testkit.Must(b, out.Flush())
	testkit.Must(b, file.Close())
	return path
}

// BenchmarkValidate holds the targets to NFD's own CRD. It also measures the example's, whose per-item rules walk each
// object many times.
func BenchmarkValidate(b *testing.B) {
	const objects, sample = 10_000, 500
	server := servers.StartAPIServer(b)
	kubectl := func(args ...string) command {
		return command{args: append([]string{
			filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"), "--cache-dir", b.TempDir(),
			"--server", server.URL, "--token", server.Token, "--insecure-skip-tls-verify",
		}, args...)}
	}
	// race returns what crdcel takes for all objects, and how many times as fast as kubectl that is.
	race := func(crds, apiVersion string) (usage, float64) {
		kubectl("create", "-f", crds).run(b)
		kubectl("wait", "--for=condition=Established", "-f", crds).run(b)
		theirs := kubectl("create", "--dry-run=server", "-f", writeRules(b, apiVersion, sample)).run(b)
		ours := crdcel("", "validate", "--crds", crds, writeRules(b, apiVersion, objects)).run(b)
		speedUp := theirs.seconds / sample / (ours.seconds / objects)
		b.Logf("%s: 10,000 objects in %.2f s on %.1f cores and %.0f MiB; kubectl: 500 in %.2f s; %.0f times as fast",
			apiVersion, ours.seconds, ours.cpuSeconds/ours.seconds, ours.mebibytes, theirs.seconds, speedUp)
		return ours, speedUp
	}

	const upstream = "nfd.k8s-sigs.io/v1alpha1"
	crds := b.TempDir()
	crdcel(filepath.Join(testkit.Root(), "hack", "apis"), "crd", "paths="+nfdPackage, "output:dir="+crds).run(b)
	small, speedUp := race(crds, upstream)
	large := crdcel("", "validate", "--crds", crds, writeRules(b, upstream, 10*objects)).run(b)
	b.Logf("%s: 100,000 objects in %.2f s and %.0f MiB", upstream, large.seconds, large.mebibytes)
	race(filepath.Join(testkit.Root(), "testdata", "examples", "nfd", "crds"), "nfd.example.com/v1")

	b.ReportMetric(speedUp, "times-kubectl")
	atMost(b, "the time for an object, over kubectl's", 1/speedUp, 1.0/20)
	atMost(b, "the wall time over the CPU time", small.seconds/small.cpuSeconds, 0.7)
	atMost(b, "the memory in MiB", max(small.mebibytes, large.mebibytes), 300)
	atMost(b, "the growth of time", large.seconds/small.seconds, 12)
	atMost(b, "the growth of memory", large.mebibytes/small.mebibytes, 1.25)
}
