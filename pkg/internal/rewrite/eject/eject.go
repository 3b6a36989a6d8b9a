// Package eject replaces the +cel: markers, and all else that controller-gen cannot read, by stock markers.
//
// If nothing is left, controller-gen must give the planned schemas for the edited sources. Otherwise the project still needs
// crdcel, and it is crdcel that must find each new marker in force.
package eject

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/stock"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/rewrite"
	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Result is an ejection that has not been written.
type Result struct {
	Sources rewrite.Sources
	// Removed counts the +cel: markers that are gone, of Total.
	Removed, Total int
	// Problems are the errors that stopped it or say what is left, and the warnings of what changes.
	Problems report.List
	// Stopped says that the packages do not generate as they are.
	Stopped bool
}

type ejector struct {
	workspace  *run.Workspace
	before     run.Outcome
	translator *stock.Translator
	// ofStock are the faults of controller-gen that no marker is known to cause.
	ofStock report.List
}

// Packages ejects the packages of a request. With approximate, it warns where errors or ratcheting change, and goes on.
func Packages(ctx context.Context, request run.Request, approximate bool) (Result, error) {
	request.Policy.Strict, request.Gates, request.UnusedTypes = false, nil, true
	e := &ejector{workspace: run.NewWorkspace(request)}
	if e.before = e.workspace.Lint(ctx, nil); e.before.Problems.HasErrors() {
		return Result{Problems: e.before.Problems, Stopped: true}, nil
	}
	e.translator = e.newTranslator(ctx, approximate)
	for {
		report.Doing(ctx, "finding stock markers")
		edits, err := e.edits(ctx)
		if err != nil {
			return Result{}, err
		}
		prove := e.proveWithCrdcel
		if e.problems() == nil {
			prove = e.proveWithStock
		}
		if result, isFinal, err := prove(ctx, edits); isFinal || err != nil {
			return result, err
		}
	}
}

// newTranslator returns a translator for the CRDs, and for the types that none of them uses.
func (e *ejector) newTranslator(ctx context.Context, approximate bool) *stock.Translator {
	t, crds := stock.New(stock.Options{Compiler: e.workspace.Compiler(), Approximate: approximate}), slices.Clone(e.before.CRDs)
	for _, gates := range mixedGates(e.before.Packages) {
		crds = append(crds, e.workspace.WithGates(ctx, nil, gates).CRDs...)
	}
	for _, crd := range crds {
		for _, v := range crd.Versions {
			t.Add(v.Version, v.Plan, v.Repairs)
		}
	}
	var used []*schema.Decl
	var unused []schema.Type
	for _, pkg := range e.before.Packages {
		if len(pkg.Types) > 0 {
			t.LeaveUnsayable(pkg.Decls())
		}
		for _, of := range pkg.Types {
			if of.IsUsed {
				used = append(used, of.Decls()...)
			} else {
				unused = append(unused, of)
			}
		}
	}
	if t.Left() != nil {
		t.LeaveUnplanned(used)
	}
	for _, of := range unused {
		t.AddAlone(of)
	}
	return t
}

// mixedGates returns the gates for each marker, such as +cel:gate=A;!B, that holds neither by default nor with all gates on.
func mixedGates(packages []*schema.Package) (all []schema.Gates) {
	for _, pkg := range packages {
		for _, decl := range pkg.Decls() {
			for _, m := range decl.Markers {
				gates := schema.Gates{}
				for _, term := range m.GateTerms() {
					if !strings.HasPrefix(term, "!") {
						gates[term] = true
					}
				}
				isKnown := slices.ContainsFunc(all, func(other schema.Gates) bool { return maps.Equal(other, gates) })
				if len(gates) > 0 && len(gates) < len(m.GateTerms()) && !isKnown {
					all = append(all, gates)
				}
			}
		}
	}
	return all
}

// problems returns an error for all that keeps the project from using controller-gen.
func (e *ejector) problems() report.List {
	problems := slices.Clone(e.ofStock)
	for _, l := range e.translator.Left() {
		d := problems.Errorf(l.Source.Pos, diag.CodeNoStockMarker, "%s stays: %s", l.Name(), l.Reason)
		d.Fix, d.End = l.Fix, l.Source.End()
	}
	return problems
}

func (e *ejector) result(sources rewrite.Sources, edits edits) Result {
	problems := e.problems()
	for _, l := range e.translator.Approximated() {
		problems.Warnf(l.Source.Pos, diag.CodeNoStockMarker, "%s changes: %s", l.Name(), l.Reason).End = l.Source.End()
	}
	return Result{Sources: sources, Removed: edits.removed, Total: edits.total, Problems: problems.Finalize(report.Policy{})}
}

// proveWithStock runs controller-gen on the edited sources. If that finds a fault, the result is not final.
func (e *ejector) proveWithStock(ctx context.Context, edits edits) (result Result, isFinal bool, err error) {
	sources, err := rewrite.Edit(edits.fix)
	if err != nil {
		return result, true, err
	}
	report.Doing(ctx, "running controller-gen on the edited sources")
	crds, failures := e.workspace.Stock(ctx, run.Overlay(sources))
	for _, d := range failures {
		e.ofStock.Errorf(d.Position, diag.CodeNoStockMarker, "controller-gen fails here: %s", d.Message)
	}
	if len(failures) > 0 {
		return result, false, ctx.Err()
	}
	var differences report.List
	for _, crd := range e.before.CRDs {
		i := slices.IndexFunc(crds, func(other *schema.CRD) bool { return other.Definition.Name == crd.Definition.Name })
		for _, v := range crd.Versions {
			edited := crds[i].Version(v.Name)
			e.translator.LeaveLost(v.Version, edited)
			differences = append(differences, e.translator.Differences(v.Version, edited)...)
		}
	}
	if e.translator.Left() == nil {
		e.ofStock = differences
	}
	return e.result(sources, edits), e.problems() == nil, ctx.Err()
}

// proveWithCrdcel runs crdcel on the edited sources. If a new marker is not in force, the result is not final.
func (e *ejector) proveWithCrdcel(ctx context.Context, edits edits) (result Result, isFinal bool, err error) {
	applied, err := rewrite.Apply(ctx, e.workspace, e.before, []*diag.SuggestedFix{edits.fix}, nil)
	if err != nil {
		return result, true, err
	}
	if cause, refused := applied.Refused[edits.fix]; refused {
		e.ofStock.Errorf(diag.Position{}, diag.CodeNoStockMarker,
			"nothing is ejected, because the markers that stay would then not generate: %s", cause.Message)
		edits.removed = 0
		return e.result(nil, edits), true, nil
	}
	known := len(e.translator.Left())
	for i, crd := range e.before.CRDs {
		for j, v := range crd.Versions {
			e.translator.LeaveLost(v.Version, applied.Outcome.CRDs[i].Versions[j].Version)
		}
	}
	if len(e.translator.Left()) > known {
		return result, false, nil
	}
	refreshed, err := rewrite.Refresh(ctx, e.workspace, applied.Outcome)
	return e.result(refreshed.Sources, edits), true, err
}
