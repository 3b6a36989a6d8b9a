package lsp

import (
	"bytes"
	"log"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func TestTheServerGoesOnAfterAPanicAndAfterNonsense(t *testing.T) {
	t.Parallel()
	var logged bytes.Buffer
	c := connect(t, testkit.Module(t, map[string]string{types: api(replicas)}), Options{
		Log: log.New(&logged, "", 0),
		Configure: func(args []string) (run.Request, error) {
			if args != nil {
				panic("on purpose")
			}
			return lintWith(nil)
		},
	})
	params := c.Params()
	params.InitializationOptions = protocol.LSPAny(`{"args": ["a"]}`)
	if _, err := c.Initialize(t.Context(), params); err == nil || !strings.Contains(logged.String(), "on purpose") {
		t.Fatalf("got %v, and logged %q", err, &logged)
	}
	c.Begin(c.Params())
	for _, method := range []string{protocol.MethodTextDocumentDidOpen, protocol.MethodCancelRequest, "no/such"} {
		testkit.Must(t, c.Conn.Notify(t.Context(), method, []int{1}))
	}
	for _, method := range []string{protocol.MethodTextDocumentHover, protocol.MethodTextDocumentRename, "no/such"} {
		if _, err := c.Conn.Call(t.Context(), method, []int{1}, nil); err == nil {
			t.Errorf("%s has an answer", method)
		}
	}
	expect(t, c, types, misspelt, "unknown-marker: atMots")
	far := protocol.TextDocumentPositionParams{TextDocument: c.Document(types), Position: protocol.Position{Line: 1 << 30, Character: 1 << 30}}
	if hover, err := c.Hover(t.Context(), &protocol.HoverParams{TextDocumentPositionParams: far}); hover != nil || err != nil {
		t.Errorf("past the end: got %v, %v", hover, err)
	}
}
