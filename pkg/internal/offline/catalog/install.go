package catalog

import (
	"context"
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// installer finds out whether servers would install CRDs.
type installer struct {
	Options
	processor pipeline.Processor
	compiler  compile.Compiler
}

func newInstaller(options Options) *installer {
	options.Floor = max(options.Floor, kube.Oldest)
	return &installer{Options: options, processor: pipeline.Processor{MinKube: kube.Newest, AsWritten: true}}
}

// problems returns why the newest release refuses a CRD. They are warnings if one from the floor upward installs it.
func (in *installer) problems(ctx context.Context, crd *schema.CRD) report.List {
	problems := in.processor.CRD(ctx, crd).Problems.Filter(report.Policy{Ignore: in.Ignore})
	problems = slices.DeleteFunc(problems, func(d diag.Diagnostic) bool { return d.Severity != diag.Error })
	onEveryRelease := func(d diag.Diagnostic) bool { return d.Code != diag.CodeCELCost && d.Code != diag.CodeCELCompile }
	if len(problems) == 0 || slices.ContainsFunc(problems, onEveryRelease) {
		return problems
	}
	for release := in.Floor; release < kube.Newest; release++ {
		if in.takesRules(release, crd) {
			for i := range problems {
				problems[i].Severity = diag.Warning
				problems[i].Message = fmt.Sprintf("Kubernetes %s installs the CRD, but %s refuses it: %s", release, kube.Newest, problems[i].Message)
			}
			break
		}
	}
	return problems
}

func (in *installer) takesRules(release kube.Release, crd *schema.CRD) bool {
	for _, v := range crd.Versions {
		var total uint64
		for n := range v.Nodes() {
			for _, r := range n.Schema.XValidations {
				result := in.compiler.Compile(compile.Target{Node: n, Release: release}, r)
				if total = compile.Add(total, result.Total()); !result.Fits() || total > compile.SchemaBudget {
					return false
				}
			}
		}
	}
	return true
}
