package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/files"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/rewrite"
	"github.com/crdcel/crdcel/pkg/internal/rewrite/migrate"
	"github.com/crdcel/crdcel/pkg/internal/run"
)

const tightenHelp = "also make the edits after which the CRD refuses more"

func (a *app) migrateCommand() *cobra.Command {
	var write bool
	var only string
	var options migrate.Options
	command := &cobra.Command{
		Use:   "migrate paths=PACKAGES",
		Short: "Turn XValidation markers into named +cel: markers",
		Long: "migrate prints a diff, and counts the rules that are left. It rewrites a rule only if the markers accept the same\n" +
			"new objects, and it keeps the rule's message.",
		Example: "  crdcel migrate paths=./api/...\n  crdcel migrate --write --only 'must be unique' paths=./api/...",
		Args: func(command *cobra.Command, args []string) (err error) {
			if options.Only, err = regexp.Compile(only); err != nil {
				return fmt.Errorf("--only: %w", err)
			}
			return checkPackages(command, args)
		},
		RunE: func(command *cobra.Command, args []string) error {
			return a.migrate(command.Context(), a.request(run.WithCRDGenerator(args)), write, options)
		},
	}
	command.Flags().BoolVar(&write, "write", false, "apply the diff")
	command.Flags().BoolVar(&options.Tighten, "tighten", false, tightenHelp)
	command.Flags().StringVar(&only, "only", "", "migrate only the rules whose text or message matches this `regex`")
	return command
}

func checkPackages(command *cobra.Command, args []string) error {
	if !run.NamesPackages(args) {
		return errors.New("only Go sources can be edited; name their packages, as paths=./... does")
	}
	return checkInput(command, args)
}

func (a *app) migrate(ctx context.Context, request run.Request, write bool, options migrate.Options) error {
	result, err := migrate.Packages(ctx, request, options)
	if err != nil {
		return err
	}
	if result.Problems.HasErrors() {
		return a.conclude(ctx, result.Problems)
	}
	return a.finishEdits(ctx, result.Sources, write, nil, func(diff string) report.Result { return result.Summary(diff, write) })
}

// finishEdits writes edited sources if it is asked to, and then prints a summary with their diff, and some problems.
func (a *app) finishEdits(
	ctx context.Context, sources rewrite.Sources, write bool, problems report.List, summary func(diff string) report.Result,
) error {
	edited := sources.Files()
	differences, err := files.Compare(edited)
	if err != nil {
		return err
	}
	var diff strings.Builder
	for _, difference := range differences {
		diff.WriteString(difference.Diff)
	}
	if write {
		if failure := a.writeSources(ctx, edited); failure != nil {
			return a.conclude(ctx, failure)
		}
	}
	if err := report.Write(a.stdout, a.format, summary(diff.String())); err != nil {
		return err
	}
	return a.conclude(ctx, problems)
}

func (a *app) writeSources(ctx context.Context, edited []files.File) (problems report.List) {
	if err := a.writeFiles(ctx, edited); err != nil {
		problems.Errorf(diag.Position{}, diag.CodeOutput, "%v", err)
	}
	return problems
}

// fix is lint --fix.
func (a *app) fix(ctx context.Context, request run.Request, allowed rewrite.Allowed) error {
	fixed, err := rewrite.Fix(ctx, request, allowed)
	if err != nil {
		return err
	}
	if problems := a.writeSources(ctx, fixed.Sources.Files()); problems != nil {
		return a.conclude(ctx, problems)
	}
	if a.format == report.Text {
		if _, err := fmt.Fprint(a.stdout, fixed.Text()); err != nil {
			return err
		}
	}
	return a.conclude(ctx, fixed.Problems)
}
