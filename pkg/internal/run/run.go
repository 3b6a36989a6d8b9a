// Package run runs controller-gen's generators, with crdcel's pipeline behind those that write CRDs. It keeps all
// output in memory, so that the caller can write it, compare it or drop it.
package run

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-tools/pkg/applyconfiguration"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"
	"sigs.k8s.io/controller-tools/pkg/schemapatcher"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/files"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/source"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/stock"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Outcome is what a run produced. After an error, only Problems is whole.
type Outcome struct {
	// Overlay is the one that it was made from.
	Overlay Overlay
	Files   []files.File
	Stdout  []byte
	// Claims say which other files on disk would be orphans.
	Claims []files.Claim
	CRDs   []pipeline.Result
	// GoFiles are those of the packages in paths=, and Validations the stock markers in them that write a rule.
	GoFiles     []string
	Validations []*schema.Validation
	// Unattached are the markers in them that stand on no field or type.
	Unattached []*schema.Span
	// Packages are those that were read for the CRDs.
	Packages []*schema.Package
	// NotImported are the markers for which +cel:stockMarkers has no stock marker.
	NotImported []stock.Leftover
	// HasGates says that some package declares feature gates.
	HasGates bool
	// Problems have been finalized by the request's policy.
	Problems report.List
	// Unfiltered are the problems before that, with those that are waived.
	Unfiltered report.List
}

// runner is one run.
type runner struct {
	*listing
	request   Request
	outcome   Outcome
	processor *pipeline.Processor
	readers   []*source.Reader
	// groups are those of the kinds, also of the ones that are gated off.
	groups []string
}

// policy returns that of the request, with the waivers in the sources.
func (r *runner) policy() report.Policy {
	policy := r.request.Policy
	policy.Waived = func(d diag.Diagnostic) bool {
		return slices.ContainsFunc(r.readers, func(reader *source.Reader) bool { return reader.Waived(d) })
	}
	return policy
}

// finish applies the policy to the problems, and restores the comments of the packages that are kept.
func (r *runner) finish() Outcome {
	r.outcome.Unfiltered, r.outcome.Problems = r.outcome.Problems, r.outcome.Problems.Finalize(r.policy())
	for _, reader := range r.readers {
		reader.SetEnds(r.outcome.Problems)
		reader.Unfold()
	}
	return r.outcome
}

func (r *runner) runAll(ctx context.Context) {
	problems := &r.outcome.Problems
	for _, root := range r.Roots {
		r.outcome.GoFiles = append(r.outcome.GoFiles, root.CompiledGoFiles...)
	}

	outputs := lists.Map(r.Generators, func(g *genall.Generator) *memoryOutput { return &memoryOutput{rule: r.OutputRules.ForGenerator(g)} })
	runEach := func(test func(*genall.Generator) bool) {
		for i, generator := range r.Generators {
			if test(generator) {
				r.runOne(ctx, *generator, outputs[i])
			}
		}
	}
	// The generators of CRDs read the comments first, while each line is still where it was written.
	runEach(isCRDGenerator)
	if len(r.readers) == 0 && slices.ContainsFunc(r.Generators, isPublisher) {
		r.runOne(ctx, crd.Generator{}, &memoryOutput{rule: genall.OutputToNothing})
	}
	runEach(func(g *genall.Generator) bool { return !isCRDGenerator(g) && !isPublisher(g) })
	r.checkPoliciesAreWritten()
	// There is nothing to publish of a CRD that the server refuses.
	if r.collectProblems(); !problems.Filter(r.policy()).HasErrors() {
		runEach(isPublisher)
	}
	for _, output := range outputs {
		r.outcome.Files = append(r.outcome.Files, output.files...)
		r.outcome.Stdout = append(r.outcome.Stdout, output.stdout...)
	}
}

// collectProblems adds the problems of the packages and of the CRDs to the outcome.
func (r *runner) collectProblems() {
	problems := &r.outcome.Problems

	loadErrors := source.LoadErrors(r.Roots)
	*problems = append(*problems, loadErrors...)
	for _, reader := range r.readers {
		*problems = reader.TraceLoadErrors(*problems)
	}
	for _, reader := range r.readers {
		*problems = slices.Concat(*problems, reader.Problems, reader.CheckGates(r.processor.Gates))
		r.outcome.HasGates = r.outcome.HasGates || reader.HasGates()
		r.outcome.Validations = append(r.outcome.Validations, reader.Validations...)
		r.outcome.Unattached = append(r.outcome.Unattached, reader.Unattached...)
	}
	// The server's refusals of a schema with holes in it would only hide the cause.
	for _, result := range r.outcome.CRDs {
		if len(loadErrors) == 0 {
			*problems = append(*problems, result.Problems...)
		}
	}
	r.outcome.CRDs = slices.DeleteFunc(r.outcome.CRDs, func(result pipeline.Result) bool { return result.Definition == nil })
	if len(loadErrors) > 0 {
		*problems = slices.DeleteFunc(*problems, func(d diag.Diagnostic) bool { return d.Code == diag.CodeNoKinds })
	}
}

// checkPoliciesAreWritten reports the markers that a run would lose, because it writes CRDs and no policies.
func (r *runner) checkPoliciesAreWritten() {
	writes := func(isWanted func(*genall.Generator) bool) bool {
		return slices.ContainsFunc(r.Generators, func(g *genall.Generator) bool {
			return isWanted(g) && r.OutputRules.ForGenerator(g) != genall.OutputToNothing
		})
	}
	if r.request.Ships && writes(isCRDGenerator) && !writes(func(g *genall.Generator) bool { return *g == policyGenerator{} }) {
		for _, result := range r.outcome.CRDs {
			r.outcome.Problems = append(r.outcome.Problems,
				result.WithoutPolicies("add the generator policy to this command, and install what it writes beside the CRD")...)
		}
	}
}

func isPublisher(generator *genall.Generator) bool {
	_, publishes := (*generator).(publisher)
	return publishes
}

func isCRDGenerator(generator *genall.Generator) bool {
	switch (*generator).(type) {
	case crd.Generator, schemapatcher.Generator:
		return true
	}
	return false
}

func (r *runner) runOne(ctx context.Context, generator genall.Generator, output *memoryOutput) {
	problems := &r.outcome.Problems
	defer func() {
		if cause := recover(); cause != nil {
			problems.Errorf(diag.Position{}, diag.CodeLoad, "%v", report.PanicError(cause))
		}
	}()
	// Each generator has a collector of its own, so that none fails on the markers of another.
	gen := r.GenerationContext
	gen.Collector, gen.OutputRule = &toolmarkers.Collector{Registry: &toolmarkers.Registry{}}, output
	must(generator.RegisterMarkers(gen.Collector.Registry))
	if !isCRDGenerator(&generator) && len(r.readers) == 0 {
		for _, root := range r.Roots {
			root.NeedSyntax()
			for _, file := range root.Syntax {
				scanned, mistakes := source.Scan(r.fset, file)
				*problems = append(*problems, mistakes...)
				source.Fold(file, scanned)
			}
		}
	}

	report.Doing(ctx, "generating")
	var err error
	switch generator := generator.(type) {
	case crd.Generator:
		err = r.generateCRDs(ctx, generator, &gen, output)
	case schemapatcher.Generator:
		err = r.patchSchemas(ctx, generator, &gen, output)
	case applyconfiguration.Generator:
		err = generateApplyConfigurations(ctx, generator, &gen, output)
	case publisher:
		err = r.publish(ctx, generator, output)
	default:
		err = generator.Generate(&gen)
	}
	if err != nil {
		problems.Errorf(diag.Position{}, diag.CodeLoad, "%v", err)
	}
}
