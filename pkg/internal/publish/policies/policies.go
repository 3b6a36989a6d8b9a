// Package policies writes a CRD's admission policies and their bindings as YAML.
package policies

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/crdcel/crdcel/pkg/internal/files"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Files returns the file of a CRD that has any policies.
func Files(of pipeline.Result) ([]files.File, error) {
	var content []byte
	for _, p := range of.Policies() {
		policy, binding := p.Objects(of.Definition)
		for _, object := range []runtime.Object{policy, binding} {
			fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
			if err != nil {
				return nil, err
			}
			delete(fields, "status")
			text, err := yaml.Marshal(fields)
			if err != nil {
				return nil, err
			}
			content = slices.Concat(content, []byte("---\n"), text)
		}
	}
	if content == nil {
		return nil, nil
	}
	spec := of.Definition.Spec
	return []files.File{{Path: spec.Group + "_" + spec.Names.Plural + ".policy.yaml", Content: content}}, nil
}

// IsGenerated reports whether a file starts with one of crdcel's policies.
func IsGenerated(content []byte) bool {
	var first metav1.PartialObjectMetadata
	return yaml.Unmarshal(content, &first) == nil && first.Annotations[schema.PolicyAnnotation] != ""
}
