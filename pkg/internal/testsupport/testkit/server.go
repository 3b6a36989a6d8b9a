package testkit

import (
	"context"
	"fmt"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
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
	// Warnings are those of policies.
	Warnings []admission.Cause
}

// Crashed reports whether a refusal comes from a rule that could not be evaluated, or is no validation error at all.
func (v Verdict) Crashed() bool {
	return !v.Accepted && (len(v.Causes) == 0 || upstream.IsEvaluationError(v.Message))
}

func (v Verdict) String() string {
	if v.Accepted && v.Warnings != nil {
		return fmt.Sprint("accepted with the warnings ", v.Warnings)
	}
	if v.Accepted {
		return "accepted"
	}
	return v.Message
}

// Server judges writes. It is safe for concurrent use with CRDs of different names.
type Server interface {
	// Kube is the server's release.
	Kube() kube.Release
	// With returns a server that puts some policies in force together with a CRD. It is nil if the server has no policies.
	With(policies []schema.Policy) Server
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

// WithPolicies returns a server on which some policies are in force. It skips the test if that cannot be.
func WithPolicies(t testing.TB, server Server, policies []schema.Policy) Server {
	t.Helper()
	if len(policies) == 0 {
		return server
	}
	if server = server.With(policies); server == nil {
		t.Skip("the server has no admission policies")
	}
	return server
}
