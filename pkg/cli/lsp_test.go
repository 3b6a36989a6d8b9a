package cli

import (
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/lspclient"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

var floatWithSlip = testkit.Source("example.com", "", "", "type Status struct{}\n\ntype Spec struct {\n// +kubebuilder:validation:Minimun=1\nA float64 `json:\"a\"`\n}")

func startServer(t *testing.T, args ...string) (*lspclient.Client, *exec.Cmd, io.Closer) {
	server := exec.CommandContext(t.Context(), "crdcel", append([]string{"lsp"}, args...)...)
	server.Stderr = &bytes.Buffer{}
	input, err := server.StdinPipe()
	testkit.Must(t, err)
	output, err := server.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, server.Start())
	dir := testkit.Module(t, map[string]string{"v1/types.go": floatWithSlip, "other/doc.go": "package other\n"})
	return lspclient.New(t, dir, output, input), server, input
}

func TestTheLanguageServerTakesTheArgumentsOfLint(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ args, options, want string }{
		{"--stdio", "", "unknown-marker 2"},
		{"", "[]", "unknown-marker 2"},
		{"--strict", `{"args": ["paths=./v1"]}`, "unknown-marker 1"},
		{"", `{"args": ["--ignore", "unknown-marker"]}`, ""},
		{"paths=./other", "null", ""},
		{"", `{"args": ["crd", "--ignore=unknown-marker"]}`, "load 1"},
	} {
		c, server, input := startServer(t, strings.Fields(test.args)...)
		params := c.Params()
		params.InitializationOptions = protocol.LSPAny(test.options)
		c.Begin(params).Edit("v1/types.go", floatWithSlip)
		got := lists.Map(c.Diagnostics("v1/types.go"), func(d protocol.Diagnostic) string { return fmt.Sprintf("%s %d", d.Code, d.Severity) })
		if strings.Join(got, ", ") != test.want {
			t.Errorf("%s %s: got %q, want %q", test.args, test.options, got, test.want)
		}
		testkit.Must(t, input.Close())
		if err := server.Wait(); err != nil || fmt.Sprint(server.Stderr) != "" {
			t.Errorf("after its input closed: %v, %q", err, server.Stderr)
		}
	}
}

func TestTheLanguageServerNamesAWrongOption(t *testing.T) {
	t.Parallel()
	c, server, _ := startServer(t)
	for options, want := range map[string]string{
		`{"args": ["--strcit"]}`: "--strcit", `{"args": ["--enable=nothing"]}`: "nothing", `{"args": ["path=."]}`: "path=",
		`{"flags": []}`: `unknown field "flags"`, `{"args": "--strict"}`: `must look like`, `{"args": ["--help"]}`: "help",
	} {
		params := c.Params()
		params.InitializationOptions = protocol.LSPAny(options)
		if _, err := c.Initialize(t.Context(), params); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", options, err)
		}
	}
	testkit.Must(t, c.Exit(t.Context()))
	if _ = server.Wait(); server.ProcessState.ExitCode() != exitFindings {
		t.Errorf("exit without shutdown gives %v", server.ProcessState)
	}
}

func TestTheLanguageServerEndsWhileItWorks(t *testing.T) {
	t.Parallel()
	for _, saysExit := range []bool{false, true} {
		c, server, input := startServer(t)
		c.Begin(c.Params()).Edit("v1/types.go", floatWithSlip)
		if saysExit {
			testkit.Must(t, c.Shutdown(t.Context()))
			testkit.Must(t, c.Exit(t.Context()))
		} else {
			testkit.Must(t, input.Close())
		}
		if err := server.Wait(); err != nil {
			t.Errorf("with exit %v: %v, %q", saysExit, err, server.Stderr)
		}
	}
}
