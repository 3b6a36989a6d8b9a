package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/explain"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/rewrite"
	"github.com/crdcel/crdcel/pkg/internal/run"
)

const markdown report.Format = "markdown"

const inputHelp = "INPUT is generator arguments if one of them is paths=, and otherwise CRD files and folders, or - for standard input."

func (a *app) lintCommand() *cobra.Command {
	var fix bool
	var allowed rewrite.Allowed
	command := &cobra.Command{
		Use:     "lint INPUT...",
		Short:   "Run the generator's checks, and with --fix mend the markers",
		Long:    "lint reports what the server would refuse, and rules that install but misbehave.\n" + inputHelp,
		Example: "  crdcel lint paths=./...\n  crdcel lint --fix paths=./...\n  crdcel lint --strict config/crd/bases",
		Args: func(command *cobra.Command, args []string) error {
			switch {
			case fix:
				return checkPackages(command, args)
			case allowed.Tighten:
				return errors.New("--tighten needs --fix")
			case allowed.AddBounds:
				return errors.New("--add-bounds needs --fix")
			}
			return checkInput(command, args)
		},
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			switch {
			case fix:
				return a.fix(ctx, a.request(run.WithCRDGenerator(args)), allowed)
			case run.NamesPackages(args):
				return a.conclude(ctx, run.NewWorkspace(a.request(run.WithCRDGenerator(args))).Lint(ctx, nil).Problems)
			}
			_, problems := a.inspect(ctx, args)
			return a.conclude(ctx, problems)
		},
	}
	command.Flags().BoolVar(&fix, "fix", false, "make the edits that leave every verdict as it is")
	command.Flags().BoolVar(&allowed.Tighten, "tighten", false, "with --fix, "+tightenHelp)
	command.Flags().BoolVar(&allowed.AddBounds, "add-bounds", false, "with --fix, also write the bounds that cost diagnostics propose")
	return command
}

func (a *app) explainCommand() *cobra.Command {
	var field string
	command := &cobra.Command{
		Use:   "explain INPUT...",
		Short: "List every constraint: its source, what was emitted, its cost, and how it ratchets",
		Long: "explain sums up each CRD, and then lists the costliest constraints first. With --format markdown it prints\n" +
			"tables for API docs.\n" + inputHelp,
		Example: "  crdcel explain paths=./api/...\n  crdcel explain --field spec.ports paths=./api/...\n" +
			"  crdcel explain --format markdown config/crd/bases",
		Args:        checkInput,
		Annotations: map[string]string{extraFormat: string(markdown)},
		RunE: func(command *cobra.Command, args []string) error {
			// A CRD that is over budget is the one that most needs explaining, so errors do not stop this.
			results, problems := a.inspect(command.Context(), args)
			explained := explain.CRDs(command.Context(), results)
			if field != "" {
				var err error
				if explained, err = explained.At(field); err != nil {
					problems.Errorf(diag.Position{}, diag.CodeLoad, "--field: no CRD has %s: %v", field, err)
					return a.conclude(command.Context(), problems)
				}
			}
			if err := a.printExplanation(explained); err != nil {
				return err
			}
			return a.conclude(command.Context(), problems)
		},
	}
	command.Flags().StringVar(&field, "field", "", "list only the constraints that concern this field, such as spec.ports.name")
	return command
}

func (a *app) printExplanation(explained explain.Report) error {
	if a.format != markdown {
		return report.Write(a.stdout, a.format, explained)
	}
	_, err := io.WriteString(a.stdout, explained.Markdown())
	return err
}

func checkInput(command *cobra.Command, args []string) error {
	if run.NamesPackages(args) {
		return checkGeneratorArgs(command, run.WithCRDGenerator(args))
	}
	return cobra.MinimumNArgs(1)(command, args)
}

// inspect runs the pipeline on Go packages or on CRD files.
func (a *app) inspect(ctx context.Context, args []string) ([]pipeline.Result, report.List) {
	if run.NamesPackages(args) {
		outcome := a.generate(ctx, run.WithCRDGenerator(args))
		return outcome.CRDs, outcome.Problems
	}
	report.Doing(ctx, "reading CRDs")
	crds, problems := manifest.CRDs(args, a.stdin)
	if len(crds) == 0 && len(problems) == 0 {
		problems.Errorf(diag.Position{}, diag.CodeLoad, "there is no CRD in %s", strings.Join(args, ", ")).
			Fix = "for Go packages, write paths=./..."
	}
	processor := &pipeline.Processor{MinKube: a.minKube, Enabled: a.enabled, AsWritten: true}
	results := make([]pipeline.Result, len(crds))
	for i, crd := range crds {
		results[i] = processor.CRD(ctx, crd)
		problems = append(problems, results[i].Problems...)
	}
	return results, problems.Finalize(a.policy)
}
