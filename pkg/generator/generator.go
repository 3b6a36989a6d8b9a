// Package generator adds crdcel to a program that builds CRDs with controller-tools' crd.Parser.
//
// To add a marker of your own, call markers.Register first. It then also works in a copy of the crdcel command whose
// main function calls cli.Main.
package generator

import (
	"context"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/source"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

// PostProcessor finishes the CRDs of one parser. Like the parser, it is not safe for concurrent use.
type PostProcessor struct {
	reader    *source.Reader
	processor pipeline.Processor
}

// Attach makes a parser read the +cel: markers of the packages that it loads. Call it after crd.AddKnownTypes and
// before the first NeedPackage. It replaces the parser's Collector with a new one on the same registry.
func Attach(parser *crd.Parser, roots []*loader.Package) (*PostProcessor, error) {
	reader, err := source.Attach(parser, roots)
	if err != nil {
		return nil, err
	}
	return &PostProcessor{reader: reader}, nil
}

// Process adds the markers' constraints to a CRD that the parser built, and checks it with the API server's code. It
// returns the problems of the CRD, and those that the parser's packages have shown since the last call. Do not ship a
// CRD after an error. The parser's own errors stay on the packages, for loader.PrintErrors.
func (p *PostProcessor) Process(ctx context.Context, definition *apiextensionsv1.CustomResourceDefinition) []diag.Diagnostic {
	result := p.processor.CRD(ctx, p.reader.Describe(definition))
	// The parser has these schemas too, and a program may read them there.
	for i, version := range definition.Spec.Versions {
		if version.Schema != nil && version.Schema.OpenAPIV3Schema != nil {
			*version.Schema.OpenAPIV3Schema = *result.Definition.Spec.Versions[i].Schema.OpenAPIV3Schema
		}
	}
	result.Problems, p.reader.Problems = append(result.Problems, p.reader.Problems...), nil
	return result.Problems.Finalize(report.Policy{Waived: p.reader.Waived})
}
