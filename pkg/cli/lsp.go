package cli

import (
	"errors"
	"io"
	"log"
	"slices"

	"github.com/spf13/cobra"

	"github.com/crdcel/crdcel/pkg/internal/lsp"
	"github.com/crdcel/crdcel/pkg/internal/run"
)

func (a *app) lspCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lsp [crd:OPTIONS] [paths=PACKAGES]",
		Short: "Show mistakes in markers and manifests in an editor",
		Long: "lsp is a language server on standard input and output, for an editor to start beside gopls. It takes the arguments of\n" +
			`lint, also from the initialization options, as in {"args": ["--enable=all"]}. It finds the packages by itself.`,
		Args: func(command *cobra.Command, args []string) error {
			return checkGeneratorArgs(command, run.WithCRDGenerator(args))
		},
		RunE: func(command *cobra.Command, _ []string) error {
			options := lsp.Options{Configure: a.configure, Version: ownVersion(), Log: log.New(a.stderr, "crdcel: ", 0)}
			return lsp.Serve(command.Context(), a.stdin, a.stdout, options)
		},
	}
	command.Flags().Bool("stdio", true, "has no effect; some editors pass it")
	return command
}

// configure reads the command line again, with the arguments that an editor has sent after it.
func (a *app) configure(more []string) (request run.Request, err error) {
	again := &app{args: slices.Concat(a.args, more), stdout: io.Discard, stderr: io.Discard}
	root := again.rootCommand()
	command, _, err := root.Find([]string{"lsp"})
	if err != nil {
		return request, err
	}
	command.RunE = func(_ *cobra.Command, args []string) error {
		// Whoever has a float generates with this option, and it changes nothing for the others.
		if !slices.Equal(args, run.WithCRDGenerator(args)) {
			args = append(args, "crd:allowDangerousTypes=true")
		}
		request = again.request(run.OnlyCRDGenerator(args))
		return nil
	}
	root.SetArgs(again.args)
	root.SetOut(io.Discard)
	if err = root.Execute(); err == nil && request.Args == nil {
		err = errors.New("they ask for help, which an editor cannot show")
	}
	return request, err
}
