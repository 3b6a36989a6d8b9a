package cli

import (
	"github.com/spf13/cobra"

	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/rewrite/eject"
	"github.com/crdcel/crdcel/pkg/internal/run"
)

func (a *app) ejectCommand() *cobra.Command {
	var write, approximate bool
	command := &cobra.Command{
		Use:   "eject paths=PACKAGES",
		Short: "Replace the +cel: markers by stock ones, to go back to controller-gen",
		Long: "eject prints a diff after which controller-gen gives CRDs with the same verdicts, fields and ratcheting.\n" +
			"What stock markers cannot say stays in place, and is listed as an error.",
		Example: "  crdcel eject paths=./api/...\n  crdcel eject --write paths=./api/...",
		Args:    checkPackages,
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			result, err := eject.Packages(ctx, a.request(run.OnlyCRDGenerator(args)), approximate)
			if err != nil {
				return err
			}
			if result.Stopped {
				return a.conclude(ctx, result.Problems)
			}
			return a.finishEdits(ctx, result.Sources, write, result.Problems, func(diff string) report.Result { return result.Summary(diff, write) })
		},
	}
	command.Flags().BoolVar(&write, "write", false, "apply the diff")
	command.Flags().BoolVar(&approximate, "approximate", false, "also replace markers whose errors or ratcheting then change")
	return command
}
