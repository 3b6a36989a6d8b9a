package run

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/source"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/stock"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// checkStockMarkers lists the packages of a reader that is done with its kinds, and checks the stock markers that they keep.
// After a mistake in a marker, those are not known.
func (r *runner) checkStockMarkers(ctx context.Context, reader *source.Reader) error {
	r.outcome.Packages = reader.Packages(r.request.UnusedTypes)
	hasError := map[string]bool{}
	for _, d := range slices.Concat(reader.Problems.Filter(report.Policy{Waived: reader.Waived}), source.LoadErrors(r.Roots)) {
		hasError[d.File] = hasError[d.File] || d.Severity == diag.Error
	}
	for _, pkg := range r.outcome.Packages {
		if pkg.Imported || slices.ContainsFunc(pkg.Types, func(t schema.Type) bool { return hasError[t.Pos.File] }) {
			continue
		}
		problems, left, err := stock.Keep(ctx, pkg, &r.processor.Compiler, reader.Waived)
		if err != nil {
			return err
		}
		r.outcome.Problems, r.outcome.NotImported = append(r.outcome.Problems, problems...), append(r.outcome.NotImported, left...)
	}
	return nil
}

// Stock returns the CRDs that controller-gen makes of the packages, and its errors. Nothing of crdcel's takes part. Call it
// after Generate, with a request that has the crd generator.
func (w *Workspace) Stock(ctx context.Context, overlay Overlay) ([]*schema.CRD, report.List) {
	w.turn.Lock()
	defer w.turn.Unlock()
	var crds []*schema.CRD
	outcome := w.run(ctx, overlay, false, func(r *runner, _ context.Context) {
		defer func() {
			if cause := recover(); cause != nil {
				r.outcome.Problems.Errorf(diag.Position{}, diag.CodeLoad, "it panics: %v", cause)
			}
		}()
		i := slices.IndexFunc(r.Generators, func(g *genall.Generator) bool { _, is := (*g).(crd.Generator); return is })
		options := (*r.Generators[i]).(crd.Generator)
		parser := newParser(options)
		parser.Collector, parser.Checker = &toolmarkers.Collector{Registry: &toolmarkers.Registry{}}, r.Checker
		must(options.RegisterMarkers(parser.Collector.Registry))
		crd.AddKnownTypes(parser)
		for _, kind := range loadKinds(parser, r.Roots) {
			parser.NeedCRDFor(kind, options.MaxDescLen)
			definition := new(parser.CustomResourceDefinitions[kind])
			crd.FixTopLevelMetadata(*definition)
			crds = append(crds, schema.NewCRD(definition))
		}
		r.outcome.Problems = source.LoadErrors(r.Roots)
	})
	return crds, outcome.Problems
}
