package cli

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/files"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "check GENERATORS...",
		Short:             "Fail with a diff when generated files are changed, missing or orphaned",
		Long:              "check takes the arguments that generate the files, and writes nothing.",
		Example:           "  crdcel check crd paths=./... output:crd:artifacts:config=config/crd/bases",
		Args:              checkGeneratorArgs,
		ValidArgsFunction: completeGeneratorArgs,
		RunE: func(command *cobra.Command, args []string) error {
			outcome := a.generateToShip(command.Context(), args)
			if outcome.Problems.HasErrors() {
				return a.conclude(command.Context(), outcome.Problems)
			}
			for i, d := range outcome.Problems {
				if d.Code == diag.CodeStaleStockMarkers {
					outcome.Problems[i].Severity = diag.Error
				}
			}
			if len(outcome.Files) == 0 && !slices.ContainsFunc(outcome.Packages, (*schema.Package).KeepsStockMarkers) {
				outcome.Problems.Errorf(diag.Position{}, diag.CodeStale, "these arguments generate no file, so there is nothing to check")
			}
			differences, err := files.Compare(outcome.Files, outcome.Claims...)
			if err != nil {
				return err
			}
			for _, difference := range differences {
				if _, err := io.WriteString(a.stdout, difference.Diff); err != nil {
					return err
				}
				a.reportStale(difference, &outcome.Problems)
			}
			return a.conclude(command.Context(), outcome.Problems.Finalize(a.policy))
		},
	}
}

func (a *app) reportStale(difference files.Difference, problems *report.List) {
	d := problems.Errorf(diag.Position{File: difference.Path}, diag.CodeStale, "the file is not what the sources generate")
	generating := slices.Clone(a.args)
	if i := slices.Index(generating, "check"); i >= 0 {
		generating = slices.Delete(generating, i, i+1)
	}
	d.Fix = "run: " + shellLine(append([]string{"crdcel"}, generating...)...)
	switch difference.State {
	case files.Missing:
		d.Message = "the file is missing"
	case files.Orphaned:
		d.Message = "the file is orphaned: no kind generates it any more"
		d.Fix = "delete it: " + shellLine("rm", report.ShortPath(difference.Path))
	case files.Changed:
	}
}

var shellSafe = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func shellLine(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !shellSafe.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
