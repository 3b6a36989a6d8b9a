//go:build e2e

package admission_test

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func TestStorageOnARealServer(t *testing.T) {
	const things = "/apis/storage.example.com/v1/things"
	server, crd := servers.StartAPIServer(t), storedElsewhere(t)
	testkit.Must(t, server.Call(t.Context(), http.MethodPost, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", crd, nil))
	testkit.Must(t, wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		return server.Call(ctx, http.MethodGet, things, nil, nil) == nil, nil
	}))
	r, err := admission.New(crd, "v1")
	testkit.Must(t, err)

	manifest, served := withSpec(map[string]any{"a": "a", "lost": "b"}), &admission.Object{}
	testkit.Must(t, server.Call(t.Context(), http.MethodPost, things, manifest, served))
	if created, err := r.Create(t.Context(), manifest); err != nil || !reflect.DeepEqual(created.Object["spec"], served.Object["spec"]) {
		t.Errorf("got %v, %v; the server has %v", created, err, served.Object["spec"])
	}
	for i, row := range sizedSpecs {
		manifest := withSpec(row.spec)
		manifest.SetName(fmt.Sprint("row", i))
		err := server.Call(t.Context(), http.MethodPost, things, manifest, nil)
		if (err != nil) != (row.refusal != "") || !strings.Contains(fmt.Sprint(err), row.refusal) {
			t.Errorf("row %d: got %v, want %q", i, err, row.refusal)
		}
	}
}
