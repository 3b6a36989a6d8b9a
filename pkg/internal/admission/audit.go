package admission

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
)

// Audit is how a stored object fares under a CRD. Each field is a refusal, or nil.
type Audit struct {
	// Invalid is why the object could not be created as it is.
	Invalid error
	// Violations are the causes of Invalid, and those that a server would report only once they are mended.
	Violations []Cause
	// MetadataEdit refuses a label edit or the removal of a finalizer. Rules see neither, so the two fare alike.
	MetadataEdit error
	StatusWrite  error
	// OldStatusWrite is StatusWrite before Kubernetes 1.33, which ratchets nothing there.
	OldStatusWrite error
	// FlawedEquality refuses every update on an old server whose == does not find a value equal to itself.
	FlawedEquality error
}

// Audit tries the writes that controllers make on an object without touching its spec, on each release from
// the floor upward.
func (r *Resource) Audit(ctx context.Context, stored *Object, floor kube.Release) Audit {
	obj, err := r.Read(stored)
	if err != nil {
		return Audit{Invalid: err, Violations: Causes(err), MetadataEdit: err}
	}
	audit := Audit{FlawedEquality: r.withFlawedEquality(ctx, obj, floor)}
	var created *Object
	if created, audit.Invalid = r.Create(ctx, obj); audit.Invalid == nil && r.HasStatus && obj.Object["status"] != nil {
		// A status that is written for the first time has nothing to be forgiven by.
		_, audit.Invalid = r.UpdateStatus(ctx, created, obj)
	}

	if audit.Invalid != nil {
		audit.Violations = r.violations(ctx, obj, Causes(audit.Invalid))
	}

	// Size locks nothing: the cluster holds the object, so its limits are not the default ones.
	r.setNamespace(obj)
	edited := obj.DeepCopy()
	defaulting.Default(edited.Object, r.object.structural)
	after := edited.DeepCopy()
	edited.SetFinalizers(nil)
	labels := map[string]string{"crdcel-audit": "edited"}
	maps.Copy(labels, obj.GetLabels())
	edited.SetLabels(labels)
	audit.MetadataEdit = r.beforeUpdate(ctx, edited, obj)

	// A field that only the stored status has stands for whichever one a controller would change.
	before := obj.DeepCopy()
	if status, ok := before.Object["status"].(map[string]any); ok {
		status["crdcelAudit"] = true
	}
	audit.StatusWrite = r.beforeStatusUpdate(ctx, after, before)
	if r.HasStatus && audit.Invalid != nil && !floor.Has(kube.StatusRatcheting) {
		audit.OldStatusWrite = r.withoutRatcheting(ctx, before, obj)
	}
	return audit
}

// violations adds to the causes of a refused create those that it hides. The server drops status from a create, and runs
// no rule beside some errors of keywords.
func (r *Resource) violations(ctx context.Context, obj *Object, causes []Cause) []Cause {
	errs := r.object.runRules(ctx, nil, obj.Object, nil)
	// A rule may take for granted what a keyword has just refused.
	errs = slices.DeleteFunc(errs, func(err *field.Error) bool { return upstream.IsEvaluationError(err.Error()) })
	if status := obj.Object["status"]; status != nil && r.HasStatus {
		errs = append(errs, validation.ValidateCustomResource(field.NewPath("status"), status, r.status)...)
	}
	return slices.Compact(sorted(append(causes, Causes(r.invalid(obj, errs))...)))
}

func (r *Resource) withoutRatcheting(ctx context.Context, before, after *Object) error {
	var errs field.ErrorList
	if status := after.Object["status"]; status != nil {
		errs = validation.ValidateCustomResource(field.NewPath("status"), status, r.status)
	}
	ruleErrs := r.object.runRules(ctx, nil, after.Object, before.Object)
	return r.invalid(after, append(errs, ruleErrs...))
}
