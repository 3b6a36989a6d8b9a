package run

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/crdcel/crdcel/pkg/internal/files"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/publish/jsonschema"
	"github.com/crdcel/crdcel/pkg/internal/publish/policies"
	"github.com/crdcel/crdcel/pkg/internal/publish/reference"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

// publisher is a generator of crdcel's own, which makes its files of the run's CRDs.
type publisher interface {
	genall.Generator
	filesOf(context.Context, pipeline.Result) ([]files.File, report.List, error)
	// claim returns the pattern for the files of a group, and the test of their content.
	claim() (layout string, isGenerated func([]byte) bool)
}

// fromCRDs has what controller-tools asks of a publisher. It must have no field, since those would be options.
type fromCRDs struct{}

func (fromCRDs) RegisterMarkers(into *toolmarkers.Registry) error {
	return crd.Generator{}.RegisterMarkers(into)
}
func (fromCRDs) CheckFilter() loader.NodeFilter           { return crd.Generator{}.CheckFilter() }
func (fromCRDs) Generate(*genall.GenerationContext) error { return errors.ErrUnsupported }

type docsGenerator struct{ fromCRDs }

func (docsGenerator) Help() *toolmarkers.DefinitionHelp {
	return toolmarkers.SimpleHelp("", "generates an API reference in Markdown for each CRD.")
}

func (docsGenerator) filesOf(ctx context.Context, of pipeline.Result) ([]files.File, report.List, error) {
	file, problems, err := reference.File(ctx, of)
	return []files.File{file}, problems, err
}

func (docsGenerator) claim() (string, func([]byte) bool) { return "%s_*.md", reference.IsGenerated }

type jsonSchemaGenerator struct{ fromCRDs }

func (jsonSchemaGenerator) Help() *toolmarkers.DefinitionHelp {
	return toolmarkers.SimpleHelp("", "generates a JSON Schema for each version of each CRD, for editors and kubeconform.")
}

//nolint:unparam // It is a publisher.
func (jsonSchemaGenerator) filesOf(_ context.Context, of pipeline.Result) ([]files.File, report.List, error) {
	all, err := jsonschema.Files(of)
	return all, nil, err
}

func (jsonSchemaGenerator) claim() (string, func([]byte) bool) {
	return "%s/*.json", jsonschema.IsGenerated
}

type policyGenerator struct{ fromCRDs }

func (policyGenerator) Help() *toolmarkers.DefinitionHelp {
	return toolmarkers.SimpleHelp("", "generates admission policies for warnings, and for markers on labels, annotations and the namespace.")
}

//nolint:unparam // It is a publisher.
func (policyGenerator) filesOf(_ context.Context, of pipeline.Result) ([]files.File, report.List, error) {
	all, err := policies.Files(of)
	return all, nil, err
}

func (policyGenerator) claim() (string, func([]byte) bool) {
	return "%s_*.policy.yaml", policies.IsGenerated
}

// publish runs a publisher on each CRD.
func (r *runner) publish(ctx context.Context, p publisher, output *memoryOutput) error {
	layout, isGenerated := p.claim()
	r.claim(output, layout, isGenerated)
	made, problems := make([][]files.File, len(r.outcome.CRDs)), make([]report.List, len(r.outcome.CRDs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, result := range r.outcome.CRDs {
		group.Go(report.Recovering(result.Definition.Name, func() (err error) {
			made[i], problems[i], err = p.filesOf(ctx, result)
			return err
		}))
	}
	if err := group.Wait(); err != nil {
		return err
	}
	r.outcome.Problems = append(r.outcome.Problems, slices.Concat(problems...)...)
	for _, file := range slices.Concat(made...) {
		if err := output.add(nil, file.Path, file.Content); err != nil {
			return err
		}
	}
	return nil
}
