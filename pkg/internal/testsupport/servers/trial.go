package servers

import (
	"errors"
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func verdictOf(err error) testkit.Verdict {
	if err == nil {
		return testkit.Verdict{Accepted: true}
	}
	verdict := testkit.Verdict{Message: err.Error()}
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsInvalid(err) && status.ErrStatus.Details != nil {
		verdict.Causes = status.ErrStatus.Details.Causes
	}
	if _, message, isOfPolicy := strings.Cut(verdict.Message, "' denied request: "); isOfPolicy {
		cause := admission.CauseIn(message)
		verdict.Causes = []metav1.StatusCause{{Field: cause.Field, Message: cause.Message}}
	}
	return verdict
}

func nameOf(trial testkit.Trial, fallback string) string {
	for _, content := range []map[string]any{trial.Old, trial.New} {
		if name := (&admission.Object{Object: content}).GetName(); name != "" {
			return name
		}
	}
	return fallback
}

// complete returns a copy of an object with what every object needs. Its numbers become those that JSON decodes to.
func complete(crd *apiextensionsv1.CustomResourceDefinition, content map[string]any, name string) *admission.Object {
	obj := &admission.Object{Object: map[string]any{}}
	if err := testkit.Recode(content, &obj.Object); err != nil {
		panic(fmt.Sprintf("the trial's object is not JSON: %v", err))
	}
	obj.SetAPIVersion(strings.Join([]string{crd.Spec.Group, crd.Spec.Versions[0].Name}, "/"))
	obj.SetKind(crd.Spec.Names.Kind)
	obj.SetName(name)
	return obj
}
