package admission

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/cel/common"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdcel/crdcel/pkg/internal/upstream"
)

// This file calls the server's validators in the order in which its strategies do. The strategies themselves, in
// registry/customresource, would link all of client-go. servers.Offline holds each verdict to theirs.

// beforeCreate turns obj into what is stored, or refuses it.
func (r *Resource) beforeCreate(ctx context.Context, obj *Object) error {
	if r.HasStatus {
		delete(obj.Object, "status")
	}
	obj.SetGeneration(1)

	errs := r.validateTypeMeta(obj)
	if len(errs) == 0 {
		errs = slices.Concat(r.validateNewMetadata(ctx, obj), validation.ValidateCustomResource(nil, obj.Object, r.object.keywords),
			r.validateScale(obj, false))
	}
	errs = slices.Concat(errs, objectmeta.Validate(ctx, nil, obj.Object, r.object.structural, false),
		listtype.ValidateListSetsAndMaps(nil, r.object.structural, obj.Object))
	return r.invalid(obj, append(errs, r.validateRules(ctx, errs, obj.Object, nil)...))
}

// beforeUpdate is beforeCreate for an object that replaces old.
func (r *Resource) beforeUpdate(ctx context.Context, obj, old *Object) error {
	if r.HasStatus {
		copyStatus(obj, old)
	}
	obj.SetGeneration(old.GetGeneration())
	if !equality.Semantic.DeepEqual(withoutMetadata(obj), withoutMetadata(old)) {
		obj.SetGeneration(old.GetGeneration() + 1)
	}
	keepSystemFields(obj, old)

	correlated := r.correlate(obj, old)
	general, errs := r.validateChangedMetadata(ctx, obj, old)
	if wrongType := r.validateTypeMeta(obj); len(wrongType) > 0 {
		errs = wrongType
	} else {
		ratcheting := validation.WithRatcheting(correlated)
		errs = slices.Concat(errs, validation.ValidateCustomResourceUpdate(nil, obj.Object, old.Object, r.object.keywords, ratcheting),
			r.validateScale(obj, false))
	}
	errs = slices.Concat(errs, objectmeta.Validate(ctx, nil, obj.Object, r.object.structural, false), r.validateListTypes(obj, old))
	return r.invalid(obj, slices.Concat(general, errs, r.validateRules(ctx, errs, obj.Object, old.Object, cel.WithRatcheting(correlated))))
}

// beforeStatusUpdate is beforeUpdate through the status subresource, where there is one.
func (r *Resource) beforeStatusUpdate(ctx context.Context, obj, old *Object) error {
	if !r.HasStatus {
		return r.beforeUpdate(ctx, obj, old)
	}
	written := *obj
	*obj = *old.DeepCopy()
	obj.SetManagedFields(written.GetManagedFields())
	copyStatus(obj, &written)

	correlated := r.correlate(obj, old)
	general, errs := r.validateChangedMetadata(ctx, obj, old)
	if status, hasStatus := obj.Object["status"]; hasStatus {
		errs = append(errs, validation.ValidateCustomResourceUpdate(r.statusPath(), status, old.Object["status"], r.status,
			validation.WithRatcheting(correlated.Key("status")))...)
	}
	errs = slices.Concat(errs, r.validateScale(obj, true), r.validateListTypes(obj, old))
	return r.invalid(obj, slices.Concat(general, errs, r.validateRules(ctx, errs, obj.Object, old.Object, cel.WithRatcheting(correlated))))
}

func copyStatus(to, from *Object) {
	delete(to.Object, "status")
	if status, hasStatus := from.Object["status"]; hasStatus {
		to.Object["status"] = status
	}
}

func withoutMetadata(obj *Object) map[string]any {
	content := maps.Clone(obj.Object)
	delete(content, "metadata")
	return content
}

func (r *Resource) correlate(obj, old *Object) *common.CorrelatedObject {
	return common.NewCorrelatedObject(obj.Object, old.Object, &model.Structural{Structural: r.object.structural})
}

// validateListTypes forgives every repeated item if the old object had one.
func (r *Resource) validateListTypes(obj, old *Object) field.ErrorList {
	errs := listtype.ValidateListSetsAndMaps(nil, r.object.structural, obj.Object)
	if len(errs) > 0 && len(listtype.ValidateListSetsAndMaps(nil, r.object.structural, old.Object)) > 0 {
		return nil
	}
	return errs
}

// blockingErrors void the assumptions under which rules were compiled and priced.
var blockingErrors = []field.ErrorType{
	field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid,
}

func (r *Resource) validateRules(
	ctx context.Context, earlier field.ErrorList, obj map[string]any, old any, options ...cel.Option,
) field.ErrorList {
	if r.object.rules() == nil {
		return nil
	}
	if slices.ContainsFunc(earlier, func(err *field.Error) bool { return slices.Contains(blockingErrors, err.Type) }) {
		return field.ErrorList{field.Invalid(nil, nil, upstream.RulesSkipped)}
	}
	errs := r.object.runRules(ctx, nil, obj, old, options...)
	return r.rewordRules(errs)
}

// invalid returns what apierrors.NewInvalid does. That takes quadratic time to join its message.
func (r *Resource) invalid(obj *Object, errs field.ErrorList) error {
	if len(errs) == 0 {
		return nil
	}
	refusal := apierrors.NewInvalid(r.Kind.GroupKind(), obj.GetName(), nil)
	status := &refusal.ErrStatus
	var messages []string
	seen := map[string]bool{}
	for _, err := range r.reword(errs) {
		cause := metav1.StatusCause{Type: metav1.CauseType(err.Type), Message: err.ErrorBody(), Field: err.Field}
		status.Details.Causes = append(status.Details.Causes, cause)
		if message := err.Error(); !seen[message] {
			messages, seen[message] = append(messages, message), true
		}
	}
	if len(messages) == 1 {
		status.Message += ": " + messages[0]
	} else {
		status.Message += ": [" + strings.Join(messages, ", ") + "]"
	}
	return refusal
}
