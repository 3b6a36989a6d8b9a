package run

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/source"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

const versionAnnotation = "controller-gen.kubebuilder.io/version"

func isTrue(option *bool) bool { return option != nil && *option }

func newParser(options crd.Generator) *crd.Parser {
	return &crd.Parser{
		IgnoreUnexportedFields:     isTrue(options.IgnoreUnexportedFields),
		AllowDangerousTypes:        isTrue(options.AllowDangerousTypes),
		GenerateEmbeddedObjectMeta: isTrue(options.GenerateEmbeddedObjectMeta),
	}
}

// loadKinds loads the root packages into a parser, and returns their kinds.
func loadKinds(parser *crd.Parser, roots []*loader.Package) []schema.GroupKind {
	for _, root := range roots {
		parser.NeedPackage(root)
	}
	if metav1 := crd.FindMetav1(roots); metav1 != nil {
		return crd.FindKubeKinds(parser, metav1)
	}
	return nil
}

// findKinds loads the root packages into a parser that is tied to a new reader, and returns their kinds.
func (r *runner) findKinds(gen *genall.GenerationContext, parser *crd.Parser) (*source.Reader, []schema.GroupKind) {
	parser.Collector, parser.Checker = gen.Collector, gen.Checker
	crd.AddKnownTypes(parser)
	reader, err := source.Attach(parser, gen.Roots)
	must(err)
	r.readers = append(r.readers, reader)
	kinds := loadKinds(parser, gen.Roots)
	for _, kind := range kinds {
		r.groups = lists.AppendNew(r.groups, kind.Group)
	}
	if len(kinds) == 0 && !reader.KeepsStockMarkers() {
		r.outcome.Problems.Warnf(diag.Position{}, diag.CodeNoKinds, "the packages in paths= hold no kind, so no CRD is generated").
			Fix = "a kind is a struct that embeds metav1.TypeMeta and metav1.ObjectMeta; paths=./... includes subfolders"
	}
	return reader, kinds
}

func (r *runner) generateCRDs(ctx context.Context, options crd.Generator, gen *genall.GenerationContext, output *memoryOutput) error {
	if i := slices.IndexFunc(options.CRDVersions, func(version string) bool { return version != "v1" }); i >= 0 {
		return fmt.Errorf("crdVersions=%s is not supported: Kubernetes serves only v1", options.CRDVersions[i])
	}
	parser := newParser(options)
	reader, kinds := r.findKinds(gen, parser)
	defer reader.Detach()
	var header []byte
	if options.HeaderFile != "" && len(kinds) > 0 {
		text, err := gen.ReadFile(options.HeaderFile)
		if err != nil {
			return err
		}
		header = []byte(strings.ReplaceAll(string(text), " YEAR", " "+options.Year))
	}

	results, documents := make([]pipeline.Result, len(kinds)), make([][]byte, len(kinds))
	var yaml encoder
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, kind := range kinds {
		parser.NeedCRDFor(kind, options.MaxDescLen)
		definition := new(parser.CustomResourceDefinitions[kind])
		if !isTrue(options.OmitToolVersion) {
			setAnnotation(definition, versionAnnotation, ControllerGenVersion())
		}
		crd.FixTopLevelMetadata(*definition)
		described := reader.Describe(definition)
		described.MaxDescLen = options.MaxDescLen
		// The parser is done with this CRD. Unlike the parser, the rest is safe beside other work.
		group.Go(report.Recovering(kind.Kind, func() (err error) {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			if results[i] = r.processor.CRD(ctx, described); results[i].Definition != nil {
				documents[i], err = yaml.encode(results[i].Definition, options.DeprecatedV1beta1CompatibilityPreserveUnknownFields)
			}
			return err
		}))
	}
	if err := group.Wait(); err != nil {
		return err
	}

	r.outcome.CRDs = append(r.outcome.CRDs, results...)
	if err := r.checkStockMarkers(ctx, reader); err != nil {
		return err
	}
	r.claim(output, "%s_*.yaml", r.isOwnCRD)
	for i, result := range results {
		if result.Definition == nil {
			continue
		}
		spec := result.Definition.Spec
		if err := output.add(nil, spec.Group+"_"+spec.Names.Plural+".yaml", slices.Concat(header, documents[i])); err != nil {
			return err
		}
	}
	return nil
}

// isOwnCRD reports whether a file holds a CRD of one of the run's groups.
func (r *runner) isOwnCRD(content []byte) bool {
	var head struct {
		Kind string `json:"kind"`
		Spec struct {
			Group string `json:"group"`
		} `json:"spec"`
	}
	return jsonyaml.Unmarshal(content, &head) == nil && head.Kind == "CustomResourceDefinition" && slices.Contains(r.groups, head.Spec.Group)
}

func setAnnotation(definition *apiextensionsv1.CustomResourceDefinition, key, value string) {
	if definition.Annotations == nil {
		definition.Annotations = map[string]string{}
	}
	definition.Annotations[key] = value
}
