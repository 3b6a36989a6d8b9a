// Package lsp is the language server. It holds no analysis of its own: it keeps what the editor has open, runs lint and validate on
// that in the background, and answers from their results.
package lsp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/run"
)

// Options are what the command gives the server.
type Options struct {
	// Configure returns the request for the arguments of lint that an editor has sent. They need not have paths=.
	Configure func(args []string) (run.Request, error)
	Version   string
	Log       *log.Logger
}

// Serve talks to an editor until that closes the input, or says exit.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(streams{in, out, stop}), jsonrpc2.WithCodec(codec{}))
	s := &server{Options: options, client: protocol.ClientDispatcher(conn), lifetime: ctx, stop: stop, editor: newEditor()}
	// Messages are handled in their order. A request that has to wait steps aside by itself.
	conn.Go(ctx, surviving(protocol.CancelHandler(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)), options.Log))
	select {
	case <-conn.Done():
		stop(cmp.Or(conn.Err(), io.EOF))
	case <-ctx.Done():
	}
	if cause := context.Cause(ctx); !errors.Is(cause, io.EOF) {
		return cause
	}
	return nil
}

// surviving logs a panic, and the error of a notification. The library would end the connection for either.
func surviving(handler jsonrpc2.Handler, logger *log.Logger) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		isCall, method := request.IsCall(), strings.Clone(request.Method())
		defer func() {
			if cause := recover(); cause != nil {
				err = report.PanicError(cause)
				logger.Printf("%s: %v", method, err)
			} else if err != nil && !isCall && !strings.HasPrefix(method, "$/") {
				logger.Printf("%s: %v", method, err)
			}
			if !isCall {
				err = nil
			}
		}()
		// The library recycles a request's context at once, and crashes if one that is derived from it still watches it.
		return handler(context.WithoutCancel(ctx), request)
	}
}

// streams ends the server's life once its input has ended. The connection alone would first wait for all requests.
type streams struct {
	in io.Reader
	io.Writer
	stop context.CancelCauseFunc
}

func (s streams) Read(buffer []byte) (int, error) {
	n, err := s.in.Read(buffer)
	if n == 0 && err != nil {
		s.stop(err)
	}
	return n, err
}

func (streams) Close() error { return nil }

// codec knows the protocol's union types.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error)      { return protocol.Marshal(value) }
func (codec) Unmarshal(data []byte, value any) error { return protocol.Unmarshal(data, value) }
