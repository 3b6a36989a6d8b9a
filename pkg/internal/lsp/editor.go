package lsp

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crdcel/crdcel/pkg/internal/lists"
)

// document is a file that is open in the editor. It never changes: an edit makes a new one.
type document struct {
	text
	uri     uri.URI
	version int32
}

// documents holds them by path.
type documents map[string]*document

// textOf returns the text that the editor shows for a file, or would. One that cannot be read is empty.
func (open documents) textOf(path string) text {
	if d := open[path]; d != nil {
		return d.text
	}
	content, _ := readFile(path)
	return newText(string(content))
}

func isGo(path string) bool { return filepath.Ext(path) == ".go" }

// view is what the editor has told the server, up to some moment. It never changes either.
type view struct {
	// editRevision counts the changes of documents and folders, and diskRevision the reasons to look at the disk.
	editRevision, diskRevision int
	folders                    []string
	open                       documents
}

// editor is where the handlers, which change the view, meet the checker, which turns a view into findings.
type editor struct {
	mu       sync.Mutex
	view     view
	findings *findings
	// changed holds a value while there is a view that the checker has not taken. found is closed once there are new findings.
	changed, found chan struct{}
	// cancelTypes and cancelManifests end the two halves of the check that is under way.
	cancelTypes, cancelManifests context.CancelFunc
}

func newEditor() *editor {
	return &editor{
		view: view{open: documents{}}, changed: make(chan struct{}, 1), found: make(chan struct{}),
		cancelTypes: func() {}, cancelManifests: func() {},
	}
}

func (e *editor) change(edit func(*view)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	edit(&e.view)
	select {
	case e.changed <- struct{}{}:
	default:
	}
}

// set opens or changes a document, or closes it if that is nil. It cancels the work that this makes useless.
func (e *editor) set(path string, d *document) {
	e.change(func(v *view) {
		v.open, v.editRevision = maps.Clone(v.open), v.editRevision+1
		if v.open[path] = d; d == nil {
			delete(v.open, path)
		}
		if e.cancelManifests(); isGo(path) {
			e.cancelTypes()
		}
	})
}

func (e *editor) diskChanged() { e.change(func(v *view) { v.diskRevision++ }) }

func (e *editor) changeFolders(added, removed []string) {
	e.change(func(v *view) {
		kept := slices.DeleteFunc(slices.Clone(v.folders), func(folder string) bool { return slices.Contains(removed, folder) })
		v.folders, v.editRevision, v.diskRevision = lists.AppendNew(kept, added...), v.editRevision+1, v.diskRevision+1
	})
}

// take returns the view to check, and the contexts of the two halves of that check.
func (e *editor) take(ctx context.Context) (v view, types, manifests context.Context) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.cancelTypes()
	types, e.cancelTypes = context.WithCancel(ctx)
	manifests, e.cancelManifests = context.WithCancel(types)
	return e.view, types, manifests
}

func (e *editor) publish(f *findings) {
	e.mu.Lock()
	defer e.mu.Unlock()
	close(e.found)
	e.findings, e.found = f, make(chan struct{})
}

func (e *editor) now() view {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.view
}

// await returns findings for an editRevision or a later one. While it waits, the server handles other messages.
func (e *editor) await(ctx context.Context, revision int) (*findings, error) {
	for stepAside := sync.OnceFunc(func() { jsonrpc2.Async(ctx) }); ; {
		e.mu.Lock()
		f, found := e.findings, e.found
		e.mu.Unlock()
		if f != nil && f.editRevision >= revision {
			return f, nil
		}
		stepAside()
		select {
		case <-found:
		case <-ctx.Done():
			return nil, protocol.ErrRequestCancelled
		}
	}
}
