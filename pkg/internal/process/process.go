// Package process runs a CRD through the pipeline: repair, plan, verify, lint.
package process

import (
	"context"

	"github.com/crdcel/crdcel/pkg/internal/api"
	"github.com/crdcel/crdcel/pkg/internal/plan"
	"github.com/crdcel/crdcel/pkg/internal/repair"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/verify"
)

// Processor processes CRDs. It is safe for concurrent use.
type Processor struct {
	// MinKube overrides the packages' version floor, unless it is 0.
	MinKube api.Kube
	// AsWritten turns the repairs off, for CRDs that are only looked at.
	AsWritten bool
	compiler  verify.Compiler
}

// Result is what became of a CRD.
type Result struct {
	CRD      *api.CRD
	Versions []VersionResult
	Problems report.List
}

// VersionResult is what became of one of its versions.
type VersionResult struct {
	*api.Version
	Floor   api.Floor
	Entries []plan.Entry
	Repairs []repair.Note
}

// CRD adds the constraints of a CRD's markers to its definition, and checks the outcome.
func (p *Processor) CRD(ctx context.Context, crd *api.CRD) Result {
	result := Result{CRD: crd}
	for _, v := range crd.Versions {
		result.Versions = append(result.Versions, p.version(v, &result.Problems))
	}
	verify.CRD(ctx, crd, &result.Problems)
	return result
}

func (p *Processor) version(v *api.Version, problems *report.List) VersionResult {
	in := plan.Input{Version: v, Floor: v.Floor(p.MinKube), Written: v.WrittenRules(), Compiler: &p.compiler}
	mender := &repair.Mender{Version: v}
	if !p.AsWritten {
		mender.EscapeNames(in.Written, in.Floor.Kube)
		in.Repairs, in.Rescue = mender.Enums(problems), mender.HoistBounds
	}
	entries := plan.Version(in, problems)
	v.Store()
	return VersionResult{Version: v, Floor: in.Floor, Entries: entries, Repairs: mender.Notes}
}
