//go:build unix

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

const (
	monitoring = "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring"
	nfdPackage = "sigs.k8s.io/node-feature-discovery/api/nfd/v1alpha1"
)

var apis = [][2]string{
	{"Gateway API", "sigs.k8s.io/gateway-api/apis/v1;sigs.k8s.io/gateway-api/apis/v1beta1"},
	{"prometheus-operator", monitoring + "/v1;" + monitoring + "/v1alpha1"},
	{"Cluster API", "sigs.k8s.io/cluster-api/api/core/v1beta2"},
	{"KWOK", "sigs.k8s.io/kwok/pkg/apis/v1alpha1"},
	{"NFD", nfdPackage},
}

func BenchmarkBesideControllerGen(b *testing.B) {
	module := filepath.Join(testkit.Root(), "hack", "apis")
	var ours, theirs float64
	for _, api := range apis {
		folders := []string{b.TempDir(), b.TempDir()}
		args := func(folder string) []string {
			return []string{"crd:allowDangerousTypes=true", "paths=" + api[1], "output:crd:dir=" + folder}
		}
		commands := []command{crdcel(module, args(folders[0])...), {dir: module, args: append([]string{filepath.Join(testkit.Root(), "bin", "controller-gen")}, args(folders[1])...)}}
		for i := range commands {
			commands[i].empty = folders[i]
		}
		u := medians(b, 21, commands...)
		command{args: []string{"diff", "-rq", folders[0], folders[1]}}.run(b)
		b.Logf("%-20s %.2f s against %.2f s (%.2fx), %.0f MiB against %.0f MiB (%.2fx)", api[0],
			u[0].seconds, u[1].seconds, u[0].seconds/u[1].seconds, u[0].mebibytes, u[1].mebibytes, u[0].mebibytes/u[1].mebibytes)
		atMost(b, "the time ratio of "+api[0], u[0].seconds/u[1].seconds, 1.10)
		atMost(b, "the memory ratio of "+api[0], u[0].mebibytes/u[1].mebibytes, 1.5)
		ours, theirs = ours+u[0].seconds, theirs+u[1].seconds
	}
	b.ReportMetric(ours/theirs, "time-ratio")
	atMost(b, "the total time ratio", ours/theirs, 0.75)
}

func BenchmarkReferenceAndJSONSchema(b *testing.B) {
	module := filepath.Join(testkit.Root(), "hack", "apis")
	var with, without float64
	for _, api := range apis {
		commands := []command{crdcel(module), crdcel(module, "docs", "jsonschema")}
		for i := range commands {
			commands[i].empty = b.TempDir()
			commands[i].args = append(commands[i].args, "crd:allowDangerousTypes=true", "paths="+api[1], "output:dir="+commands[i].empty)
		}
		u := medians(b, 21, commands...)
		b.Logf("%-20s %.2f s against %.2f s (%.2fx)", api[0], u[1].seconds, u[0].seconds, u[1].seconds/u[0].seconds)
		without, with = without+u[0].seconds, with+u[1].seconds
	}
	b.ReportMetric(with/without, "time-ratio")
	atMost(b, "the total time ratio", with/without, 1.3)
}

func BenchmarkMigrate(b *testing.B) {
	const paths = "paths=sigs.k8s.io/gateway-api/apis/...;sigs.k8s.io/gateway-api/apisx/..."
	u := medians(b, 5, crdcel(filepath.Join(testkit.Root(), "hack", "apis"), "migrate", paths))[0]
	b.Logf("Gateway API: %.2f s, %.0f MiB", u.seconds, u.mebibytes)
	atMost(b, "the time", u.seconds, 5)
}

// manyKinds returns an API whose kinds have 40 markers each. No two have the same rule, so that none is compiled once
// for all.
func manyKinds(count int) map[string]string {
	var source strings.Builder
	source.WriteString("// +groupName=example.com\npackage v1\n\nimport metav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"\n")
	for kind := range count {
		fmt.Fprintf(&source, "\ntype Kind%[1]d struct {\n\tmetav1.TypeMeta 'json:\",inline\"'\n\tmetav1.ObjectMeta 'json:\"metadata\"'\n"+
			"\tSpec Spec%[1]d 'json:\"spec\"'\n}\n\ntype Spec%[1]d struct {\n", kind)
		for group := range 8 {
			fmt.Fprintf(&source, `	// +cel:range:min=1,max=9%[1]s
	// +cel:atMost=high%[1]s
	Low%[1]s *int32 'json:"low%[1]s,omitempty"'
	// +cel:notIn=%[1]s
	High%[1]s *int32 'json:"high%[1]s,omitempty"'
	// +kubebuilder:validation:MaxLength=63
	// +cel:immutable
	Name%[1]s string 'json:"name%[1]s,omitempty"'
`, fmt.Sprintf("%d%d", kind+1, group))
		}
		source.WriteString("}\n")
	}
	return map[string]string{"v1/types.go": strings.ReplaceAll(source.String(), "'", "`")}
}

func BenchmarkGrowth(b *testing.B) {
	var commands []command
	for _, count := range []int{50, 500} {
		c := crdcel(testkit.Module(b, manyKinds(count)), "--strict", "crd", "paths=./...", "output:dir=out")
		c.empty = filepath.Join(c.dir, "out")
		commands = append(commands, c)
	}
	u := medians(b, 3, commands...)
	if written, _ := os.ReadDir(commands[1].empty); len(written) != 500 {
		b.Fatalf("%d CRDs from 500 kinds", len(written))
	}
	b.Logf("50 kinds: %.2f s, %.0f MiB; 500 kinds: %.2f s, %.0f MiB", u[0].seconds, u[0].mebibytes, u[1].seconds, u[1].mebibytes)
	atMost(b, "the growth of time", u[1].seconds/u[0].seconds, 12)
	atMost(b, "the growth of memory", u[1].mebibytes/u[0].mebibytes, 12)
}
