// Package run runs controller-gen's generators, with crdcel's pipeline behind those that write CRDs. It keeps all
// output in memory, so that the caller can write it, compare it or drop it.
package run

import (
	"context"
	"go/token"
	"os/exec"
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/applyconfiguration"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"
	"sigs.k8s.io/controller-tools/pkg/schemapatcher"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/files"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/source"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Request is a run of the generators.
type Request struct {
	// Args are controller-gen's arguments, which CheckArgs has accepted.
	Args      []string
	BuildTags []string
	MinKube   kube.Release
	Gates     schema.Gates
	// Enabled are the warnings that are off by default, and were asked for.
	Enabled []diag.Code
	Policy  report.Policy
	// Overlay holds, by path, content to read in the place of some Go files. It may differ only in comments.
	Overlay map[string][]byte
}

// Outcome is what a run produced. After an error, only Problems is whole.
type Outcome struct {
	Files     []files.File
	Stdout    []byte
	CRDFolder files.CRDFolder
	CRDs      []pipeline.Result
	// GoFiles are those of the packages in paths=, and Validations the stock markers in them that write a rule.
	GoFiles     []string
	Validations []*schema.Validation
	// Unattached are the markers in them that stand on no field or type.
	Unattached []*schema.Span
	// HasGates says that some package declares feature gates.
	HasGates bool
	// Problems have been finalized by the request's policy.
	Problems report.List
	// Unfiltered are the problems before that, with those that are waived.
	Unfiltered report.List
}

type runner struct {
	*genall.Runtime
	outcome   Outcome
	processor *pipeline.Processor
	readers   []*source.Reader
}

// Generate loads the packages and runs the generators.
func Generate(ctx context.Context, request Request) Outcome {
	processor := &pipeline.Processor{MinKube: request.MinKube, Gates: request.Gates, Enabled: request.Enabled}
	r := &runner{processor: processor}
	if r.run(ctx, request, false); metCgo(r.outcome.Problems) {
		r = &runner{processor: processor}
		r.run(ctx, request, true)
	}
	request.Policy.Waived = func(d diag.Diagnostic) bool {
		return slices.ContainsFunc(r.readers, func(reader *source.Reader) bool { return reader.Waived(d) })
	}
	r.outcome.Unfiltered, r.outcome.Problems = r.outcome.Problems, r.outcome.Problems.Finalize(request.Policy)
	for _, reader := range r.readers {
		reader.SetEnds(r.outcome.Problems)
	}
	return r.outcome
}

func (r *runner) run(ctx context.Context, request Request, withCgo bool) {
	problems := &r.outcome.Problems
	if _, err := exec.LookPath("go"); err != nil {
		problems.Errorf(diag.Position{}, diag.CodeLoad, "the go command is not on PATH, and crdcel needs it to find packages").Fix = "install Go, or add its bin folder to PATH"
		return
	}
	report.Doing(ctx, "loading packages")
	fset := token.NewFileSet()
	var err error
	if r.Runtime, err = load(ctx, request, fset, withCgo); err != nil {
		problems.Errorf(diag.Position{}, diag.CodeLoad, "%s", strings.Join(strings.Fields(err.Error()), " "))
		return
	}

	for _, root := range r.Roots {
		r.outcome.GoFiles = append(r.outcome.GoFiles, root.CompiledGoFiles...)
	}

	outputs := make([]*memoryOutput, len(r.Generators))
	// The generators of CRDs read the comments first, while each line is still where it was written.
	for _, writesCRDs := range []bool{true, false} {
		for i, generator := range r.Generators {
			if isCRDGenerator(*generator) == writesCRDs {
				outputs[i] = &memoryOutput{rule: r.OutputRules.ForGenerator(generator)}
				r.runOne(ctx, *generator, outputs[i], fset)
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
		*problems = slices.Concat(*problems, reader.Problems, reader.CheckGates(request.Gates))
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

func (r *runner) runOne(ctx context.Context, generator genall.Generator, output *memoryOutput, fset *token.FileSet) {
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
				scanned, mistakes := source.Scan(fset, file)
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
