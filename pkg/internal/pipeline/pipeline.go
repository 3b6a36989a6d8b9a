// Package pipeline runs a CRD through the pipeline: repair, plan, verify, lint.
package pipeline

import (
	"context"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/pipeline/lint"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/repair"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/verify"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Processor processes CRDs. It is safe for concurrent use.
type Processor struct {
	// MinKube overrides the packages' version floor, unless it is 0.
	MinKube schema.Kube
	// AsWritten turns the repairs off, for CRDs that are only looked at.
	AsWritten bool
	compiler  verify.Compiler
	linter    lint.Linter
}

// Result is what became of a CRD.
type Result struct {
	CRD      *schema.CRD
	Versions []VersionResult
	Problems report.List
}

// VersionResult is what became of one of its versions.
type VersionResult struct {
	*schema.Version
	Floor   schema.Floor
	Entries []plan.Entry
	Repairs []repair.Note
}

// CRD adds the constraints of a CRD's markers to its definition, and checks the outcome.
func (p *Processor) CRD(ctx context.Context, crd *schema.CRD) Result {
	result := Result{CRD: crd}
	entries := make([][]plan.Entry, len(crd.Versions))
	for i, v := range crd.Versions {
		result.Versions = append(result.Versions, p.version(v, &result.Problems))
		entries[i] = result.Versions[i].Entries
	}
	verify.CRD(ctx, crd, &result.Problems)
	lint.Versions(crd, entries, &result.Problems)
	lint.Size(crd, &result.Problems)
	return result
}

func (p *Processor) version(v *schema.Version, problems *report.List) VersionResult {
	in := plan.Input{Version: v, Floor: v.Floor(p.MinKube), Written: v.WrittenRules(), Compiler: &p.compiler}
	mender := &repair.Mender{Version: v}
	if !p.AsWritten {
		mender.EscapeNames(in.Written, in.Floor.Kube)
		in.Repairs, in.Rescue = mender.Enums(problems), mender.HoistBounds
	}
	entries := plan.Version(in, problems)
	v.Store()
	p.linter.Version(v, handWritten(in.Written, entries), problems)
	return VersionResult{Version: v, Floor: in.Floor, Entries: entries, Repairs: mender.Notes}
}

// handWritten returns the stock and +cel: rules that compile, as their authors wrote them.
func handWritten(stock []schema.Written, entries []plan.Entry) []schema.Written {
	var rules []schema.Written
	broken := map[*schema.Marker]bool{}
	for _, e := range entries {
		switch {
		case e.Kube == 0:
			broken[e.Marker] = true
		// when= may be the guard that the rule itself lacks.
		case e.Marker.Is("rule") && !e.Marker.Use.Has("when"):
			rules = append(rules, schema.Written{Node: e.Subject, Rule: &apiextensionsv1.ValidationRule{Rule: e.Marker.Use.Text("")}, Marker: e.Marker})
		}
	}
	for _, w := range stock {
		if !broken[w.Marker] {
			rules = append(rules, w)
		}
	}
	return rules
}
