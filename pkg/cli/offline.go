package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/crdcel/crdcel/pkg/internal/offline/catalog"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

// inputOptions are the flags that validate and test share.
type inputOptions struct{ crds, exclude []string }

func (o *inputOptions) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&o.crds, "crds", nil, "a file or folder of CRDs, or - for standard input (repeatable)")
	flags.StringArrayVar(&o.exclude, "exclude", nil, "a glob, such as '**/templates/**', for what to leave out of folders (repeatable)")
	cobra.CheckErr(command.MarkFlagRequired("crds"))
}

// input returns how to read the CRDs and the command's other paths.
func (a *app) input(options inputOptions, paths []string) (manifest.Input, error) {
	in, paths := manifest.Input{Stdin: a.stdin}, slices.Concat(options.crds, paths)
	if first := slices.Index(paths, manifest.Stdin); first >= 0 && slices.Contains(paths[first+1:], manifest.Stdin) {
		return in, usageError{errors.New("- is given twice, but standard input can be read only once")}
	}
	for _, pattern := range options.exclude {
		glob, err := manifest.ParseGlob(pattern)
		if err != nil {
			return in, usageError{fmt.Errorf("--exclude: %w", err)}
		}
		in.Exclude = append(in.Exclude, glob)
	}
	return in, nil
}

func (a *app) loadCRDs(ctx context.Context, in manifest.Input, options inputOptions) (*catalog.Catalog, report.List) {
	report.Doing(ctx, "reading CRDs")
	installed, problems := catalog.Load(ctx, options.crds, catalog.Options{Input: in, Floor: a.minKube, Ignore: a.policy.Ignore})
	for _, line := range installed.PassedOver {
		_, _ = fmt.Fprintln(a.stderr, report.Printable(line))
	}
	return installed, a.withFlagProblems(problems.Finalize(a.policy))
}
