package servers

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// Offline is the in-process engine. It fails if the server's own strategies disagree with it about a trial.
type Offline struct {
	// Wording, if it is set, is the release whose words the verdicts have.
	Wording  kube.Release
	policies []schema.Policy
}

// With implements Server.
func (o Offline) With(policies []schema.Policy) testkit.Server {
	o.policies = policies
	return o
}

// Kube implements Server.
func (Offline) Kube() kube.Release { return kube.Libraries }

// Upgrade implements Server. It fails if the older CRD does not take an old object.
func (o Offline) Upgrade(ctx context.Context, older, crd *apiextensionsv1.CustomResourceDefinition, trials []testkit.Trial) ([]testkit.Verdict, error) {
	for _, trial := range trials {
		if created, err := o.Judge(ctx, older, []testkit.Trial{{New: trial.Old}}); err != nil || !created[0].Accepted {
			return nil, errors.Join(err, fmt.Errorf("storing %v: %v", trial.Old, created))
		}
	}
	return o.Judge(ctx, crd, trials)
}

// Judge implements Server.
func (o Offline) Judge(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition, trials []testkit.Trial) ([]testkit.Verdict, error) {
	if err := testkit.Install(ctx, crd); err != nil {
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
	worded.Wording = cmp.Or(o.Wording, worded.Wording)
	if err := worded.Bind(o.policies); err != nil {
		return nil, err
	}
	verdicts := make([]testkit.Verdict, len(trials))
	for i, trial := range trials {
		stored, refusal := send(ctx, resource, crd, trial)
		// What is refused for its form or size never reaches the strategies.
		if refusal == nil || apierrors.IsInvalid(refusal) {
			if got, want := describe(stored, refusal), describe(send(ctx, reference, crd, trial)); got != want {
				return nil, fmt.Errorf("for %+v the engine gives\n%s\nbut the server's strategies give\n%s", trial, got, want)
			}
		}
		var warnings []admission.Cause
		if o.Wording != 0 || o.policies != nil {
			_, refusal = send(ctx, worded.WithWarnings(func(warning admission.Cause) { warnings = append(warnings, warning) }), crd, trial)
		}
		verdicts[i] = verdictOf(refusal)
		verdicts[i].Warnings = warnings
	}
	return verdicts, nil
}

// Walk implements Server.
func (Offline) Walk(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition, _ []map[string]any, steps func(testkit.Updater)) error {
	resource, err := admission.New(crd, crd.Spec.Versions[0].Name)
	if err != nil {
		return err
	}
	steps(func(_ int, trial testkit.Trial) testkit.Verdict {
		_, refusal := send(ctx, resource, crd, trial)
		return verdictOf(refusal)
	})
	return nil
}

func send(ctx context.Context, to writer, crd *apiextensionsv1.CustomResourceDefinition, trial testkit.Trial) (*admission.Object, error) {
	name := nameOf(trial, "thing")
	switch manifest := complete(crd, trial.New, name); {
	case trial.Old == nil:
		return to.Create(ctx, manifest)
	case trial.Status:
		return to.UpdateStatus(ctx, complete(crd, trial.Old, name), manifest)
	default:
		return to.Update(ctx, complete(crd, trial.Old, name), manifest)
	}
}
