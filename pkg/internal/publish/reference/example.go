package reference

import (
	"context"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/offline/example"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// exampleOf returns a small manifest that the server accepts, or "".
func exampleOf(ctx context.Context, crd pipeline.Result, v pipeline.VersionResult) (string, error) {
	var wanted []string
	if spec := v.Root.Field("spec"); spec != nil {
		for _, n := range fieldsOf(v.Version, spec) {
			mayWarn := slices.ContainsFunc(v.ForPolicies, func(c *lower.Check) bool { return schema.Contains(n, c.Field()) })
			isPlain := !isDeprecated(n) && !mayWarn && n.Schema.Default == nil && kubernetesType(v.Version, innermostEntry(n)) == nil
			if isPlain || n.Schema.Example != nil {
				wanted = append(wanted, n.Name)
			}
		}
	}
	object, err := example.Accepted(ctx, crd.Definition, v.Name, wanted)
	if object == nil {
		return "", err
	}
	if !passesPolicies(ctx, withRequiredMetadata(object, v), crd) {
		return "", nil
	}
	text, err := yaml.Marshal(object.Object)
	return string(text), err
}

// withRequiredMetadata gives an object the labels and annotations that policies demand by their keys.
func withRequiredMetadata(object *admission.Object, v pipeline.VersionResult) *admission.Object {
	for _, c := range v.ForPolicies {
		entry, value := c.Field(), "example"
		if c.Holds == nil || c.Reason != apiextensionsv1.FieldValueRequired || !entry.IsEntry() || !schema.IsMetadata(entry.Holder()) {
			continue
		}
		for _, other := range v.ForPolicies {
			if other.Subject == entry && other.Keywords != nil && other.Keywords.Enum != nil {
				value, _ = schema.EnumString(other.Keywords.Enum[0])
			}
		}
		_ = unstructured.SetNestedField(object.Object, value, "metadata", entry.Parent.Name, entry.Name) // Only maps are on the way.
	}
	return object
}

func passesPolicies(ctx context.Context, object *admission.Object, crd pipeline.Result) bool {
	if crd.Policies() == nil {
		return true
	}
	resource, err := admission.New(crd.Definition, object.GroupVersionKind().Version)
	if err == nil {
		err = resource.Bind(crd.Policies())
	}
	if err == nil {
		_, err = resource.Create(ctx, object)
	}
	return err == nil
}
