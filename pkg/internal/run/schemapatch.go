package run

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/schemapatcher"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/crdcel/crdcel/pkg/internal/files"
)

// patchSchemas lets the stock generator decide which files and versions to patch, and then puts crdcel's schemas in
// the place of the ones that it wrote.
func (r *runner) patchSchemas(
	ctx context.Context, options schemapatcher.Generator, gen *genall.GenerationContext, output *memoryOutput,
) error {
	parser := &crd.Parser{GenerateEmbeddedObjectMeta: isTrue(options.GenerateEmbeddedObjectMeta)}
	reader, kinds := r.findKinds(gen, parser)
	defer reader.Detach()

	stock, patched := *gen, &memoryOutput{rule: genall.OutputToDirectory(".")}
	stock.Collector, stock.OutputRule = shapeOnlyCollector(options), patched
	if err := options.Generate(&stock); err != nil {
		return err
	}
	slices.SortFunc(patched.files, func(a, b files.File) int { return strings.Compare(a.Path, b.Path) })
	for _, file := range patched.files {
		manifest := &apiextensionsv1.CustomResourceDefinition{}
		if err := jsonyaml.Unmarshal(file.Content, manifest); err != nil {
			return fmt.Errorf("%s: %w", filepath.Join(options.ManifestsPath, file.Path), err)
		}
		if slices.Contains(kinds, schema.GroupKind{Group: manifest.Spec.Group, Kind: manifest.Spec.Names.Kind}) {
			takeSchemas(manifest, parser, options.MaxDescLen)
			described := reader.Describe(manifest)
			described.MaxDescLen = options.MaxDescLen
			result := r.processor.CRD(ctx, described)
			if r.outcome.CRDs = append(r.outcome.CRDs, result); result.Definition == nil {
				continue
			}
			var err error
			if file.Content, err = replaceSchemas(file.Content, result.Definition); err != nil {
				return err
			}
		}
		if err := output.add(nil, file.Path, file.Content); err != nil {
			return err
		}
	}
	return r.checkStockMarkers(ctx, reader)
}

// takeSchemas gives each version of a manifest the parser's schema for it.
func takeSchemas(manifest *apiextensionsv1.CustomResourceDefinition, parser *crd.Parser, maxDescLen *int) {
	for i, version := range manifest.Spec.Versions {
		for pkg, gv := range parser.GroupVersions {
			kind := crd.TypeIdent{Package: pkg, Name: manifest.Spec.Names.Kind}
			if gv.Group != manifest.Spec.Group || gv.Version != version.Name || parser.Types[kind] == nil {
				continue
			}
			parser.NeedFlattenedSchemaFor(kind)
			generated := new(parser.FlattenedSchemata[kind]).DeepCopy()
			if maxDescLen != nil {
				crd.TruncateDescription(generated, *maxDescLen)
			}
			manifest.Spec.Versions[i].Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: generated}
		}
	}
	crd.FixTopLevelMetadata(*manifest)
}

// replaceSchemas puts a manifest's schemas into its YAML, and keeps the comments and order of the rest.
func replaceSchemas(content []byte, manifest *apiextensionsv1.CustomResourceDefinition) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(content, &document); err != nil {
		return nil, err
	}
	versions := child(child(document.Content[0], "spec"), "versions")
	versions.Content = slices.DeleteFunc(versions.Content, func(version *yaml.Node) bool {
		return !slices.ContainsFunc(manifest.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
			return v.Name == child(version, "name").Value
		})
	})
	for i, version := range versions.Content {
		generated := manifest.Spec.Versions[i].Schema
		if generated == nil {
			continue
		}
		text, err := json.Marshal(generated.OpenAPIV3Schema)
		if err != nil {
			return nil, err
		}
		var parsed yaml.Node
		if err := yaml.Unmarshal(text, &parsed); err != nil {
			return nil, err
		}
		clearStyle(&parsed)
		child(child(version, "schema"), "openAPIV3Schema").Content = parsed.Content[0].Content
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(&document)
	return out.Bytes(), err
}

func child(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return &yaml.Node{}
}

// clearStyle lets the encoder choose block style and quotes for nodes that were read from JSON.
func clearStyle(n *yaml.Node) {
	n.Style = 0
	for _, inner := range n.Content {
		clearStyle(inner)
	}
}
