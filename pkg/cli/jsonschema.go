package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/publish/jsonschema"
	"github.com/crdcel/crdcel/pkg/internal/run"
)

const jsonSchemaName = "jsonschema"

func (a *app) jsonSchemaCommand() *cobra.Command {
	var folder string
	command := &cobra.Command{
		Use:   jsonSchemaName + " FILES... --out DIR",
		Short: "Write JSON Schemas for finished CRDs, for editors and kubeconform",
		Long: "FILES are CRD files and folders from any generator, or - for standard input. For Go packages, use the generator\n" +
			"of the same name: it also carries the +cel: markers that became rules.",
		Example: "  crdcel jsonschema config/crd/bases --out schemas\n  crdcel crd jsonschema paths=./api/... output:jsonschema:dir=schemas",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			results, problems := a.inspect(command.Context(), args)
			// The warnings are for the authors of the CRDs.
			outcome := run.Outcome{Problems: slices.DeleteFunc(problems, func(d diag.Diagnostic) bool { return d.Severity != diag.Error })}
			if len(outcome.Problems) > 0 {
				return a.conclude(command.Context(), outcome.Problems)
			}
			for _, result := range results {
				made, err := jsonschema.Files(result)
				if err != nil {
					return err
				}
				for _, file := range made {
					file.Path = filepath.Join(folder, file.Path)
					outcome.Files = append(outcome.Files, file)
				}
			}
			return a.write(command.Context(), outcome)
		},
	}
	command.Flags().StringVar(&folder, "out", "", "the folder to write GROUP/KIND_VERSION.json into")
	cobra.CheckErr(command.MarkFlagRequired("out"))
	return command
}

// withGeneratorMarked returns arguments in which jsonschema cannot be taken for the command, if they mean the generator. A
// generator's name may start with a +.
func withGeneratorMarked(root *cobra.Command, args []string) []string {
	command, rest, err := root.Find(args)
	asksForMarkers := slices.ContainsFunc(rest, func(arg string) bool { return strings.HasPrefix(arg, "-w") || arg == "--which-markers" })
	if err != nil || command.Name() != jsonSchemaName || !run.NamesPackages(rest) && !asksForMarkers {
		return args
	}
	return append([]string{"+" + jsonSchemaName}, rest...)
}
