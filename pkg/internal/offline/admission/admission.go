// Package admission gives the API server's verdict on custom resources, with the server's own code and no cluster.
package admission

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Object is a custom resource.
type Object = unstructured.Unstructured

// Resource is one served version of a CRD. It is safe for concurrent use, and never changes its arguments.
type Resource struct {
	Kind       runtimeschema.GroupVersionKind
	Namespaced bool
	// HasStatus says that status is written through the subresource.
	HasStatus bool
	// Lenient drops unknown fields, as the server does for Go clients. Otherwise they are refused, as for kubectl.
	Lenient bool

	structural      *structuralschema.Structural
	statusValidator validation.SchemaValidator
	// These are worked out on first use.
	comparisons func() []comparison
	rules       func() *cel.Validator
	strategies  func() strategies
}

// New prepares a version of a CRD.
func New(crd *apiextensionsv1.CustomResourceDefinition, version string) (*Resource, error) {
	for _, v := range crd.Spec.Versions {
		if v.Name != version {
			continue
		}
		r := &Resource{
			Kind:       runtimeschema.GroupVersionKind{Group: crd.Spec.Group, Version: version, Kind: crd.Spec.Names.Kind},
			Namespaced: crd.Spec.Scope != apiextensionsv1.ClusterScoped,
			HasStatus:  v.Subresources != nil && v.Subresources.Status != nil,
		}
		build, err := r.prepare(v)
		if err != nil {
			return nil, fmt.Errorf("%s, version %s: %w", crd.Name, version, err)
		}
		r.strategies = sync.OnceValue(build)
		r.rules = sync.OnceValue(func() *cel.Validator { return cel.NewValidator(r.structural, true, celconfig.PerCallLimit) })
		r.comparisons = sync.OnceValue(func() []comparison {
			versions := schema.NewCRD(crd).Versions
			return flawedComparisons(versions[slices.IndexFunc(versions, func(v *schema.Version) bool { return v.Name == version })])
		})
		return r, nil
	}
	return nil, fmt.Errorf("%s has no version %s", crd.Name, version)
}

// UnknownFieldsError is the refusal of strict field validation.
type UnknownFieldsError struct {
	Kind  runtimeschema.GroupVersionKind
	Paths []string
}

func (e *UnknownFieldsError) Error() string {
	return fmt.Sprintf(`%s in version %q cannot be handled as a %[1]s: strict decoding error: unknown field "%[3]s"`,
		e.Kind.Kind, e.Kind.Version, strings.Join(e.Paths, `", unknown field "`))
}

// decode returns a pruned and defaulted copy, as the server makes of a request's body or of what it reads from storage.
func (r *Resource) decode(in *Object, fromStorage bool) (*Object, error) {
	obj := in.DeepCopy()
	badRequest := func(err error) error {
		return apierrors.NewBadRequest(fmt.Sprintf("%s in version %q cannot be handled as a %[1]s: %[3]v", r.Kind.Kind, r.Kind.Version, err))
	}
	meta, hasMeta, unknown, err := objectmeta.GetObjectMetaWithOptions(obj.Object,
		objectmeta.ObjectMetaOptions{DropMalformedFields: fromStorage, ReturnUnknownFieldPaths: true})
	if err != nil {
		return nil, badRequest(err)
	}
	unknown = append(unknown, pruning.PruneWithOptions(obj.Object, r.structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
	defaulting.PruneNonNullableNullsWithoutDefaults(obj.Object, r.structural)
	fieldErr, embedded := objectmeta.CoerceWithOptions(nil, obj.Object, r.structural, false,
		objectmeta.CoerceOptions{DropInvalidFields: fromStorage, ReturnUnknownFieldPaths: true})
	if fieldErr != nil {
		return nil, badRequest(fieldErr)
	}
	if unknown = append(unknown, embedded...); len(unknown) > 0 && !fromStorage && !r.Lenient {
		return nil, &UnknownFieldsError{Kind: r.Kind, Paths: unknown}
	}
	if hasMeta {
		if err := objectmeta.SetObjectMeta(obj.Object, meta); err != nil {
			return nil, badRequest(err)
		}
	}
	defaulting.Default(obj.Object, r.structural)
	return obj, nil
}

// Read returns an object as the server would serve it, had it been stored under an earlier schema.
func (r *Resource) Read(stored *Object) (*Object, error) {
	obj, err := r.decode(stored, true)
	if err != nil {
		return nil, err
	}
	obj.SetGeneration(max(obj.GetGeneration(), 1))
	if obj.GetResourceVersion() == "" {
		obj.SetResourceVersion("1")
	}
	return obj, nil
}

// withNamespace gives an object the namespace that kubectl would, and returns the context of its request.
func (r *Resource) withNamespace(ctx context.Context, obj *Object) context.Context {
	switch {
	case !r.Namespaced:
		obj.SetNamespace("")
	case obj.GetNamespace() == "":
		obj.SetNamespace(metav1.NamespaceDefault)
	}
	return request.WithNamespace(ctx, obj.GetNamespace())
}

// Create returns what the server would store, or its refusal: a *apierrors.StatusError or an *UnknownFieldsError.
func (r *Resource) Create(ctx context.Context, manifest *Object) (*Object, error) {
	obj, err := r.decode(manifest, false)
	if err != nil {
		return nil, err
	}
	rest.WipeObjectMetaSystemFields(obj)
	rest.FillObjectMetaSystemFields(obj)
	if obj.GetName() == "" && obj.GetGenerateName() != "" {
		obj.SetName(names.SimpleNameGenerator.GenerateName(obj.GetGenerateName()))
	}
	return obj, rest.BeforeCreate(r.strategies().main, r.withNamespace(ctx, obj), obj)
}

// Update is Create for a manifest that replaces a stored object.
func (r *Resource) Update(ctx context.Context, stored, manifest *Object) (*Object, error) {
	return r.update(ctx, r.strategies().main, stored, manifest)
}

// UpdateStatus is Update through the status subresource, where there is one.
func (r *Resource) UpdateStatus(ctx context.Context, stored, manifest *Object) (*Object, error) {
	if !r.HasStatus {
		return r.Update(ctx, stored, manifest)
	}
	return r.update(ctx, r.strategies().status, stored, manifest)
}

func (r *Resource) update(ctx context.Context, strategy rest.RESTUpdateStrategy, stored, manifest *Object) (*Object, error) {
	old, err := r.Read(stored)
	if err != nil {
		return nil, err
	}
	obj, err := r.decode(manifest, false)
	if err != nil {
		return nil, err
	}
	// The verdict is about content, so a manifest that was saved at another time or from another cluster is no conflict.
	obj.SetResourceVersion(old.GetResourceVersion())
	obj.SetUID(old.GetUID())
	obj.SetCreationTimestamp(old.GetCreationTimestamp())
	r.withNamespace(ctx, old)
	return obj, rest.BeforeUpdate(strategy, r.withNamespace(ctx, obj), obj, old)
}
