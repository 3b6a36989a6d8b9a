package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/offline/catalog"
)

// Runner runs cases.
type Runner struct {
	Catalog *catalog.Catalog
	// Coverage, if not nil, learns which rules the cases trip.
	Coverage *Coverage
	// Strict fails a case that gets a warning from a policy, and expects none.
	Strict bool
}

// write is one request of a case.
type write func(*admission.Resource) (*admission.Object, error)

// Run returns why a case fails, or nil.
func (r *Runner) Run(ctx context.Context, s Suite, c Case) error {
	var warnings []string
	if err := r.run(ctx, s, c, func(cause admission.Cause) { warnings = lists.AppendNew(warnings, cause.String()) }); err != nil {
		return err
	}
	switch got := strings.Join(warnings, "\n"); {
	case !strings.Contains(got, c.ExpectedWarning):
		return fmt.Errorf("want a warning that holds %q\ngot: %s", c.ExpectedWarning, cmp.Or(got, "none"))
	case r.Strict && got != "" && c.ExpectedWarning == "":
		return fmt.Errorf("the write got a warning: %s", got)
	}
	return nil
}

// run is Run but for the warnings. It passes on those about the write that the case is about.
func (r *Runner) run(ctx context.Context, s Suite, c Case, warn func(admission.Cause)) error {
	resource, err := r.Catalog.Resource(c.Initial.GroupVersionKind())
	if err != nil {
		return err
	}
	initial := c.Initial.DeepCopy()
	if initial.GetName() == "" && (initial.GetGenerateName() == "" || c.Stored) {
		initial.SetName("test")
	}
	if c.Updated == nil {
		create := func(to *admission.Resource) (*admission.Object, error) { return to.Create(ctx, initial) }
		result, refusal := r.attempt(s, c, resource.WithWarnings(warn), create)
		return c.judge(result, refusal, nil)
	}

	stored, err := store(ctx, s, c, resource, initial)
	if err != nil {
		return fmt.Errorf("the initial object cannot be stored: %w", err)
	}
	if resource, err = r.Catalog.Resource(c.Updated.GroupVersionKind()); err != nil {
		return err
	}
	updated := c.Updated.DeepCopy()
	updated.SetName(stored.GetName())
	updated.SetNamespace(stored.GetNamespace())
	stored.SetAPIVersion(updated.GetAPIVersion())
	update := func(to *admission.Resource) (*admission.Object, error) { return to.Update(ctx, stored, updated) }
	result, refusal := r.attempt(s, c, resource.WithWarnings(warn), update)
	var statusRefusal error
	if replaced := result; refusal == nil && resource.HasStatus && updated.Object["status"] != nil {
		result, statusRefusal = r.attempt(s, c, resource, func(to *admission.Resource) (*admission.Object, error) {
			return to.UpdateStatus(ctx, replaced, updated)
		})
	}
	return c.judge(result, refusal, statusRefusal)
}

// attempt makes a write. Unknown fields are pruned, as for a Go client, if the case has an expectation that would show
// that. Otherwise they are refused, because a misspelt field would make the case pass for nothing. A refusal is in the
// words of a release that has the expected error, or else of the engine's.
func (r *Runner) attempt(s Suite, c Case, resource *admission.Resource, request write) (*admission.Object, error) {
	result, refusal := request(resource)
	if _, unknown := errors.AsType[*admission.UnknownFieldsError](refusal); unknown &&
		(c.Expected != nil || c.expectsRefusal()) && !strings.Contains(c.ExpectedError+c.ExpectedStatusError, "unknown field") {
		resource = lenient(resource)
		result, refusal = request(resource)
	}
	if wanted := c.ExpectedError + c.ExpectedStatusError; refusal != nil && !strings.Contains(refusal.Error(), wanted) {
		refusal = cmp.Or(refusalThatHolds(wanted, *resource, request), refusal)
	}
	if refusal != nil && r.Coverage != nil {
		r.Coverage.replay(s.CRD, resource.Kind.Version, request)
	}
	return result, refusal
}

// refusalThatHolds returns a write's refusal in the words of a release in which it holds some text, or nil.
func refusalThatHolds(text string, resource admission.Resource, request write) error {
	for resource.Wording = kube.Newest; resource.Wording >= kube.Oldest; resource.Wording-- {
		if _, refusal := request(&resource); refusal != nil && strings.Contains(refusal.Error(), text) {
			return refusal
		}
	}
	return nil
}

func lenient(resource *admission.Resource) *admission.Resource {
	copied := *resource
	copied.Lenient = true
	return &copied
}

// store returns the initial object of an update as the server holds it.
func store(ctx context.Context, s Suite, c Case, resource *admission.Resource, initial *admission.Object) (*admission.Object, error) {
	if c.Stored {
		return resource.Read(initial)
	}
	if c.Patches != nil {
		weakened, err := patched(s.CRD.Definition, c.Patches)
		if err != nil {
			return nil, fmt.Errorf("initialCRDPatches: %w", err)
		}
		if resource, err = admission.New(weakened, resource.Kind.Version); err != nil {
			return nil, fmt.Errorf("initialCRDPatches: %w", err)
		}
	}
	resource = lenient(resource)
	stored, err := resource.Create(ctx, initial)
	if err != nil || !resource.HasStatus || initial.Object["status"] == nil {
		return stored, err
	}
	withStatus := stored.DeepCopy()
	withStatus.Object["status"] = initial.Object["status"]
	return resource.UpdateStatus(ctx, stored, withStatus)
}

func patched(crd *apiextensionsv1.CustomResourceDefinition, operations []byte) (*apiextensionsv1.CustomResourceDefinition, error) {
	patch, err := jsonpatch.DecodePatch(operations)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(crd)
	if err != nil {
		return nil, err
	}
	if text, err = patch.Apply(text); err != nil {
		return nil, err
	}
	result := &apiextensionsv1.CustomResourceDefinition{}
	return result, json.Unmarshal(text, result)
}

func (c Case) expectsRefusal() bool {
	return c.ExpectedError != "" || c.ExpectedStatusError != "" || c.ExpectedField != ""
}

// judge compares the outcome of a case's writes with its expectations.
func (c Case) judge(result *admission.Object, refusal, statusRefusal error) error {
	wanted, got := c.ExpectedError+c.ExpectedStatusError, errors.Join(refusal, statusRefusal)
	switch {
	case refusal != nil && (!c.expectsRefusal() || c.ExpectedStatusError != ""):
		return fmt.Errorf("the write was refused: %w", refusal)
	case statusRefusal != nil && (!c.expectsRefusal() || c.ExpectedError != ""):
		return fmt.Errorf("the status write was refused: %w", statusRefusal)
	case got == nil && wanted != "":
		return fmt.Errorf("the write was accepted; want an error that holds %q", wanted)
	case got == nil && c.ExpectedField != "":
		return fmt.Errorf("the write was accepted; want an error at %s", c.ExpectedField)
	case got == nil:
		return c.compare(result)
	case !strings.Contains(got.Error(), wanted):
		return fmt.Errorf("want an error that holds %q\ngot: %w", wanted, got)
	case c.ExpectedField != "" &&
		!slices.ContainsFunc(admission.Causes(got), func(cause admission.Cause) bool { return cause.Under(c.ExpectedField) }):
		return fmt.Errorf("want an error at %s\ngot: %w", c.ExpectedField, got)
	}
	return nil
}

func (c Case) compare(stored *admission.Object) error {
	if c.Expected == nil {
		return nil
	}
	if want, got := c.comparable(c.Expected), c.comparable(stored); want != got {
		return errors.New("the stored object is not the expected one:\n" + strings.TrimSpace(udiff.Unified("expected", "stored", want, got)))
	}
	return nil
}

// comparable returns an object as YAML, without the metadata that the server or the runner makes up.
func (c Case) comparable(obj *admission.Object) string {
	shown := obj.DeepCopy()
	delete(shown.Object, "metadata")
	shown.SetLabels(obj.GetLabels())
	shown.SetAnnotations(obj.GetAnnotations())
	shown.SetFinalizers(obj.GetFinalizers())
	if c.Expected.GetName() != "" {
		shown.SetName(obj.GetName())
	}
	text, _ := yaml.Marshal(shown.Object) // It was decoded from JSON.
	return string(text)
}
