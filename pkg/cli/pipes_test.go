//go:build unix

package cli

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func inQuickstart(t *testing.T, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "crdcel", args...)
	command.Dir = filepath.Join(testkit.Root(), "testdata", "examples", "quickstart")
	return command
}

// Standard input never ends here, so only the signal can end the command.
func TestOneSignalEndsACommandThatWaitsForInput(t *testing.T) {
	for args, signal := range map[string]syscall.Signal{
		"validate --crds crds -": syscall.SIGINT, "validate --crds crds --old - crds": syscall.SIGTERM,
		"test --crds crds -": syscall.SIGTERM, "test --crds - tests": syscall.SIGINT,
		"lint -": syscall.SIGINT, "explain -": syscall.SIGTERM, "diff crds -": syscall.SIGINT,
	} {
		var stderr bytes.Buffer
		command := inQuickstart(t, strings.Fields(args)...)
		command.Stderr = &stderr
		stdin, err := command.StdinPipe()
		testkit.Must(t, err)
		testkit.Must(t, command.Start())
		// This is more than a pipe holds, so the command is reading when the write returns.
		_, err = io.WriteString(stdin, "kind: List\nitems:\n"+strings.Repeat("- {apiVersion: v1, kind: Pod}\n", 10_000))
		testkit.Must(t, err)
		testkit.Must(t, command.Process.Signal(signal))
		if err := command.Wait(); command.ProcessState.ExitCode() != exitFindings || !strings.HasPrefix(stderr.String(), "crdcel: interrupted") {
			t.Errorf("%s: got %v, %q", args, err, &stderr)
		}
	}
}

// The second file is a pipe that is never emptied, so the signal comes while the first is waiting to be renamed.
func TestASignalWhileWritingLeavesNoFile(t *testing.T) {
	var stderr bytes.Buffer
	out, header := t.TempDir(), filepath.Join(t.TempDir(), "header")
	testkit.Must(t, os.WriteFile(header, bytes.Repeat([]byte("//\n"), 100_000), 0o600))
	pipePath := filepath.Join(out, "quickstart.example.com_apps.yaml")
	testkit.Must(t, syscall.Mkfifo(pipePath, 0o600))
	command := inQuickstart(t, "object", "crd:headerFile="+header, "paths=./api/...", "output:dir="+out)
	command.Stderr = &stderr
	testkit.Must(t, command.Start())
	pipe, err := os.Open(pipePath)
	testkit.Must(t, err)
	if staged, _ := os.ReadDir(out); len(staged) != 2 {
		t.Errorf("before the signal, the folder has %v", staged)
	}
	testkit.Must(t, command.Process.Signal(syscall.SIGTERM))
	err = command.Wait()
	if left, _ := os.ReadDir(out); len(left) != 1 || stderr.String() != "crdcel: interrupted; no file was changed\n" {
		t.Errorf("got %v, %q, and the files %v", err, &stderr, left)
	}
	testkit.Must(t, pipe.Close())
}

func TestJUnitGoesIntoAPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	testkit.Must(t, syscall.Mkfifo(path, 0o600))
	command := inQuickstart(t, "test", "--crds", "crds", "--junit", path, "tests")
	testkit.Must(t, command.Start())
	content, err := os.ReadFile(path)
	testkit.Must(t, err)
	testkit.Must(t, command.Wait())
	info, err := os.Stat(path)
	testkit.Must(t, err)
	if !bytes.HasSuffix(content, []byte("</testsuites>\n")) || info.Mode().Type() != os.ModeNamedPipe {
		t.Errorf("got %q from a file of mode %s", content, info.Mode())
	}
}

func TestJUnitSharesAFileWithStandardOutput(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	testkit.Must(t, err)
	command := inQuickstart(t, "test", "--crds", "crds", "--junit", log.Name(), "tests")
	command.Stdout = log
	testkit.Must(t, command.Run())
	testkit.Must(t, log.Close())
	content, err := os.ReadFile(log.Name())
	testkit.Must(t, err)
	if !bytes.Contains(content, []byte("</testsuites>\n")) || !bytes.HasSuffix(content, []byte(" 0 failed\n")) {
		t.Errorf("got %q", content)
	}
}
