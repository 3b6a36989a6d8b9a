package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/offline/diff"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

func (a *app) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "List what was tightened between two sets of CRDs, and whether it can lock stored objects out",
		Long: "Each side is a CRD file, a folder, or git:REF:PATH. diff fails if a change can block an update that does not\n" +
			"touch the invalid value, or if it cannot judge a change.",
		Example: "  crdcel diff git:v1.4.0:config/crd/bases config/crd/bases\n" +
			"  crdcel diff released.yaml config/crd/bases --min-kube-version 1.33",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("diff takes two arguments, OLD and NEW")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			var sides [2][]*schema.CRD
			var problems report.List
			for i, arg := range args {
				crds, unreadable, err := a.readSide(command.Context(), arg)
				if err != nil {
					return usageError{err}
				}
				sides[i], problems = crds, append(problems, unreadable...)
			}
			if problems = problems.Finalize(a.policy); len(problems) > 0 {
				if err := a.conclude(command.Context(), problems); err != nil {
					return err
				}
			}
			floor := cmp.Or(a.minKube, kube.Oldest)
			findings, err := diff.Compare(sides[0], sides[1], floor)
			if err != nil {
				return err
			}
			if err := report.Write(a.stdout, a.format, diff.NewReport(findings, floor)); err != nil || diff.AllSafe(findings) {
				return err
			}
			return errFindings
		},
	}
}

// readSide reads an argument of diff. It fails if the argument makes no sense.
func (a *app) readSide(ctx context.Context, arg string) ([]*schema.CRD, report.List, error) {
	if !strings.HasPrefix(arg, diff.GitPrefix) {
		crds, problems := manifest.CRDs([]string{arg}, a.stdin)
		return crds, problems, nil
	}
	revision, err := diff.ParseRevision(arg)
	if err != nil {
		return nil, nil, err
	}
	crds, problems := revision.CRDs(ctx)
	return crds, problems, nil
}
