// Package pipeline takes a CRD through its stages: reshape, repair, resolve, lower, plan, policy, emit, verify and lint.
package pipeline

import (
	"context"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/emit"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lint"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/policy"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/reshape"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/verify"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/words"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Processor processes CRDs. It is safe for concurrent use.
type Processor struct {
	// MinKube overrides the packages' version floor, unless it is 0.
	MinKube kube.Release
	Gates   schema.Gates
	// Enabled are the warnings that are off by default, and were asked for.
	Enabled []diag.Code
	// AsWritten is for CRDs that are only looked at: rules are priced with the bounds where they are.
	AsWritten bool
	// Compiler keeps the rules that have been compiled.
	Compiler compile.Compiler
	// Verifier is nil unless the same CRDs come again and again.
	Verifier *verify.Verifier
}

// Result is what became of a CRD.
type Result struct {
	// Definition is the CRD with the constraints of its markers. It is nil if the kind is gated off.
	Definition *apiextensionsv1.CustomResourceDefinition
	Versions   []VersionResult
	Problems   report.List
}

// VersionResult is what became of one of its versions.
type VersionResult struct {
	*schema.Version
	plan.Plan
	Repairs []reshape.RepairNote
	// Validations state the checks of Plan.ForPolicies.
	Validations policy.Plan
}

// Policies returns those of the versions that are served.
func (r Result) Policies() []schema.Policy {
	var policies []schema.Policy
	for _, v := range r.Versions {
		if v.Served {
			policies = append(policies, v.Validations.Policies(r.Definition.Name, v.Name)...)
		}
	}
	return policies
}

// WithoutPolicies returns an error for each marker that has no effect if the policies are not written.
func (r Result) WithoutPolicies(fix string) report.List {
	var problems report.List
	for _, v := range r.Versions {
		if !v.Served {
			continue
		}
		for _, validation := range v.Validations {
			c, why := validation.Check, "the rules of a CRD cannot see labels, annotations or the namespace"
			if c.Warns {
				why = "a CRD cannot warn"
			}
			problems.Errorf(c.Source.Pos, diag.CodeNeedsPolicy, "%s needs an admission policy, because %s", c.Marker.Name(), why).Fix = fix
		}
	}
	return problems
}

// CRD adds the constraints of a CRD's markers to a copy of its definition, and checks the outcome.
func (p *Processor) CRD(ctx context.Context, crd *schema.CRD) Result {
	report.Doing(ctx, "checking %s", crd.Definition.Name)
	var result Result
	maxDescLen := crd.MaxDescLen
	if crd, result.Problems = reshape.CRD(crd, p.Gates); crd == nil {
		return result
	}
	var plans []plan.Plan
	for _, v := range crd.Versions {
		floor := resolve.Floor(v, p.MinKube)
		repairs, repairProblems := reshape.Repair(v, floor.Release)
		resolved, resolveProblems := resolve.Version(v, floor, &p.Compiler)
		planned, planProblems := plan.Version(ctx, resolved, plan.Options{Compiler: &p.Compiler, HoistBounds: !p.AsWritten})
		validations, policyProblems := policy.Version(crd, v, planned, &p.Compiler)

		planned.Keywords = words.Describe(v, planned, maxDescLen)
		plans = append(plans, planned)
		result.Versions = append(result.Versions, VersionResult{Version: v, Plan: planned, Repairs: repairs, Validations: validations})
		result.Problems = slices.Concat(result.Problems, repairProblems, resolveProblems, planProblems, policyProblems)
	}
	result.Definition = emit.CRD(crd, plans)
	if ctx.Err() == nil {
		refusals := p.Verifier.CRD(ctx, crd, toVerify(crd, plans, result))
		result.Problems = slices.Concat(result.Problems, refusals, lint.CRD(ctx, crd, plans, result.Definition, p.Enabled))
	}
	if cause := context.Cause(ctx); cause != nil {
		result.Problems = nil
		result.Problems.Errorf(crd.Pos, diag.CodeLoad, "%v", cause)
	}
	return result
}

// toVerify returns the definition as it is written. The exceptions are the rules that have an error already, which the
// server would only repeat in worse words, and those for a newer server than crdcel is built with.
func toVerify(crd *schema.CRD, plans []plan.Plan, result Result) *apiextensionsv1.CustomResourceDefinition {
	hasError := map[diag.Position]bool{}
	for _, d := range result.Problems {
		hasError[d.Position] = hasError[d.Position] || d.Severity == diag.Error
	}
	leaveOut := func(e plan.Entry) bool {
		return e.OverBudget || hasError[e.Check.Source.Pos] || e.Release > kube.Libraries
	}
	if !slices.ContainsFunc(plans, func(p plan.Plan) bool { return slices.ContainsFunc(p.Entries, leaveOut) }) {
		return result.Definition
	}
	return emit.WithoutRules(crd, plans, leaveOut)
}
