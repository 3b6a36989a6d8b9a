package servers

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/crdserverscheme"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
)

type writer interface {
	Create(ctx context.Context, manifest *admission.Object) (*admission.Object, error)
	Update(ctx context.Context, stored, manifest *admission.Object) (*admission.Object, error)
	UpdateStatus(ctx context.Context, stored, manifest *admission.Object) (*admission.Object, error)
}

// strategies is a writer made of the server's own strategies, which are too heavy for the binary.
type strategies struct {
	// reader prunes and defaults, which is no job of a strategy.
	reader *admission.Resource
	main   rest.RESTCreateUpdateStrategy
	status rest.RESTUpdateStrategy
}

func newStrategies(crd *apiextensionsv1.CustomResourceDefinition, resource *admission.Resource) (*strategies, error) {
	var version apiextensions.CustomResourceDefinitionVersion
	if err := apiextensionsv1.Convert_v1_CustomResourceDefinitionVersion_To_apiextensions_CustomResourceDefinitionVersion(crd.Spec.Versions[0].DeepCopy(), &version, nil); err != nil {
		return nil, err
	}
	schema := version.Schema.OpenAPIV3Schema
	structural, err := structuralschema.NewStructural(schema)
	if err != nil {
		return nil, err
	}
	validator, _, err := validation.NewSchemaValidator(schema)
	if err != nil {
		return nil, err
	}
	var statusValidator validation.SchemaValidator
	if status, declared := schema.Properties["status"]; declared && resource.HasStatus {
		if statusValidator, _, err = validation.NewSchemaValidator(&status); err != nil {
			return nil, err
		}
	}
	var subresources apiextensions.CustomResourceSubresources
	if version.Subresources != nil {
		subresources = *version.Subresources
	}
	main := customresource.NewStrategy(crdserverscheme.NewUnstructuredObjectTyper(), resource.Namespaced, resource.Kind,
		validator, statusValidator, structural, subresources.Status, subresources.Scale, nil)
	s := &strategies{reader: resource, main: main, status: main}
	if resource.HasStatus {
		s.status = customresource.NewStatusStrategy(main)
	}
	return s, nil
}

// request returns the context of a request, in which the strategies log nothing.
func (s *strategies) request(ctx context.Context, obj *admission.Object) context.Context {
	if obj.GetNamespace() == "" || !s.reader.Namespaced {
		obj.SetNamespace(rest.ExpectedNamespaceForScope(metav1.NamespaceDefault, s.reader.Namespaced))
	}
	return request.WithNamespace(logr.NewContext(ctx, logr.Discard()), obj.GetNamespace())
}

func (s *strategies) Create(ctx context.Context, manifest *admission.Object) (*admission.Object, error) {
	obj, err := s.reader.Read(manifest)
	if err != nil {
		return nil, err
	}
	obj.SetResourceVersion(manifest.GetResourceVersion())
	rest.WipeObjectMetaSystemFields(obj)
	rest.FillObjectMetaSystemFields(obj)
	return obj, rest.BeforeCreate(s.main, s.request(ctx, obj), obj)
}

func (s *strategies) Update(ctx context.Context, stored, manifest *admission.Object) (*admission.Object, error) {
	return s.update(ctx, s.main, stored, manifest)
}

func (s *strategies) UpdateStatus(ctx context.Context, stored, manifest *admission.Object) (*admission.Object, error) {
	return s.update(ctx, s.status, stored, manifest)
}

func (s *strategies) update(ctx context.Context, strategy rest.RESTUpdateStrategy, stored, manifest *admission.Object) (*admission.Object, error) {
	old, err := s.reader.Read(stored)
	if err != nil {
		return nil, err
	}
	obj, err := s.reader.Read(manifest)
	if err != nil {
		return nil, err
	}
	obj.SetResourceVersion(old.GetResourceVersion())
	s.request(ctx, old)
	return obj, rest.BeforeUpdate(strategy, s.request(ctx, obj), obj, old)
}

// namedKey is in the message of a rule about a map's keys, which names the first that it meets in a Go map.
var namedKey = regexp.MustCompile(`key "[^"]*"`)

// describe returns the outcome of a write, without what differs from run to run.
func describe(stored *admission.Object, refusal error) string {
	if refusal == nil {
		stored.SetUID("")
		stored.SetCreationTimestamp(metav1.Time{})
		text, _ := json.Marshal(stored.Object) // It was decoded from JSON.
		return string(text)
	}
	// Rules run in the order of a Go map, and none runs after one that hits a cost limit.
	if upstream.IsCostAbort(refusal.Error()) {
		return "over a cost limit"
	}
	var causes []string
	for _, cause := range verdictOf(refusal).Causes {
		causes = append(causes, cause.Field+": "+firstBadBytes.ReplaceAllString(namedKey.ReplaceAllString(cause.Message, "a key"), "bytes"))
	}
	slices.Sort(causes)
	return "refused: " + strings.Join(causes, "\n")
}

// firstBadBytes matches the value that a rule met first, which in a map is any.
var firstBadBytes = regexp.MustCompile(`byte formatted string \S+ illegal base64 data at input byte \d+`)
