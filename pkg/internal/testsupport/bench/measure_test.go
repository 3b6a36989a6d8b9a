//go:build unix

package bench

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// usage is what a process took.
type usage struct{ seconds, cpuSeconds, mebibytes float64 }

// command is a program with its arguments, in a folder.
type command struct {
	dir  string
	args []string
	// empty is removed before each run, because crdcel does not write a file that is up to date.
	empty string
	// mayReport, if it is in the output, excuses a failure.
	mayReport string
}

func crdcel(dir string, args ...string) command {
	return command{dir: dir, args: append([]string{filepath.Join(testkit.Root(), "bin", "crdcel")}, args...)}
}

func (c command) run(b *testing.B) usage {
	testkit.Must(b, os.RemoveAll(c.empty))
	process := exec.CommandContext(b.Context(), c.args[0], c.args[1:]...)
	process.Dir, process.Env = c.dir, append(os.Environ(), "KUBECONFIG="+os.DevNull)
	start := time.Now()
	if output, err := process.CombinedOutput(); err != nil && (c.mayReport == "" || !bytes.Contains(output, []byte(c.mayReport))) {
		b.Fatalf("%v: %v\n%.2000s", c.args, err, output)
	}
	state := process.ProcessState
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peak /= 1024
	}
	return usage{time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peak}
}

// medians runs the commands in turn, after a round that warms the caches, so that a busy moment hits them all alike.
func medians(b *testing.B, rounds int, commands ...command) []usage {
	samples := make([][3][]float64, len(commands))
	for round := range rounds + 1 {
		for i, c := range commands {
			if u := c.run(b); round > 0 {
				for j, value := range []float64{u.seconds, u.cpuSeconds, u.mebibytes} {
					samples[i][j] = append(samples[i][j], value)
				}
			}
		}
	}
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	result := make([]usage, len(commands))
	for i, s := range samples {
		result[i] = usage{median(s[0]), median(s[1]), median(s[2])}
	}
	return result
}

func atMost(b *testing.B, what string, got, target float64) {
	b.Helper()
	if got > target {
		b.Errorf("%s is %.2f; the target is at most %.2f", what, got, target)
	}
}
