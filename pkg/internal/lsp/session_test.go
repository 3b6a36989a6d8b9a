package lsp

import (
	"context"
	"fmt"
	"io"
	"log"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/lspclient"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

const (
	types  = "api/v1/types.go"
	sample = "config/samples/a.yaml"
	// replicas is the body of a Spec. In all sources here, ' stands for a backquote.
	replicas = `
	// Min is the *least* number.
	// +cel:atMost=max
	Min *int32 'json:"min,omitempty"'
	Max *int32 'json:"max,omitempty"'
`
	tooMany = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\nspec:\n  max: 2\n  min: 3\n"
)

// api returns the source of a kind whose Spec has some fields, and of further declarations.
func api(fields string, more ...string) string {
	declarations := "type Status struct{}\n\ntype Spec struct {" + fields + "}\n" + strings.Join(more, "\n")
	return testkit.Source("example.com", "", "", strings.ReplaceAll(declarations, "'", "`"))
}

// testLog fails the test, since the server logs only its own faults.
type testLog struct{ *testing.T }

func (l testLog) Write(line []byte) (int, error) {
	l.Errorf("the server logged %s", line)
	return len(line), nil
}

func lintWith(args []string) (run.Request, error) {
	return run.Request{Args: run.OnlyCRDGenerator(append(args, "crd"))}, nil
}

// connect starts a server, and returns a client that has said nothing yet.
func connect(t *testing.T, dir string, options Options) *lspclient.Client {
	t.Helper()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	ended := make(chan error, 1)
	go func() { ended <- Serve(context.Background(), serverIn, serverOut, options) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Errorf("after its input closed, the server said %v", err)
		}
		_ = serverOut.Close()
	})
	return lspclient.New(t, dir, clientIn, clientOut)
}

// unbegun is connect for a new module with some files.
func unbegun(t *testing.T, files map[string]string) *lspclient.Client {
	t.Helper()
	t.Parallel()
	return connect(t, testkit.Module(t, files), Options{Configure: lintWith, Log: log.New(testLog{t}, "", 0)})
}

func begin(t *testing.T, files map[string]string) *lspclient.Client {
	t.Helper()
	c := unbegun(t, files)
	return c.Begin(c.Params())
}

func none(found []protocol.Diagnostic) bool { return len(found) == 0 }
func some(found []protocol.Diagnostic) bool { return len(found) > 0 }

// offsetOf returns the byte of a position, as an editor counts.
func offsetOf(content string, at protocol.Position) int {
	lines := regexp.MustCompile(`[^\r\n]*(\r\n|\r|\n|$)`).FindAllString(content+"\n", -1)
	return len(strings.Join(lines[:at.Line], "") + string(utf16.Decode(utf16.Encode([]rune(lines[at.Line]))[:at.Character])))
}

// underlined returns the code of each diagnostic with the text in its range.
func underlined(content string, found []protocol.Diagnostic) []string {
	return lists.Map(found, func(d protocol.Diagnostic) string {
		return fmt.Sprintf("%s: %s", d.Code, content[offsetOf(content, d.Range.Start):offsetOf(content, d.Range.End)])
	})
}

// expect edits a file, and fails unless just some text is underlined then.
func expect(t *testing.T, c *lspclient.Client, name, content string, want ...string) {
	t.Helper()
	c.Edit(name, content)
	if found := c.Diagnostics(name); !slices.Equal(underlined(content, found), want) {
		t.Errorf("%s: got %q, want %q\n%v", name, underlined(content, found), want, found)
	}
}

func applied(content string, edits []protocol.TextEdit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b protocol.TextEdit) int {
		return offsetOf(content, a.Range.Start) - offsetOf(content, b.Range.Start)
	})
	var result strings.Builder
	done := 0
	for _, edit := range edits {
		result.WriteString(content[done:offsetOf(content, edit.Range.Start)] + edit.NewText)
		done = offsetOf(content, edit.Range.End)
	}
	return result.String() + content[done:]
}
