// Package generator adds crdcel to a program that builds CRDs with controller-tools' crd.Parser.
//
// To add a marker of your own, call markers.Register first. It then also works in a copy of the crdcel command whose
// main function calls cli.Main.
package generator

import (
	"context"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/source"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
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

// SetFeatureGates chooses the variant that Process makes. It takes what --feature-gates does, such as "A,B=false".
func (p *PostProcessor) SetFeatureGates(settings string) error {
	gates, err := schema.ParseGates(strings.Split(settings, ","))
	if err == nil {
		p.processor.Gates = gates
	}
	return err
}

// Process adds the markers' constraints to a CRD that the parser built, and checks it with the API server's code. It
// returns the problems of the CRD, and those that the parser's packages have shown since the last call. Do not ship a
// CRD after an error. The parser's own errors stay on the packages, for loader.PrintErrors.
//
// Versions that are gated off are taken out. If none is left, there is no CRD to ship.
func (p *PostProcessor) Process(ctx context.Context, definition *apiextensionsv1.CustomResourceDefinition) []diag.Diagnostic {
	result := p.processor.CRD(ctx, p.reader.Describe(definition))
	var kept []apiextensionsv1.CustomResourceDefinitionVersion
	if result.Definition != nil {
		kept = result.Definition.Spec.Versions
	}
	for _, version := range definition.Spec.Versions {
		// The parser has these schemas too, and a program may read them there.
		i := slices.IndexFunc(kept, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == version.Name })
		if i >= 0 && version.Schema != nil && version.Schema.OpenAPIV3Schema != nil {
			*version.Schema.OpenAPIV3Schema = *kept[i].Schema.OpenAPIV3Schema
			kept[i].Schema = version.Schema
		}
	}
	definition.Spec.Versions = kept
	result.Problems = append(result.Problems, result.WithoutPolicies("write the policies with the command crdcel policy, and add "+
		markers.New("ignore").With("", string(diag.CodeNeedsPolicy)).String()+" to the package")...)
	result.Problems, p.reader.Problems = slices.Concat(result.Problems, p.reader.Problems, p.reader.CheckGates(p.processor.Gates)), nil
	return result.Problems.Finalize(report.Policy{Waived: p.reader.Waived})
}
