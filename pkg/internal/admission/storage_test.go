package admission_test

import (
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// storedElsewhere serves v1, and stores in a version that has other fields and defaults.
func storedElsewhere(t *testing.T) *apiextensionsv1.CustomResourceDefinition {
	crd := testkit.CRD(t, "storage", `spec: {type: object, properties: {
		a: {type: string}, lost: {type: string}, lostDefault: {type: string, default: d}, late: {type: string}}}`)
	storage := testkit.CRD(t, "storage", `spec: {type: object, properties: {
		a: {type: string}, hidden: {type: string, default: h}, late: {type: string, default: l}}}`).Spec.Versions[0]
	crd.Spec.Versions[0].Storage, storage.Name = false, "v2"
	crd.Spec.Versions = append(crd.Spec.Versions, storage)
	return crd
}

func withSpec(spec map[string]any) *admission.Object {
	return &admission.Object{Object: map[string]any{
		"apiVersion": "storage.example.com/v1", "kind": "Thing", "metadata": map[string]any{"name": "a"}, "spec": spec,
	}}
}

func TestObjectsGoThroughTheStorageVersion(t *testing.T) {
	for strategy, want := range map[apiextensionsv1.ConversionStrategyType]string{
		apiextensionsv1.NoneConverter:    "map[a:a late:l]",
		apiextensionsv1.WebhookConverter: "map[a:a lost:b lostDefault:d]",
	} {
		crd := storedElsewhere(t)
		crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: strategy}
		r, err := admission.New(crd, "v1")
		testkit.Must(t, err)
		manifest := withSpec(map[string]any{"a": "a", "lost": "b"})
		created, err := r.Create(t.Context(), manifest)
		testkit.Must(t, err)
		updated, err := r.Update(t.Context(), created, manifest)
		testkit.Must(t, err)
		read, err := r.Read(manifest)
		testkit.Must(t, err)
		for _, obj := range []*admission.Object{created, updated, read} {
			if got := fmt.Sprint(obj.Object["spec"]); got != want {
				t.Errorf("%s: got %s, want %s", strategy, got, want)
			}
		}
	}
}

// sizedSpecs are around the two limits. JSON takes six bytes for a <.
var sizedSpecs = []struct {
	spec    map[string]any
	refusal string
}{
	{map[string]any{"a": strings.Repeat("x", 1_500_000)}, ""},
	{map[string]any{"a": strings.Repeat("x", 1_600_000)}, "etcdserver: request is too large"},
	{map[string]any{"a": strings.Repeat("<", 300_000)}, "etcdserver: request is too large"},
	{map[string]any{"lost": strings.Repeat("x", 3_000_000)}, ""},
	{map[string]any{"lost": strings.Repeat("x", 3_200_000)}, "Request entity too large: limit is 3145728"},
}

func TestSizeLimits(t *testing.T) {
	r, err := admission.New(storedElsewhere(t), "v1")
	testkit.Must(t, err)
	for i, row := range sizedSpecs {
		_, created := r.Create(t.Context(), withSpec(row.spec))
		_, updated := r.Update(t.Context(), withSpec(map[string]any{}), withSpec(row.spec))
		for _, err := range []error{created, updated} {
			if apierrors.IsRequestEntityTooLargeError(err) != (row.refusal != "") || !strings.Contains(fmt.Sprint(err), row.refusal) {
				t.Errorf("row %d: got %v, want %q", i, err, row.refusal)
			}
		}
	}
	if a := r.Audit(t.Context(), withSpec(sizedSpecs[1].spec), kube.Oldest); a.Invalid == nil || a.MetadataEdit != nil || a.StatusWrite != nil {
		t.Errorf("a large object that a cluster holds is invalid but editable, not %+v", a)
	}
}
