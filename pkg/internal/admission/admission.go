// Package admission gives the API server's verdict on custom resources, with the server's own code and no cluster.
package admission

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"k8s.io/apimachinery/pkg/version"
	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/internal/kube"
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
	// Deprecation is the warning that the server gives with each request, or "".
	Deprecation string
	// Lenient drops unknown fields, as the server does for Go clients. Otherwise they are refused, as for kubectl.
	Lenient bool
	// Wording is the release in whose words refusals are put. It changes no verdict.
	Wording kube.Release

	policies []policy
	// warn, if not nil, is given the warnings of policies.
	warn   func(Cause)
	object *Validator
	// status holds the keywords of the status, for a write to the subresource. It may be nil.
	status validation.SchemaValidator
	// storage is the storage version's schema. It is nil if that is this version, or if a webhook converts between them.
	storage *structuralschema.Structural
	scaled  []kube.Scaled
	// These are worked out on first use.
	tree        func() *schema.Version
	comparisons func() []comparison
}

// New prepares a version of a CRD.
func New(crd *apiextensionsv1.CustomResourceDefinition, version string) (*Resource, error) {
	i := slices.IndexFunc(crd.Spec.Versions, func(v versionSpec) bool { return v.Name == version })
	if i < 0 {
		return nil, fmt.Errorf("%s has no version %s", crd.Name, version)
	}
	v := crd.Spec.Versions[i]
	r := &Resource{
		Kind:        runtimeschema.GroupVersionKind{Group: crd.Spec.Group, Version: version, Kind: crd.Spec.Names.Kind},
		Namespaced:  crd.Spec.Scope != apiextensionsv1.ClusterScoped,
		HasStatus:   v.Subresources != nil && v.Subresources.Status != nil,
		Deprecation: deprecationOf(crd.Spec, v),
		Wording:     kube.Libraries,
		scaled:      kube.ScaledValues(v.Subresources),
		tree:        sync.OnceValue(func() *schema.Version { return schema.NewCRD(crd).Version(version) }),
	}
	r.comparisons = sync.OnceValue(func() []comparison { return flawedComparisons(r.tree()) })
	if err := r.prepare(crd, v); err != nil {
		return nil, fmt.Errorf("%s, version %s: %w", crd.Name, version, err)
	}
	return r, nil
}

type versionSpec = apiextensionsv1.CustomResourceDefinitionVersion

func deprecationOf(spec apiextensionsv1.CustomResourceDefinitionSpec, v versionSpec) string {
	if !v.Deprecated {
		return ""
	}
	best := v.Name
	for _, other := range spec.Versions {
		if other.Served && !other.Deprecated && version.CompareKubeAwareVersionStrings(other.Name, best) > 0 {
			best = other.Name
		}
	}
	standard := fmt.Sprintf("%s/%s %s is deprecated", spec.Group, v.Name, spec.Names.Kind)
	if best != v.Name {
		standard += fmt.Sprintf("; use %s/%s %s", spec.Group, best, spec.Names.Kind)
	}
	return ptr.Deref(v.DeprecationWarning, standard)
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

// Read returns an object as the server would serve it, had it been stored under an earlier schema.
func (r *Resource) Read(stored *Object) (*Object, error) {
	obj := stored.DeepCopy()
	if _, err := r.prune(obj, cmp.Or(r.storage, r.object.structural), true); err != nil {
		return nil, err
	}
	if r.storage == nil {
		defaulting.Default(obj.Object, r.object.structural)
	} else if err := r.fromStorage(obj); err != nil {
		return nil, err
	}
	obj.SetGeneration(max(obj.GetGeneration(), 1))
	if obj.GetResourceVersion() == "" {
		obj.SetResourceVersion("1")
	}
	return obj, nil
}

// Create returns what the server would store, as it serves that in this version, or else its refusal: a
// *apierrors.StatusError, an *UnknownFieldsError or a *PolicyError.
func (r *Resource) Create(ctx context.Context, manifest *Object) (*Object, error) {
	return r.write(manifest, func(obj *Object) error {
		fillSystemFields(obj)
		if err := r.beforeCreate(ctx, obj); err != nil {
			return err
		}
		return r.applyPolicies(ctx, obj.Object, nil)
	})
}

// Update is Create for a manifest that replaces a stored object.
func (r *Resource) Update(ctx context.Context, stored, manifest *Object) (*Object, error) {
	return r.update(ctx, func(ctx context.Context, obj, old *Object) error {
		if err := r.beforeUpdate(ctx, obj, old); err != nil {
			return err
		}
		return r.applyPolicies(ctx, obj.Object, old.Object)
	}, stored, manifest)
}

// UpdateStatus is Update through the status subresource, where there is one.
func (r *Resource) UpdateStatus(ctx context.Context, stored, manifest *Object) (*Object, error) {
	if !r.HasStatus {
		return r.Update(ctx, stored, manifest)
	}
	return r.update(ctx, r.beforeStatusUpdate, stored, manifest)
}

type updateStrategy func(ctx context.Context, obj, old *Object) error

func (r *Resource) update(ctx context.Context, admit updateStrategy, stored, manifest *Object) (*Object, error) {
	old, err := r.Read(stored)
	if err != nil {
		return nil, err
	}
	r.setNamespace(old)
	return r.write(manifest, func(obj *Object) error { return admit(ctx, obj, old) })
}

// write takes a manifest into storage and back. With a refusal, it returns the object as far as it came, or nil.
func (r *Resource) write(manifest *Object, admit func(*Object) error) (*Object, error) {
	if err := checkRequestSize(manifest); err != nil {
		return nil, err
	}
	obj, err := r.decode(manifest)
	if err != nil {
		return nil, err
	}
	for _, step := range []func(*Object) error{admit, r.toStorage, checkStoredSize, r.fromStorage} {
		if err := step(obj); err != nil {
			return obj, err
		}
	}
	return obj, nil
}
