// Package lspclient plays an editor, for the tests and the benchmark of the language server.
package lspclient

import (
	"context"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// patience only keeps a test that fails from hanging.
const patience = 2 * time.Minute

// Client is an editor with one folder open. Its methods name files by their paths from there.
type Client struct {
	protocol.Server
	// Conn is for messages that no editor would send.
	Conn jsonrpc2.Conn
	Dir  string
	t    testing.TB

	texts    map[string]string
	versions map[string]int32

	mu        sync.Mutex
	published map[uri.URI]protocol.PublishDiagnosticsParams
	shown     []string
	watchers  int
	// heard is closed at the server's next message.
	heard chan struct{}
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

type codec struct{}

func (codec) Marshal(value any) ([]byte, error)      { return protocol.Marshal(value) }
func (codec) Unmarshal(data []byte, value any) error { return protocol.Unmarshal(data, value) }

// New connects to a server's output and input. It closes the input when the test ends.
func New(t testing.TB, dir string, output io.Reader, input io.WriteCloser) *Client {
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(pipes{output, input}), jsonrpc2.WithCodec(codec{}))
	c := &Client{
		Server: protocol.ServerDispatcher(conn), Conn: conn, Dir: dir, t: t, texts: map[string]string{}, versions: map[string]int32{},
		published: map[uri.URI]protocol.PublishDiagnosticsParams{}, heard: make(chan struct{}),
	}
	conn.Go(context.Background(), c.hear)
	t.Cleanup(func() { _ = input.Close() })
	return c
}

func (c *Client) hear(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.heard)
	c.heard = make(chan struct{})
	params := []byte(string(request.Params())) // The library uses its buffer again.
	switch request.Method() {
	case protocol.MethodTextDocumentPublishDiagnostics:
		var published protocol.PublishDiagnosticsParams
		err := protocol.Unmarshal(params, &published)
		c.published[published.URI] = published
		return nil, err
	case protocol.MethodWindowShowMessage:
		var shown protocol.ShowMessageParams
		err := protocol.Unmarshal(params, &shown)
		c.shown = append(c.shown, shown.Message)
		return nil, err
	case protocol.MethodClientRegisterCapability:
		c.watchers++
		jsonrpc2.Async(ctx) // The server may be writing too, so the answer must not hold up the reading.
	}
	return nil, nil
}

// Params returns those of an editor that has the folder open, and reports changes on disk.
func (c *Client) Params() *protocol.InitializeParams {
	params := &protocol.InitializeParams{}
	params.WorkspaceFolders = protocol.NewNullable([]protocol.WorkspaceFolder{{URI: uri.File(c.Dir)}})
	params.Capabilities.Workspace = &protocol.WorkspaceClientCapabilities{
		DidChangeWatchedFiles: &protocol.DidChangeWatchedFilesClientCapabilities{DynamicRegistration: new(true)},
	}
	return params
}

// Begin initializes the server.
func (c *Client) Begin(params *protocol.InitializeParams) *Client {
	c.t.Helper()
	_, err := c.Initialize(c.t.Context(), params)
	testkit.Must(c.t, err)
	testkit.Must(c.t, c.Initialized(c.t.Context(), &protocol.InitializedParams{}))
	return c
}

// Document identifies a file.
func (c *Client) Document(name string) protocol.TextDocumentIdentifier {
	return protocol.TextDocumentIdentifier{URI: uri.File(filepath.Join(c.Dir, name))}
}

// Text returns that of an open file.
func (c *Client) Text(name string) string { return c.texts[name] }

// Edit gives a file a new text, and opens it if need be. It saves nothing.
func (c *Client) Edit(name, text string) {
	c.t.Helper()
	_, isOpen := c.texts[name]
	c.texts[name] = text
	if c.versions[name]++; !isOpen {
		item := protocol.TextDocumentItem{URI: c.Document(name).URI, Version: c.versions[name], Text: text}
		testkit.Must(c.t, c.DidOpen(c.t.Context(), &protocol.DidOpenTextDocumentParams{TextDocument: item}))
		return
	}
	testkit.Must(c.t, c.DidChange(c.t.Context(), &protocol.DidChangeTextDocumentParams{
		TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: c.Document(name), Version: c.versions[name]},
		ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: text}},
	}))
}

// Close drops the edits of a file.
func (c *Client) Close(name string) {
	c.t.Helper()
	delete(c.texts, name)
	testkit.Must(c.t, c.DidClose(c.t.Context(), &protocol.DidCloseTextDocumentParams{TextDocument: c.Document(name)}))
}

// After returns the position behind the first occurrence of some text in an open file.
func (c *Client) After(name, part string) protocol.TextDocumentPositionParams {
	c.t.Helper()
	before, _, found := strings.Cut(c.texts[name], part)
	if !found {
		c.t.Fatalf("%s has no %q", name, part)
	}
	lines := strings.Split(before+part, "\n")
	at := protocol.Position{Line: uint32(len(lines) - 1), Character: uint32(len(utf16.Encode([]rune(lines[len(lines)-1]))))}
	return protocol.TextDocumentPositionParams{TextDocument: c.Document(name), Position: at}
}

// Diagnostics waits for those of the text that an open file has now.
func (c *Client) Diagnostics(name string) []protocol.Diagnostic {
	c.t.Helper()
	return c.Until(name, func([]protocol.Diagnostic) bool { return true })
}

// Until waits for diagnostics of a file that pass a test. If the file is open, they are for the text that it has now.
func (c *Client) Until(name string, isWanted func([]protocol.Diagnostic) bool) (diagnostics []protocol.Diagnostic) {
	c.t.Helper()
	_, isOpen := c.texts[name]
	c.await("the diagnostics of "+name, func() bool {
		published, exist := c.published[c.Document(name).URI]
		version, _ := published.Version.Get()
		diagnostics = published.Diagnostics
		return exist && (!isOpen || version == c.versions[name]) && isWanted(diagnostics)
	})
	return diagnostics
}

// Shown returns the messages to the user so far.
func (c *Client) Shown() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.shown
}

// ReportDiskChange tells the server of one, once it has asked for that.
func (c *Client) ReportDiskChange() {
	c.t.Helper()
	c.await("the request to watch files", func() bool { return c.watchers > 0 })
	testkit.Must(c.t, c.DidChangeWatchedFiles(c.t.Context(), &protocol.DidChangeWatchedFilesParams{}))
}

func (c *Client) await(what string, isDone func() bool) {
	c.t.Helper()
	for deadline := time.After(patience); ; {
		c.mu.Lock()
		done, heard := isDone(), c.heard
		c.mu.Unlock()
		if done {
			return
		}
		select {
		case <-heard:
		case <-c.Conn.Done():
			c.t.Fatalf("the server has gone before %s came: %v", what, c.Conn.Err())
		case <-deadline:
			c.mu.Lock()
			defer c.mu.Unlock()
			c.t.Fatalf("%s did not come as wanted; the last were %+v", what, c.published)
		}
	}
}
