package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/offline/diff"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

func (a *app) diffCommand() *cobra.Command {
	var baselinePath string
	command := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "List what was tightened or broken between two sets of CRDs, and whether it can lock stored objects out",
		Long: "Each side is a CRD file, a folder, or git:REF:PATH. diff fails if a change can block an update that does not\n" +
			"touch the invalid value, loses data or breaks clients, or if it cannot judge a change. --baseline waives\n" +
			"single findings, and --ignore takes their codes.",
		Annotations: map[string]string{extraCodes: strings.Join(diff.CodeNames(), " ")},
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
			if problems = a.withFlagProblems(problems.Finalize(a.policy)); len(problems) > 0 {
				if err := a.conclude(command.Context(), problems); err != nil {
					return err
				}
			}
			return a.diff(command.Context(), sides[0], sides[1], baselinePath)
		},
	}
	command.Flags().StringVar(&baselinePath, "baseline", "", "an earlier output of --format json, whose findings are waived")
	return command
}

func (a *app) diff(ctx context.Context, older, newer []*schema.CRD, baselinePath string) error {
	result := diff.Report{Floor: cmp.Or(a.minKube, kube.Oldest)}
	report.Doing(ctx, "comparing")
	all, err := diff.Compare(ctx, older, newer, result.Floor)
	if err != nil {
		return err
	}
	var baseline []diff.Finding
	if baselinePath != "" {
		if baseline, err = diff.ReadBaseline(baselinePath); err != nil {
			return fmt.Errorf("--baseline: %w", err)
		}
	}
	result.Findings = diff.Waive(all, a.policy.Ignore, baseline)
	result.Waived = len(all) - len(result.Findings)
	if err := diff.AddExamples(ctx, result.Findings); err != nil {
		return err
	}
	if err := report.Write(a.stdout, a.format, result); err != nil || !result.Fails() {
		return err
	}
	return errFindings
}

// readSide reads an argument of diff. It fails if the argument makes no sense.
func (a *app) readSide(ctx context.Context, arg string) ([]*schema.CRD, report.List, error) {
	report.Doing(ctx, "reading %s", arg)
	if !strings.HasPrefix(arg, gitPrefix) {
		crds, problems := manifest.CRDs([]string{arg}, a.stdin)
		return crds, problems, nil
	}
	revision, err := parseRevision(arg)
	if err != nil {
		return nil, nil, err
	}
	crds, problems := revision.crds(ctx)
	return crds, problems, nil
}
