package cli

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"crdcel": func() { os.Exit(Main()) }})
}

// TestScripts runs each scenario in a module that has the project's dependencies.
func TestScripts(t *testing.T) {
	module, err := testkit.ModuleFiles()
	testkit.Must(t, err)
	names := []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS", "GOTOOLCHAIN"}
	values, err := exec.CommandContext(t.Context(), "go", append([]string{"env"}, names...)...).Output()
	testkit.Must(t, err)
	stock := filepath.Join(t.TempDir(), "controller-gen")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", stock, "sigs.k8s.io/controller-tools/cmd/controller-gen").CombinedOutput(); err != nil {
		t.Fatalf("building controller-gen: %v\n%s", err, output)
	}
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join(testkit.Root(), "testdata", "scripts"),
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			for i, value := range strings.Split(string(values), "\n")[:len(names)] {
				env.Setenv(names[i], value)
			}
			env.Setenv("CONTROLLER_GEN", stock)
			env.Setenv("CHECKOUT", testkit.Root())
			return testkit.WriteFiles(env.WorkDir, module)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "replace": replace, "age": age, "aged": aged},
	})
}

// status N PROGRAM ARGS... demands an exact exit status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(*exec.ExitError) //nolint:errorlint // Exec does not wrap.
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// replace FILE OLD NEW edits a file. \n, \r and \t stand for line ends and a tab.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	unescape := strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t").Replace
	content := ts.ReadFile(args[0])
	if !strings.Contains(content, unescape(args[1])) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(content, unescape(args[1]), unescape(args[2]))), 0o666))
}

var longAgo = time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)

// age FILE makes a file look old, and aged FILE tests that it still does.
func age(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.Chtimes(ts.MkAbs(args[0]), longAgo, longAgo))
}

func aged(ts *testscript.TestScript, negated bool, args []string) {
	info, err := os.Stat(ts.MkAbs(args[0]))
	ts.Check(err)
	if info.ModTime().Equal(longAgo) == negated {
		ts.Fatalf("%s was last written at %s", args[0], info.ModTime())
	}
}
