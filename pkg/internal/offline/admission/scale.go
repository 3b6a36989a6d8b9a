package admission

import (
	"fmt"
	"math"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (r *Resource) validateScaleSpec(obj *Object) field.ErrorList {
	if r.scale == nil {
		return nil
	}
	return validateReplicas(obj, r.scale.SpecReplicasPath)
}

func (r *Resource) validateScaleStatus(obj *Object) field.ErrorList {
	if r.scale == nil {
		return nil
	}
	errs := validateReplicas(obj, r.scale.StatusReplicasPath)
	if path := r.scale.LabelSelectorPath; path != nil {
		if selector, _, err := unstructured.NestedString(obj.Object, fieldsOf(*path)...); err != nil {
			errs = append(errs, field.Invalid(field.NewPath(*path), selector, err.Error()))
		}
	}
	return errs
}

func validateReplicas(obj *Object, path string) field.ErrorList {
	var detail string
	replicas, _, err := unstructured.NestedInt64(obj.Object, fieldsOf(path)...)
	switch {
	case err != nil:
		detail = err.Error()
	case replicas < 0:
		detail = "should be a non-negative integer"
	case replicas > math.MaxInt32:
		detail = fmt.Sprint("should be less than or equal to ", math.MaxInt32)
	default:
		return nil
	}
	return field.ErrorList{field.Invalid(field.NewPath(path), replicas, detail)}
}

func fieldsOf(jsonPath string) []string { return strings.Split(strings.TrimPrefix(jsonPath, "."), ".") }
