package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/offline/validate"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

type validateOptions struct {
	inputOptions
	old, ignoredFields []string
	stored             bool
}

func (a *app) validateCommand() *cobra.Command {
	var options validateOptions
	command := &cobra.Command{
		Use:   "validate --crds DIR FILES...",
		Short: "Give the API server's verdict on manifests, without a cluster",
		Long:  "FILES are YAML or JSON files, folders, or - for standard input. Objects of other groups are skipped.",
		Example: "  crdcel validate --crds config/crd/bases config/samples\n" +
			"  crdcel validate --crds config/crd/bases --old live.yaml edited.yaml\n" +
			"  kubectl get things -A -o yaml | crdcel validate --crds config/crd/bases --stored -",
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return a.validate(command.Context(), options, args) },
	}
	options.addFlags(command)
	command.Flags().StringArrayVar(&options.old, "old", nil,
		"a file or folder of the objects that FILES replace, so that they are judged as updates (repeatable)")
	command.Flags().BoolVar(&options.stored, "stored", false, "audit a dump of live objects: fail only for those that the CRDs would lock")
	command.Flags().StringArrayVar(&options.ignoredFields, "ignore-field", nil,
		"a field, such as sops, to drop from each object first (repeatable)")
	return command
}

func (a *app) validate(ctx context.Context, options validateOptions, paths []string) error {
	if options.stored && len(options.old) > 0 {
		return usageError{errors.New("--stored and --old exclude each other")}
	}
	for _, path := range options.ignoredFields {
		if slices.Contains([]string{"", "apiVersion", "kind"}, strings.TrimPrefix(path, ".")) {
			return usageError{fmt.Errorf("--ignore-field takes the path of a field other than apiVersion and kind, not %q", path)}
		}
	}
	in, err := a.input(options.inputOptions, slices.Concat(options.old, paths))
	if err != nil {
		return err
	}
	catalog, problems := a.loadCRDs(ctx, in, options.inputOptions)
	floor := cmp.Or(a.minKube, kube.Oldest)
	v := &validate.Validator{Catalog: catalog, Stored: options.stored, Floor: floor, IgnoredFields: options.ignoredFields}
	if !problems.HasErrors() {
		problems = append(problems, v.ReadOld(in.Read(options.old)).Finalize(a.policy)...)
	}
	if problems.HasErrors() {
		return a.conclude(ctx, problems)
	}

	stream := a.diagnostics()
	summary := validate.Summary{Audit: options.stored, Pairs: len(options.old) > 0}
	failed := false
	tell := func(problems report.List) error {
		for _, d := range problems {
			stream.Print(d)
			failed = failed || d.Severity == diag.Error
			if d.Code == diag.CodeLoad || d.Code == diag.CodeUnknownKind {
				summary.Errors++
			}
		}
		return stream.Flush()
	}
	if err := tell(problems); err != nil {
		return err
	}
	report.Doing(ctx, "reading objects")
	for result := range v.Run(ctx, in.Read(paths)) {
		summary.Add(result.Counts)
		if err := tell(result.Problems.Filter(a.policy)); err != nil {
			return err
		}
		report.Doing(ctx, "%d objects checked", summary.Checked())
	}
	if summary.Checked() == 0 && !failed && ctx.Err() == nil {
		message := "no object belongs to a group of the CRDs, so nothing was checked"
		err = tell(report.List{{Severity: diag.Error, Code: diag.CodeLoad, Message: message}})
	}
	if err := errors.Join(err, stream.Close(), ctx.Err()); err != nil {
		return err
	}
	if err := report.Write(a.stdout, a.format, summary); err != nil || !failed {
		return err
	}
	return errFindings
}
