package testkit

import (
	"context"
	"errors"
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/offline/admission"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
)

// Trial is a write. The objects need no apiVersion, kind or name.
type Trial struct {
	// Old was stored before the CRD had any constraint. It is nil for a create.
	Old, New map[string]any
	// Status sends the update to the status subresource.
	Status bool
}

// Verdict is a server's answer to a trial.
type Verdict struct {
	Accepted bool
	// Message is the whole text of a refusal.
	Message string
	Causes  []metav1.StatusCause
}

// Crashed reports whether a refusal comes from a rule that could not be evaluated, or is no validation error at all.
func (v Verdict) Crashed() bool {
	return !v.Accepted && (len(v.Causes) == 0 || upstream.IsEvaluationError(v.Message))
}

func (v Verdict) String() string {
	if v.Accepted {
		return "accepted"
	}
	return v.Message
}

// Server judges writes. It is safe for concurrent use with CRDs of different names.
type Server interface {
	// Kube is the server's release.
	Kube() kube.Release
	// Judge returns a verdict for each trial against the CRD's first version. It fails if the CRD is refused.
	Judge(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition, trials []Trial) ([]Verdict, error)
}

// Offline is the in-process engine. It fails if the server's own strategies disagree with it about a trial.
type Offline struct {
	// Wording, if it is set, is the release whose words the verdicts have.
	Wording kube.Release
}

// Kube implements Server.
func (Offline) Kube() kube.Release { return kube.Newest }

// Judge implements Server.
func (o Offline) Judge(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition, trials []Trial) ([]Verdict, error) {
	if err := Install(ctx, crd); err != nil {
		return nil, err
	}
	resource, err := admission.New(crd, crd.Spec.Versions[0].Name)
	if err != nil {
		return nil, err
	}
	reference, err := newStrategies(crd, resource)
	if err != nil {
		return nil, err
	}
	worded := *resource
	worded.Wording = o.Wording
	verdicts := make([]Verdict, len(trials))
	for i, trial := range trials {
		name := nameOf(trial, "thing")
		write := func(to writer) (*admission.Object, error) {
			switch manifest := complete(crd, trial.New, name); {
			case trial.Old == nil:
				return to.Create(ctx, manifest)
			case trial.Status:
				return to.UpdateStatus(ctx, complete(crd, trial.Old, name), manifest)
			default:
				return to.Update(ctx, complete(crd, trial.Old, name), manifest)
			}
		}
		stored, refusal := write(resource)
		// What is refused for its form or size never reaches the strategies.
		if refusal == nil || apierrors.IsInvalid(refusal) {
			if got, want := describe(stored, refusal), describe(write(reference)); got != want {
				return nil, fmt.Errorf("for %+v the engine gives\n%s\nbut the server's strategies give\n%s", trial, got, want)
			}
		}
		if o.Wording != 0 {
			_, refusal = write(&worded)
		}
		verdicts[i] = verdictOf(refusal)
	}
	return verdicts, nil
}

func verdictOf(err error) Verdict {
	if err == nil {
		return Verdict{Accepted: true}
	}
	verdict := Verdict{Message: err.Error()}
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsInvalid(err) && status.ErrStatus.Details != nil {
		verdict.Causes = status.ErrStatus.Details.Causes
	}
	return verdict
}

func nameOf(trial Trial, fallback string) string {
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
	if err := recode(content, &obj.Object); err != nil {
		panic(fmt.Sprintf("the trial's object is not JSON: %v", err))
	}
	obj.SetAPIVersion(strings.Join([]string{crd.Spec.Group, crd.Spec.Versions[0].Name}, "/"))
	obj.SetKind(crd.Spec.Names.Kind)
	obj.SetName(name)
	return obj
}
