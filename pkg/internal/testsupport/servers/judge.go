//go:build e2e

package servers

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
	"github.com/crdcel/crdcel/pkg/rule"
)

const (
	// CRDsPath is where a server keeps its CRDs.
	CRDsPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	dryRun   = "?dryRun=All&fieldValidation=Strict"
	// probeField is declared only by the older CRD, so its refusal shows that the real one is in force.
	probeField = "looseProbe"
)

// DryRun returns the server's refusal of a new CRD, or nil.
func (s *APIServer) DryRun(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition) error {
	return s.Call(ctx, http.MethodPost, CRDsPath+dryRun, crd, nil)
}

// Judge implements Server. It stores the old objects under a CRD of the same shape with no constraints, and upgrades.
func (s *APIServer) Judge(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition, trials []testkit.Trial) ([]testkit.Verdict, error) {
	return s.Upgrade(ctx, withoutConstraints(crd), crd, trials)
}

// Upgrade implements Server.
func (s *APIServer) Upgrade(ctx context.Context, older, crd *apiextensionsv1.CustomResourceDefinition, trials []testkit.Trial) ([]testkit.Verdict, error) {
	verdicts := make([]testkit.Verdict, len(trials))
	return verdicts, s.afterUpgrade(ctx, older, crd, trials, func(stored []*admission.Object) {
		for i, trial := range trials {
			listening := s.listening()
			if trial.Old != nil {
				verdicts[i] = listening.update(ctx, crd, stored[i], trial, dryRun, nil)
			} else {
				err := listening.Call(ctx, http.MethodPost, collectionOf(crd)+dryRun, complete(crd, trial.New, nameOf(trial, "thing")), nil)
				// The name is looked at last, and a stored object may have it.
				verdicts[i] = verdictOf(err)
				verdicts[i].Accepted = err == nil || apierrors.IsAlreadyExists(err)
			}
			verdicts[i].Warnings = listening.policyWarnings()
		}
	})
}

// Walk implements Server.
func (s *APIServer) Walk(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition, objects []map[string]any, steps func(testkit.Updater)) error {
	trials := make([]testkit.Trial, len(objects))
	for i, content := range objects {
		trials[i].Old = complete(crd, content, "walk"+strconv.Itoa(i)).Object
	}
	return s.afterUpgrade(ctx, withoutConstraints(crd), crd, trials, func(stored []*admission.Object) {
		steps(func(i int, trial testkit.Trial) testkit.Verdict {
			return s.update(ctx, crd, stored[i], trial, "?fieldValidation=Strict", stored[i])
		})
	})
}

// update sends a trial for a stored object. If that is accepted, it decodes the reply into result, unless that is nil.
func (s *APIServer) update(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition, stored *admission.Object, trial testkit.Trial, query string, result any) testkit.Verdict {
	manifest, path := complete(crd, trial.New, stored.GetName()), collectionOf(crd)+"/"+stored.GetName()
	manifest.SetResourceVersion(stored.GetResourceVersion())
	if trial.Status {
		path += "/status"
	}
	return verdictOf(s.Call(ctx, http.MethodPut, path+query, manifest, result))
}

func collectionOf(crd *apiextensionsv1.CustomResourceDefinition) string {
	collection := fmt.Sprintf("/apis/%s/%s/", crd.Spec.Group, crd.Spec.Versions[0].Name)
	if crd.Spec.Scope != apiextensionsv1.ClusterScoped {
		collection += "namespaces/default/"
	}
	return collection + crd.Spec.Names.Plural
}

// afterUpgrade stores the old objects of some trials under an older CRD, installs the newer, and calls use with the objects.
func (s *APIServer) afterUpgrade(ctx context.Context, older, crd *apiextensionsv1.CustomResourceDefinition, trials []testkit.Trial, use func(stored []*admission.Object)) error {
	if err := s.DryRun(ctx, crd); err != nil {
		return fmt.Errorf("the server refuses the CRD: %w", err)
	}
	collection := collectionOf(crd)
	probe := func() error {
		return s.Call(ctx, http.MethodPost, collection+dryRun, complete(crd, map[string]any{probeField: true}, "probe"), nil)
	}

	older = older.DeepCopy()
	for _, version := range older.Spec.Versions {
		version.Schema.OpenAPIV3Schema.Properties[probeField] = rule.Schema{Type: "boolean"}
	}
	if err := s.Call(ctx, http.MethodPost, CRDsPath, older, nil); err != nil {
		return err
	}
	defer s.remove(ctx, crd)
	if err := until(ctx, func() bool { return probe() == nil }); err != nil {
		return fmt.Errorf("waiting for %s to be served: %w", crd.Name, err)
	}
	stored, err := s.store(ctx, crd, collection, trials)
	if err != nil {
		return err
	}
	upgrade := map[string]any{"spec": map[string]any{"versions": crd.Spec.Versions}}
	if err := s.Call(ctx, http.MethodPatch, CRDsPath+"/"+crd.Name, upgrade, nil); err != nil {
		return err
	}
	if err := until(ctx, func() bool { return apierrors.IsBadRequest(probe()) }); err != nil {
		return fmt.Errorf("waiting for %s to be upgraded: %w", crd.Name, err)
	}
	removePolicies, err := s.installPolicies(ctx, crd)
	defer removePolicies()
	if err != nil {
		return err
	}
	use(stored)
	return nil
}

// store creates each distinct old object, and returns them by trial.
func (s *APIServer) store(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition, collection string, trials []testkit.Trial) ([]*admission.Object, error) {
	stored, byContent := make([]*admission.Object, len(trials)), map[string]*admission.Object{}
	subresources := crd.Spec.Versions[0].Subresources
	for i, trial := range trials {
		key, err := json.Marshal(trial.Old)
		if err != nil {
			return nil, err
		}
		if stored[i] = byContent[string(key)]; trial.Old == nil || stored[i] != nil {
			continue
		}
		obj, reply := complete(crd, trial.Old, nameOf(testkit.Trial{Old: trial.Old}, "old"+strconv.Itoa(i))), &admission.Object{}
		err = s.Call(ctx, http.MethodPost, collection+"?fieldValidation=Strict", obj, reply)
		if _, hasStatus := trial.Old["status"]; err == nil && hasStatus && subresources != nil && subresources.Status != nil {
			obj.SetResourceVersion(reply.GetResourceVersion())
			err = s.Call(ctx, http.MethodPut, collection+"/"+obj.GetName()+"/status", obj, reply)
		}
		if err != nil {
			return nil, fmt.Errorf("storing %s: %w", key, err)
		}
		stored[i], byContent[string(key)] = reply, reply
	}
	return stored, nil
}

// remove deletes a CRD without waiting for its objects, which finalizers may hold. They stay in etcd, so a name
// cannot be used twice on one server.
func (s *APIServer) remove(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition) {
	// A CRD that stays only slows the server down.
	_ = s.Call(ctx, http.MethodDelete, CRDsPath+"/"+crd.Name, nil, nil)
	_ = s.Call(ctx, http.MethodPatch, CRDsPath+"/"+crd.Name, map[string]any{"metadata": map[string]any{"finalizers": nil}}, nil)
}

func withoutConstraints(crd *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	loose := crd.DeepCopy()
	for _, version := range loose.Spec.Versions {
		version.Schema.OpenAPIV3Schema = loosen(version.Schema.OpenAPIV3Schema)
	}
	return loose
}

func loosen(strict *rule.Schema) *rule.Schema {
	loose := &rule.Schema{
		Type: strict.Type, Nullable: strict.Nullable, XIntOrString: strict.XIntOrString,
		XPreserveUnknownFields: strict.XPreserveUnknownFields, XEmbeddedResource: strict.XEmbeddedResource,
	}
	if strict.Properties != nil {
		loose.Properties = map[string]rule.Schema{}
		for name, property := range strict.Properties {
			loose.Properties[name] = *loosen(&property)
		}
	}
	if strict.Items != nil {
		loose.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: loosen(strict.Items.Schema)}
	}
	if strict.AdditionalProperties != nil && strict.AdditionalProperties.Schema != nil {
		loose.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: loosen(strict.AdditionalProperties.Schema)}
	}
	return loose
}
