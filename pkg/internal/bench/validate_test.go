//go:build unix && e2e

package bench

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testkit"
)

const nodeFeatureRule = `---
apiVersion: nfd.example.com/v1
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

func writeRules(b *testing.B, count int) string {
	path := filepath.Join(b.TempDir(), "rules.yaml")
	file, err := os.Create(path)
	testkit.Must(b, err)
	out := bufio.NewWriter(file)
	for i := range count {
		_, _ = fmt.Fprintf(out, nodeFeatureRule, i) // Flush reports it.
	}
	testkit.Must(b, out.Flush())
	testkit.Must(b, file.Close())
	return path
}

func BenchmarkValidate(b *testing.B) {
	const objects, sample = 10_000, 500
	crds := filepath.Join(testkit.Root(), "testdata", "examples", "nfd", "crds")
	u := medians(b, 3,
		crdcel("", "validate", "--crds", crds, writeRules(b, objects)),
		crdcel("", "validate", "--crds", crds, writeRules(b, 10*objects)))

	server := testkit.StartAPIServer(b)
	kubectl := func(args ...string) command {
		return command{args: append([]string{
			filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"), "--cache-dir", b.TempDir(),
			"--server", server.URL, "--token", server.Token, "--insecure-skip-tls-verify",
		}, args...)}
	}
	kubectl("create", "-f", crds).run(b)
	kubectl("wait", "--for=condition=Established", "-f", crds).run(b)
	theirs := medians(b, 3, kubectl("create", "--dry-run=server", "-f", writeRules(b, sample)))[0]

	speedUp := theirs.seconds / sample / (u[0].seconds / objects)
	b.Logf("10,000 objects: %.2f s, %.1f cores, %.0f MiB; 100,000: %.2f s, %.0f MiB; kubectl on 500: %.2f s",
		u[0].seconds, u[0].cpuSeconds/u[0].seconds, u[0].mebibytes, u[1].seconds, u[1].mebibytes, theirs.seconds)
	b.ReportMetric(speedUp, "times-kubectl")
	atMost(b, "the time for an object, over kubectl's", 1/speedUp, 1.0/20)
	atMost(b, "the wall time over the CPU time", u[0].seconds/u[0].cpuSeconds, 0.7)
	atMost(b, "the memory in MiB", max(u[0].mebibytes, u[1].mebibytes), 300)
	atMost(b, "the growth of time", u[1].seconds/u[0].seconds, 12)
	atMost(b, "the growth of memory", u[1].mebibytes/u[0].mebibytes, 1.25)
}
