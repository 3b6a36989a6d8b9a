//go:build unix

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/protocol"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/lspclient"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// gatewayAPI returns a copy of that module, as its authors have it open.
func gatewayAPI(b *testing.B) string {
	download := exec.CommandContext(b.Context(), "go", "list", "-f", "{{.Module.Dir}}", "sigs.k8s.io/gateway-api/apis/v1")
	download.Dir = filepath.Join(testkit.Root(), "hack", "apis")
	module, err := download.Output()
	testkit.Must(b, err)
	dir := b.TempDir()
	testkit.Must(b, os.CopyFS(dir, os.DirFS(strings.TrimSpace(string(module)))))
	// It names modules that are not in the download.
	testkit.Must(b, os.RemoveAll(filepath.Join(dir, "go.work")))
	return dir
}

// mebibytesOf returns a figure from the status of a process, such as VmRSS.
func mebibytesOf(b *testing.B, process *os.Process, figure string) (mebibytes float64) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	if err != nil {
		b.Skip("this benchmark needs /proc")
	}
	_, rest, _ := strings.Cut(string(status), figure+":")
	_, err = fmt.Sscan(rest, &mebibytes)
	testkit.Must(b, err)
	return mebibytes / 1024
}

func percentile(values []float64, percent int) float64 {
	return slices.Sorted(slices.Values(values))[(len(values)-1)*percent/100]
}

// BenchmarkEditor gives a marker of HTTPRoute, the largest kind, a text that it never had, 1,000 times. Every other one is a mistake.
func BenchmarkEditor(b *testing.B) {
	const edits, file, field = 1000, "apis/v1/httproute_types.go", "\tRules []HTTPRouteRule `"
	dir := gatewayAPI(b)
	saved, err := os.ReadFile(filepath.Join(dir, file))
	testkit.Must(b, err)

	server := exec.Command(crdcel(dir).args[0], "lsp")
	input, err := server.StdinPipe()
	testkit.Must(b, err)
	output, err := server.StdoutPipe()
	testkit.Must(b, err)
	server.Stderr = os.Stderr
	testkit.Must(b, server.Start())
	b.Cleanup(func() { testkit.Must(b, server.Wait()) })
	c := lspclient.New(b, dir, output, input)

	milliseconds := map[string][]float64{}
	timed := func(what string, do func()) {
		start := time.Now()
		do()
		milliseconds[what] = append(milliseconds[what], time.Since(start).Seconds()*1000)
	}
	timed("start", func() {
		c.Begin(c.Params()).Edit(file, string(saved))
		c.Diagnostics(file)
	})
	var resident []float64
	for i := range edits {
		isMistake := i%2 == 1
		marker := fmt.Sprintf(`+cel:rule="self.size() != %d%s",message="no"`, 100+i, map[bool]string{true: " +"}[isMistake])
		timed("diagnostics", func() {
			c.Edit(file, strings.Replace(string(saved), field, "\t// "+marker+"\n"+field, 1))
			timed("completion", func() {
				list, err := c.Completion(b.Context(), &protocol.CompletionParams{TextDocumentPositionParams: c.After(file, "+cel:ru")})
				if testkit.Must(b, err); len(list.(*protocol.CompletionList).Items) == 0 {
					b.Fatal("nothing is offered")
				}
			})
			isError := func(d protocol.Diagnostic) bool { return d.Severity == protocol.DiagnosticSeverityError }
			if found := c.Diagnostics(file); slices.ContainsFunc(found, isError) != isMistake {
				b.Fatalf("%s has the diagnostics %v", marker, found)
			}
		})
		timed("hover", func() {
			hover, err := c.Hover(b.Context(), &protocol.HoverParams{TextDocumentPositionParams: c.After(file, "+cel:ru")})
			if testkit.Must(b, err); !isMistake && !strings.Contains(hover.Contents.(*protocol.MarkupContent).Value, "self.size()") {
				b.Fatalf("the hover is %v", hover.Contents)
			}
		})
		resident = append(resident, mebibytesOf(b, server.Process, "VmRSS"))
	}

	b.Logf("the first diagnostics: %.0f ms", milliseconds["start"][0])
	for what, limit := range map[string]float64{"diagnostics": 500, "completion": 50, "hover": 50} {
		b.Logf("%s: median %.0f ms, 95th percentile %.0f ms", what, percentile(milliseconds[what], 50), percentile(milliseconds[what], 95))
		atMost(b, "the 95th percentile of "+what, percentile(milliseconds[what], 95), limit)
	}
	early, late, peak := percentile(resident[edits/10:edits/5], 50), percentile(resident[edits*9/10:], 50), mebibytesOf(b, server.Process, "VmHWM")
	b.Logf("memory: %.0f MiB in the second tenth of the edits, %.0f MiB in the last, %.0f MiB at the peak", early, late, peak)
	atMost(b, "the growth of memory", late/early, 1.1)
	atMost(b, "the peak of memory", peak, 400)
}
