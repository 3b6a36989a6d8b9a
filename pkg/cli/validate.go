package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/offline/admission"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/offline/validate"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

func addCRDsFlag(command *cobra.Command, paths *[]string) {
	command.Flags().StringArrayVar(paths, "crds", nil, "a file or folder of CRDs (repeatable)")
	cobra.CheckErr(command.MarkFlagRequired("crds"))
}

func (a *app) validateCommand() *cobra.Command {
	var crds, old []string
	var stored bool
	command := &cobra.Command{
		Use:   "validate --crds DIR FILES...",
		Short: "Give the API server's verdict on manifests, without a cluster",
		Long:  "FILES are YAML or JSON files, folders, or - for standard input. Objects of other groups are skipped.",
		Example: "  crdcel validate --crds config/crd/bases config/samples\n" +
			"  crdcel validate --crds config/crd/bases --old live.yaml edited.yaml\n" +
			"  kubectl get things -A -o yaml | crdcel validate --crds config/crd/bases --stored -",
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			switch {
			case stored && len(old) > 0:
				return usageError{errors.New("--stored and --old exclude each other")}
			case slices.Contains(old, manifest.Stdin) && slices.Contains(args, manifest.Stdin):
				return usageError{errors.New("standard input can hold the old objects or the new ones, not both")}
			}
			v := &validate.Validator{Stored: stored, MinKube: a.minKube}
			var problems report.List
			if v.Catalog, problems = admission.Load(ctx, crds, a.policy.Ignore); len(problems) == 0 {
				v.Old, problems = validate.ReadOld(v.Catalog, manifest.Read(old, a.stdin))
			}
			if problems = problems.Finalize(a.policy); len(problems) > 0 {
				return a.conclude(ctx, problems)
			}
			return a.validate(ctx, v, args, len(old) > 0)
		},
	}
	addCRDsFlag(command, &crds)
	command.Flags().StringArrayVar(&old, "old", nil, "a file or folder of the objects that FILES replace, so that they are judged as updates (repeatable)")
	command.Flags().BoolVar(&stored, "stored", false, "audit a dump of live objects: fail only for those that the CRDs would lock")
	return command
}

func (a *app) validate(ctx context.Context, v *validate.Validator, paths []string, pairs bool) error {
	stream, meter := report.NewStream(a.stderr, a.format), progress{app: a, next: time.Now().Add(time.Second)}
	var counts validate.Counts
	failed := false
	for result := range v.Run(ctx, manifest.Read(paths, a.stdin)) {
		counts.Add(result.Counts)
		for _, d := range result.Problems.Filter(a.policy) {
			meter.clear()
			stream.Print(d)
			failed = failed || d.Severity == diag.Error
		}
		if err := stream.Flush(); err != nil {
			return err
		}
		meter.show(counts.Checked())
	}
	meter.clear()
	if counts.Checked() == 0 && !failed && ctx.Err() == nil {
		stream.Print(diag.Diagnostic{Severity: diag.Error, Code: diag.CodeLoad, Message: "no object belongs to a group of the CRDs, so nothing was checked"})
		failed = true
	}
	if err := errors.Join(stream.Close(), ctx.Err()); err != nil {
		return err
	}
	if err := report.Write(a.stdout, a.format, validate.Summary{Counts: counts, Audit: v.Stored, Pairs: pairs}); err != nil || !failed {
		return err
	}
	return errFindings
}

// progress is a counter on the terminal's last line.
type progress struct {
	*app
	next  time.Time
	shown bool
}

func (p *progress) show(checked int) {
	if time.Now().After(p.next) && p.format == report.Text && report.IsTerminal(p.stderr) {
		_, _ = fmt.Fprintf(p.stderr, "\r%d objects checked", checked)
		p.next, p.shown = time.Now().Add(200*time.Millisecond), true
	}
}

func (p *progress) clear() {
	if p.shown {
		_, _ = fmt.Fprint(p.stderr, "\r\x1b[K")
		p.shown = false
	}
}
