package cli

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/run"
)

// version is set by hack/dist.sh. Any other build takes the module's version from the Go toolchain.
var version string

func ownVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		// Under go tool, the main module is crdcel's too.
		return info.Main.Version
	}
	return version
}

func (a *app) rootCommand() *cobra.Command {
	var helpLevel, markersLevel int
	var showVersion bool
	root := &cobra.Command{
		Use:   "crdcel GENERATORS...",
		Short: "controller-gen plus CEL",
		Long: "crdcel takes controller-gen's arguments and writes the same files. It adds the +cel: markers,\n" +
			"and checks each CRD with the API server's own code before it writes anything.",
		Example: "  crdcel rbac:roleName=manager-role crd webhook paths=./... output:crd:artifacts:config=config/crd/bases\n" +
			"  crdcel object:headerFile=hack/boilerplate.go.txt paths=./...\n" +
			"  crdcel -h        # also lists the generators and output rules\n" +
			"  crdcel crd -w    # lists the markers of a generator",
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: completeGeneratorArgs,
		SilenceErrors:     true,
		SilenceUsage:      true,
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case showVersion:
				_, err := fmt.Fprintf(a.stdout, "crdcel %s\ncontroller-gen Version: %s\n", ownVersion(), run.ControllerGenVersion())
				return err
			case helpLevel > 0:
				const jsonLevel = 4
				if helpLevel < jsonLevel {
					if err := command.Help(); err != nil {
						return err
					}
				}
				return run.PrintOptions(a.stdout, a.stdout, helpLevel)
			case markersLevel > 0:
				if err := checkGeneratorArgs(command, args); err != nil {
					return err
				}
				return run.PrintMarkers(a.stdout, a.stderr, markersLevel, args)
			}
			if err := checkGeneratorArgs(command, args); err != nil {
				return err
			}
			return a.write(command.Context(), a.generateToShip(command.Context(), args))
		},
	}
	flags := root.Flags()
	flags.CountVarP(&markersLevel, "which-markers", "w", "list the markers of the named generators (up to -www for more, -wwww for JSON)")
	flags.CountVarP(&helpLevel, "detailed-help", "h", "also list the generators and output rules (up to -hhh for more, -hhhh for JSON)")
	flags.BoolVar(&showVersion, "version", false, "print crdcel's version, and that of the controller-gen that it matches")
	flags.Bool("help", false, "help for crdcel")
	a.addSharedFlags(root)
	root.AddCommand(a.checkCommand(), a.markersCommand(), a.lintCommand(), a.migrateCommand(), a.ejectCommand(),
		a.explainCommand(), a.diffCommand(), a.validateCommand(), a.testCommand(), a.jsonSchemaCommand(), a.lspCommand())
	return root
}

func checkGeneratorArgs(command *cobra.Command, args []string) error {
	var commands []string
	for _, sub := range command.Commands() {
		commands = append(commands, sub.Name())
	}
	if err := run.CheckArgs(args, commands); err != nil {
		return usageError{err}
	}
	return nil
}

func completeGeneratorArgs(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return run.OptionNames(), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

func (a *app) request(args []string) run.Request {
	return run.Request{Args: args, BuildTags: a.buildTags, MinKube: a.minKube, Gates: a.gates, Enabled: a.enabled, Policy: a.policy}
}

func (a *app) generate(ctx context.Context, args []string) run.Outcome {
	return run.NewWorkspace(a.request(args)).Generate(ctx, nil)
}

// generateToShip is generate for the files that are meant to be installed.
func (a *app) generateToShip(ctx context.Context, args []string) run.Outcome {
	request := a.request(args)
	request.Ships = true
	return run.NewWorkspace(request).Generate(ctx, nil)
}

func (a *app) write(ctx context.Context, outcome run.Outcome) error {
	if !outcome.Problems.HasErrors() {
		err := a.writeFiles(ctx, outcome.Files)
		if err == nil {
			_, err = a.stdout.Write(outcome.Stdout)
		}
		if err != nil {
			outcome.Problems.Errorf(diag.Position{}, diag.CodeOutput, "%v", err)
		}
	}
	return a.conclude(ctx, outcome.Problems)
}
