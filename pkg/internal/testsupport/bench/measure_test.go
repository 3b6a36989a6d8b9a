//go:build unix

package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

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
	process := exec.CommandContext(b.Context(), filepath.Join(testkit.Root(), "bin", "meter"), c.args...)
	var output bytes.Buffer
	process.Dir, process.Env, process.Stderr = c.dir, append(os.Environ(), "KUBECONFIG="+os.DevNull), &output
	figures, err := process.Output()
	if err != nil && (c.mayReport == "" || !bytes.Contains(output.Bytes(), []byte(c.mayReport))) {
		b.Fatalf("%v: %v\n%.2000s", c.args, err, &output)
	}
	var u usage
	_, err = fmt.Sscan(string(figures), &u.seconds, &u.cpuSeconds, &u.mebibytes)
	testkit.Must(b, err)
	return u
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
