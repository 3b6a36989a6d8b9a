package cli

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/offline/suite"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

type testOptions struct {
	inputOptions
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
	options.addFlags(command)
	flags := command.Flags()
	flags.StringVar(&options.run, "run", "", "run only the cases whose SUITE/CASE name matches this regex")
	flags.StringVar(&options.junit, "junit", "", "also write JUnit XML to this file or pipe")
	flags.BoolVar(&options.coverage, "coverage", false, "list the CEL rules that no case has tripped")
	flags.BoolVarP(&options.verbose, "verbose", "v", false, "also list the cases that pass")
	return command
}

func (a *app) test(ctx context.Context, options testOptions, paths []string) error {
	filter, err := regexp.Compile(options.run)
	if err != nil {
		return usageError{fmt.Errorf("--run: %w", err)}
	}
	in, err := a.input(options.inputOptions, paths)
	if err != nil {
		return err
	}
	if err := a.checkJUnitPath(options.junit, slices.Concat(options.crds, paths)); err != nil {
		return usageError{fmt.Errorf("--junit: %w", err)}
	}
	var outcome suite.Report
	catalog, problems := a.loadCRDs(ctx, in, options.inputOptions)
	loaded := !problems.HasErrors()
	if loaded {
		runner := &suite.Runner{Catalog: catalog, Strict: a.policy.Strict}
		if options.coverage {
			runner.Coverage = suite.NewCoverage(catalog)
		}
		report.Doing(ctx, "reading suites")
		found, mistakes := suite.Load(catalog, in.Read(paths), a.gates)
		outcome, problems = runner.RunAll(ctx, found, filter), append(problems, mistakes.Finalize(a.policy)...)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if outcome.Passed+outcome.Failed == 0 && !problems.HasErrors() {
		problems.Errorf(diag.Position{}, diag.CodeLoad, "no case was run")
	}
	if options.junit != "" {
		if err := a.writeJUnit(ctx, options.junit, outcome, problems); err != nil {
			problems.Errorf(diag.Position{}, diag.CodeOutput, "%v", err)
		}
	}
	if outcome.Verbose, outcome.Errors = options.verbose, problems.ErrorCount(); loaded {
		if err := report.Write(a.stdout, a.format, outcome); err != nil {
			return err
		}
	}
	if err := a.conclude(ctx, problems); err != nil || outcome.Failed == 0 {
		return err
	}
	return errFindings
}
