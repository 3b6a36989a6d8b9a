package admission

import (
	"errors"
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// convertSchema returns a version's schema in the two forms that the server's code takes.
func convertSchema(v apiextensionsv1.CustomResourceDefinitionVersion) (*apiextensions.JSONSchemaProps, *structuralschema.Structural, error) {
	if v.Schema == nil || v.Schema.OpenAPIV3Schema == nil {
		return nil, nil, errors.New("there is no schema")
	}
	props := &apiextensions.JSONSchemaProps{}
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(v.Schema.OpenAPIV3Schema.DeepCopy(), props, nil); err != nil {
		return nil, nil, err
	}
	structural, err := structuralschema.NewStructural(props)
	if err != nil {
		return nil, nil, err
	}
	structural = structural.DeepCopy()
	return props, structural, defaulting.PruneDefaults(structural)
}

// prepare does the part of the set-up that can fail.
func (r *Resource) prepare(crd *apiextensionsv1.CustomResourceDefinition, v apiextensionsv1.CustomResourceDefinitionVersion) error {
	props, structural, err := convertSchema(v)
	if err != nil {
		return err
	}
	r.structural = structural
	if r.validator, err = newKeywordValidator(props); err != nil {
		return err
	}
	if status, declared := props.Properties["status"]; declared && r.HasStatus {
		if r.statusValidator, err = newKeywordValidator(&status); err != nil {
			return err
		}
	}
	if conversion := crd.Spec.Conversion; conversion != nil && conversion.Strategy == apiextensionsv1.WebhookConverter {
		return nil
	}
	for _, other := range crd.Spec.Versions {
		if other.Storage && other.Name != v.Name {
			if _, r.storage, err = convertSchema(other); err != nil {
				return fmt.Errorf("the storage version %s: %w", other.Name, err)
			}
		}
	}
	return nil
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
	unknown = append(unknown, pruning.PruneWithOptions(obj.Object, structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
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
	unknown, err := r.prune(obj, r.structural, false)
	if err != nil {
		return nil, err
	}
	if len(unknown) > 0 && !r.Lenient {
		return nil, &UnknownFieldsError{Kind: r.Kind, Paths: unknown}
	}
	defaulting.Default(obj.Object, r.structural)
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
	_, err := r.prune(obj, r.structural, true)
	return err
}
