package cli

import (
	"context"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/files"
	"github.com/crdcel/crdcel/pkg/internal/offline/admission"
	"github.com/crdcel/crdcel/pkg/internal/offline/suite"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

type testOptions struct {
	crds              []string
	run, junit        string
	coverage, verbose bool
}

func (a *app) testCommand() *cobra.Command {
	var options testOptions
	command := &cobra.Command{
		Use:     "test --crds DIR SUITES...",
		Short:   "Run YAML suites of create and update cases, without a cluster",
		Long:    "SUITES are files or folders in the format of OpenShift's API tests, with objects inline if you like.",
		Example: "  crdcel test --crds config/crd/bases --coverage tests",
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(command *cobra.Command, args []string) error { return a.test(command.Context(), options, args) },
	}
	addCRDsFlag(command, &options.crds)
	flags := command.Flags()
	flags.StringVar(&options.run, "run", "", "run only the cases whose SUITE/CASE name matches this regex")
	flags.StringVar(&options.junit, "junit", "", "also write JUnit XML to this file")
	flags.BoolVar(&options.coverage, "coverage", false, "list the CEL rules that no case has tripped")
	flags.BoolVarP(&options.verbose, "verbose", "v", false, "also list the cases that pass")
	return command
}

func (a *app) test(ctx context.Context, options testOptions, paths []string) error {
	filter, err := regexp.Compile(options.run)
	if err != nil {
		return usageError{fmt.Errorf("--run: %w", err)}
	}
	catalog, problems := admission.Load(ctx, options.crds, a.policy.Ignore)
	if len(problems) > 0 {
		return a.conclude(ctx, problems)
	}
	runner := &suite.Runner{Catalog: catalog}
	if options.coverage {
		runner.Coverage = suite.NewCoverage(catalog)
	}
	suites, problems := suite.Load(catalog, paths, a.stdin)
	outcome := runner.RunAll(ctx, suites, filter)
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(outcome.Suites) == 0 && len(problems) == 0 {
		problems.Errorf(diag.Position{}, diag.CodeLoad, "no case was run")
	}
	outcome.Verbose = options.verbose
	if err := report.Write(a.stdout, a.format, outcome); err != nil {
		return err
	}
	if options.junit != "" {
		content, err := outcome.JUnit()
		if err == nil {
			err = files.Write(ctx, []files.File{{Path: options.junit, Content: content}})
		}
		if err != nil {
			problems.Errorf(diag.Position{}, diag.CodeOutput, "%v", err)
		}
	}
	if err := a.conclude(ctx, problems.Finalize(a.policy)); err != nil || outcome.Failed == 0 {
		return err
	}
	return errFindings
}
