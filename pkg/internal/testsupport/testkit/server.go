package testkit

import (
	"context"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdcel/crdcel/pkg/internal/kube"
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
	// Upgrade is Judge for old objects that were stored under an older CRD.
	Upgrade(ctx context.Context, older, crd *apiextensionsv1.CustomResourceDefinition, trials []Trial) ([]Verdict, error)
	// Walk stores objects as Judge does, and calls steps with a function that updates one of them. Unlike a trial, an
	// accepted update is stored, and the next must have its outcome as Old.
	Walk(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition, stored []map[string]any, steps func(Updater)) error
}

// Updater updates one of the stored objects, by its index.
type Updater func(object int, update Trial) Verdict
