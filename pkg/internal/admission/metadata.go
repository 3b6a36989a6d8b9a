package admission

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/api/operation"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/features"
	"k8s.io/apiserver/pkg/util/feature"
)

var metadataPath = field.NewPath("metadata")

// setNamespace gives an object the namespace that kubectl would.
func (r *Resource) setNamespace(obj *Object) {
	switch {
	case !r.Namespaced:
		obj.SetNamespace("")
	case obj.GetNamespace() == "":
		obj.SetNamespace(metav1.NamespaceDefault)
	}
}

// tidyMetadata drops what the server's handlers do before anything is validated: an owner reference that is there twice,
// and managed fields that are malformed.
func tidyMetadata(obj *Object) {
	if len(metav1validation.ValidateManagedFields(obj.GetManagedFields(), metadataPath)) > 0 {
		obj.SetManagedFields(nil)
	}
	seen := map[string]bool{}
	owners := slices.DeleteFunc(obj.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		isRepeated := seen[owner.String()]
		seen[owner.String()] = true
		return isRepeated
	})
	if len(owners) > 0 {
		obj.SetOwnerReferences(owners)
	}
}

// fillSystemFields replaces the metadata that the server owns.
func fillSystemFields(obj *Object) {
	obj.SetCreationTimestamp(metav1.Now())
	obj.SetUID(types.UID(uuid.NewString()))
	obj.SetDeletionTimestamp(nil)
	obj.SetDeletionGracePeriodSeconds(nil)
	obj.SetSelfLink("")
	if prefix := obj.GetGenerateName(); obj.GetName() == "" && prefix != "" {
		const prefixBytes, suffixBytes = 58, 5
		obj.SetName(prefix[:min(len(prefix), prefixBytes)] + strings.ToLower(rand.Text()[:suffixBytes]))
	}
}

// keepSystemFields gives an update the metadata that the server owns. The verdict is about content, so a manifest that
// was saved at another time or from another cluster is no conflict.
func keepSystemFields(obj, old *Object) {
	obj.SetResourceVersion(old.GetResourceVersion())
	obj.SetUID(old.GetUID())
	obj.SetCreationTimestamp(old.GetCreationTimestamp())
	if deleted := old.GetDeletionTimestamp(); !deleted.IsZero() {
		obj.SetDeletionTimestamp(deleted)
	}
	if obj.GetDeletionGracePeriodSeconds() == nil {
		obj.SetDeletionGracePeriodSeconds(old.GetDeletionGracePeriodSeconds())
	}
}

func (r *Resource) validateTypeMeta(obj *Object) (errs field.ErrorList) {
	if obj.GetKind() != r.Kind.Kind {
		errs = append(errs, field.Invalid(field.NewPath("kind"), obj.GetKind(), "must be "+r.Kind.Kind))
	}
	if want := r.Kind.GroupVersion().String(); obj.GetAPIVersion() != want {
		errs = append(errs, field.Invalid(field.NewPath("apiVersion"), obj.GetAPIVersion(), "must be "+want))
	}
	return errs
}

func (r *Resource) validateNewMetadata(ctx context.Context, obj *Object) field.ErrorList {
	meta, errs := metadataOf(obj)
	if len(errs) > 0 {
		return errs
	}
	return r.validateMetadata(ctx, operation.Create, meta, nil)
}

// validateChangedMetadata returns the errors that any resource would have, which skip no rule, and those of a custom one.
func (r *Resource) validateChangedMetadata(ctx context.Context, obj, old *Object) (general, custom field.ErrorList) {
	meta, errs := metadataOf(obj)
	oldMeta, oldErrs := metadataOf(old)
	if errs = append(errs, oldErrs...); len(errs) > 0 {
		return nil, errs
	}
	general = append(validation.ValidateObjectMetaAccessor(meta, r.Namespaced, isPathSegment, metadataPath),
		validation.ValidateObjectMetaAccessorUpdate(meta, oldMeta, metadataPath)...)
	return general, r.validateMetadata(ctx, operation.Update, meta, oldMeta)
}

func (r *Resource) validateMetadata(ctx context.Context, op operation.Type, meta, old *metav1.ObjectMeta) field.ErrorList {
	// The server logs where its two validations of metadata disagree.
	ctx = logr.NewContext(ctx, logr.Discard())
	return validation.ValidateObjectMetaDeclaratively(ctx, op, meta, old, r.Namespaced, validation.NameIsDNSSubdomain, metadataPath,
		feature.DefaultFeatureGate.Enabled(features.DeclarativeValidationBeta))
}

func isPathSegment(name string, prefix bool) []string {
	if prefix {
		return content.IsPathSegmentPrefix(name)
	}
	return content.IsPathSegmentName(name)
}

func metadataOf(obj *Object) (*metav1.ObjectMeta, field.ErrorList) {
	meta := &metav1.ObjectMeta{}
	fields, _ := obj.Object["metadata"].(map[string]any)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, meta); err != nil {
		return nil, field.ErrorList{field.Invalid(metadataPath, fields, err.Error())}
	}
	return meta, nil
}
