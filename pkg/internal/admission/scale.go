package admission

import (
	"fmt"
	"math"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdcel/crdcel/pkg/internal/kube"
)

func (r *Resource) validateScale(obj *Object, isStatusWrite bool) (errs field.ErrorList) {
	for _, s := range r.scaled {
		switch {
		case isStatusWrite && !s.OnStatusWrites:
		case !s.IsSelector:
			errs = append(errs, validateReplicas(obj, s)...)
		default:
			if selector, _, err := unstructured.NestedString(obj.Object, s.Fields()...); err != nil {
				errs = append(errs, field.Invalid(field.NewPath(s.Path), selector, err.Error()))
			}
		}
	}
	return errs
}

func validateReplicas(obj *Object, s kube.Scaled) field.ErrorList {
	var detail string
	replicas, _, err := unstructured.NestedInt64(obj.Object, s.Fields()...)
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
	return field.ErrorList{field.Invalid(field.NewPath(s.Path), replicas, detail)}
}
