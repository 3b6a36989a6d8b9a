package lsp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
	"k8s.io/utils/ptr"
	strictjson "sigs.k8s.io/json"
)

// server takes the editor's messages.
type server struct {
	protocol.UnimplementedServer
	Options
	client   protocol.Client
	lifetime context.Context
	stop     context.CancelCauseFunc
	editor   *editor
	// canWatch says that the editor reports changes on disk if it is asked to.
	canWatch, isShutDown bool
}

// settings are the initialization options.
type settings struct {
	Args []string `json:"args"`
}

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	var given settings
	// Lua has one value for an empty list and an empty object.
	if options := bytes.TrimSpace(params.InitializationOptions); len(options) > 0 && string(options) != "[]" {
		if unknown, err := strictjson.UnmarshalStrict(options, &given); err != nil || unknown != nil {
			return nil, fmt.Errorf(`the initialization options must look like {"args": ["--enable=all"]}: %w`, errors.Join(append(unknown, err)...))
		}
	}
	request, err := s.Configure(given.Args)
	if err != nil {
		return nil, fmt.Errorf("the args in the initialization options: %w", err)
	}
	folders, _ := params.WorkspaceFolders.Get()
	if root := params.RootURI; len(folders) == 0 && root != nil { //nolint:staticcheck // Some editors send only this.
		folders = []protocol.WorkspaceFolder{{URI: *root}}
	}
	if workspace := params.Capabilities.Workspace; workspace != nil && workspace.DidChangeWatchedFiles != nil {
		s.canWatch = ptr.Deref(workspace.DidChangeWatchedFiles.DynamicRegistration, false)
	}
	s.editor.changeFolders(pathsOf(folders), nil)
	go newChecker(request, s.editor, s.client, s.Log).run(s.lifetime, !s.canWatch)
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "crdcel", Version: protocol.NewOptional(s.Version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: protocol.Boolean(true),
			},
			CompletionProvider: &protocol.CompletionOptions{TriggerCharacters: []string{"+", ":", "=", ",", ";", "."}},
			HoverProvider:      protocol.Boolean(true),
			CodeActionProvider: &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}},
			Workspace: &protocol.WorkspaceOptions{
				WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: protocol.Boolean(true)},
			},
		},
	}, nil
}

func pathsOf(folders []protocol.WorkspaceFolder) (paths []string) {
	for _, folder := range folders {
		if folder.URI.IsFile() {
			paths = append(paths, pathOf(folder.URI))
		}
	}
	return paths
}

// pathOf spells a path as the go command does, so that one file has one.
func pathOf(u uri.URI) string {
	path := filepath.Clean(u.FsPath())
	volume := filepath.VolumeName(path)
	return strings.ToUpper(volume) + path[len(volume):]
}

func (s *server) Initialized(ctx context.Context, _ *protocol.InitializedParams) error {
	if !s.canWatch {
		return nil
	}
	jsonrpc2.Async(ctx)
	options, err := protocol.Marshal(protocol.DidChangeWatchedFilesRegistrationOptions{
		Watchers: []protocol.FileSystemWatcher{
			{GlobPattern: protocol.Pattern("**/*.{go,mod,sum,work,yaml,yml,json}")},
			// A folder that goes is reported alone, without its files.
			{GlobPattern: protocol.Pattern("**/*"), Kind: protocol.WatchKindDelete},
		},
	})
	if err != nil {
		return err
	}
	return s.client.RegisterCapability(ctx, &protocol.RegistrationParams{
		Registrations: []protocol.Registration{{ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: options}},
	})
}

func (s *server) Shutdown(context.Context) error {
	s.isShutDown = true
	return nil
}

func (s *server) Exit(context.Context) error {
	if !s.isShutDown {
		s.stop(errors.New("the editor said exit without shutdown"))
	}
	s.stop(io.EOF)
	return nil
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	s.setText(params.TextDocument.URI, params.TextDocument.Version, params.TextDocument.Text)
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	for _, change := range params.ContentChanges {
		whole, isWhole := change.(*protocol.TextDocumentContentChangeWholeDocument)
		if !isWhole {
			return errors.New("the server asked for the whole text, and got a part")
		}
		s.setText(params.TextDocument.URI, params.TextDocument.Version, whole.Text)
	}
	return nil
}

func (s *server) setText(u uri.URI, version int32, text string) {
	if u.IsFile() {
		s.editor.set(pathOf(u), &document{uri: u, version: version, text: newText(text)})
	}
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	if params.TextDocument.URI.IsFile() {
		s.editor.set(pathOf(params.TextDocument.URI), nil)
	}
	return nil
}

func (s *server) DidSave(context.Context, *protocol.DidSaveTextDocumentParams) error {
	s.editor.diskChanged()
	return nil
}

func (s *server) DidChangeWatchedFiles(context.Context, *protocol.DidChangeWatchedFilesParams) error {
	s.editor.diskChanged()
	return nil
}

func (s *server) DidChangeWorkspaceFolders(_ context.Context, params *protocol.DidChangeWorkspaceFoldersParams) error {
	s.editor.changeFolders(pathsOf(params.Event.Added), pathsOf(params.Event.Removed))
	return nil
}
