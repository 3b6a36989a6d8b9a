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
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/source"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/stock"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Outcome is what a run produced. After an error, only Problems is whole.
type Outcome struct {
	// Overlay is the one that it was made from.
	Overlay   Overlay
	Files     []files.File
	Stdout    []byte
	CRDFolder files.CRDFolder
	CRDs      []pipeline.Result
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
	outcome   Outcome
	processor *pipeline.Processor
	readers   []*source.Reader
	// withUnused is Request.UnusedTypes.
	withUnused bool
}

// finish applies the waivers and a policy to the problems, and restores the comments of the packages that are kept.
func (r *runner) finish(policy report.Policy) Outcome {
	policy.Waived = func(d diag.Diagnostic) bool {
		return slices.ContainsFunc(r.readers, func(reader *source.Reader) bool { return reader.Waived(d) })
	}
	r.outcome.Unfiltered, r.outcome.Problems = r.outcome.Problems, r.outcome.Problems.Finalize(policy)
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

	outputs := make([]*memoryOutput, len(r.Generators))
	// The generators of CRDs read the comments first, while each line is still where it was written.
	for _, writesCRDs := range []bool{true, false} {
		for i, generator := range r.Generators {
			if isCRDGenerator(*generator) == writesCRDs {
				outputs[i] = &memoryOutput{rule: r.OutputRules.ForGenerator(generator)}
				r.runOne(ctx, *generator, outputs[i])
			}
		}
	}
	for _, output := range outputs {
		r.outcome.Files = append(r.outcome.Files, output.files...)
		r.outcome.Stdout = append(r.outcome.Stdout, output.stdout...)
	}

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

func isCRDGenerator(generator genall.Generator) bool {
	switch generator.(type) {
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
	if !isCRDGenerator(generator) && len(r.readers) == 0 {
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
	default:
		err = generator.Generate(&gen)
	}
	if err != nil {
		problems.Errorf(diag.Position{}, diag.CodeLoad, "%v", err)
	}
}
