package admission

import (
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// prepare sets up the validators of a version, and the schema of its storage version.
func (r *Resource) prepare(crd *apiextensionsv1.CustomResourceDefinition, v versionSpec) (err error) {
	if r.object, err = newObjectValidator(v); err != nil {
		return err
	}
	if s, declared := v.Schema.OpenAPIV3Schema.Properties["status"]; declared && r.HasStatus {
		status, err := NewValidator(&s, kube.Libraries)
		if err != nil {
			return err
		}
		r.status = status.keywords
	}
	i := slices.IndexFunc(crd.Spec.Versions, func(other versionSpec) bool { return other.Storage && other.Name != v.Name })
	if i < 0 || (&schema.CRD{Definition: crd}).HasWebhook() {
		return nil
	}
	storage, err := newObjectValidator(crd.Spec.Versions[i])
	if err != nil {
		return fmt.Errorf("the storage version %s: %w", crd.Spec.Versions[i].Name, err)
	}
	r.storage = storage.structural
	return nil
}

func newObjectValidator(v versionSpec) (*Validator, error) {
	if v.Schema == nil || v.Schema.OpenAPIV3Schema == nil {
		return nil, errors.New("there is no schema")
	}
	validator, err := newValidator(v.Schema.OpenAPIV3Schema, kube.Libraries, true)
	if err != nil {
		return nil, err
	}
	// Pruning works in place, and the keywords share the defaults.
	validator.structural = validator.structural.DeepCopy()
	return validator, defaulting.PruneDefaults(validator.structural)
}

// prune drops what a schema does not declare, and returns the paths of that. Malformed metadata is an error in a
// request, and is dropped from what was stored.
func (r *Resource) prune(obj *Object, structural *structuralschema.Structural, fromStorage bool) ([]string, error) {
	badRequest := func(err error) error {
		return apierrors.NewBadRequest(fmt.Sprintf("%s in version %q cannot be handled as a %[1]s: %[3]v", r.Kind.Kind, r.Kind.Version, err))
	}
	meta, hasMeta, unknown, err := objectmeta.GetObjectMetaWithOptions(obj.Object,
		objectmeta.ObjectMetaOptions{DropMalformedFields: fromStorage, ReturnUnknownFieldPaths: true})
	if err != nil {
		return nil, badRequest(err)
	}
	options := structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	unknown = append(unknown, pruning.PruneWithOptions(obj.Object, structural, true, options)...)
	defaulting.PruneNonNullableNullsWithoutDefaults(obj.Object, structural)
	fieldErr, embedded := objectmeta.CoerceWithOptions(nil, obj.Object, structural, false,
		objectmeta.CoerceOptions{DropInvalidFields: fromStorage, ReturnUnknownFieldPaths: true})
	if fieldErr != nil {
		return nil, badRequest(fieldErr)
	}
	if hasMeta {
		if err := objectmeta.SetObjectMeta(obj.Object, meta); err != nil {
			return nil, badRequest(err)
		}
		tidyMetadata(obj)
	}
	return append(unknown, embedded...), nil
}

// decode returns a pruned and defaulted copy, as the server makes of a request's body.
func (r *Resource) decode(manifest *Object) (*Object, error) {
	obj := manifest.DeepCopy()
	unknown, err := r.prune(obj, r.object.structural, false)
	if err != nil {
		return nil, err
	}
	if len(unknown) > 0 && !r.Lenient {
		return nil, &UnknownFieldsError{Kind: r.Kind, Paths: unknown}
	}
	defaulting.Default(obj.Object, r.object.structural)
	r.setNamespace(obj)
	return obj, nil
}

// toStorage prunes an object that was accepted as the server does before it stores it.
func (r *Resource) toStorage(obj *Object) error {
	if r.storage == nil {
		return nil
	}
	_, err := r.prune(obj, r.storage, true)
	return err
}

// fromStorage turns what toStorage left into what the server serves. Only the storage version's defaults apply.
func (r *Resource) fromStorage(obj *Object) error {
	if r.storage == nil {
		return nil
	}
	defaulting.Default(obj.Object, r.storage)
	_, err := r.prune(obj, r.object.structural, true)
	return err
}
