package crdtest_test

import (
	"context"
	"fmt"
	"log"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdcel/crdcel/pkg/crdtest"
)

func Example() {
	ctx := context.Background()
	server, err := crdtest.Load(ctx, "../../testdata/examples/quickstart/crds")
	if err != nil {
		log.Fatal(err)
	}
	app := func(image string, voters int64) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "quickstart.example.com/v1", "kind": "App",
			"metadata": map[string]any{"name": "web"},
			"spec":     map[string]any{"source": "Image", "image": image, "voters": voters},
		}}
	}

	_, err = server.Create(ctx, app("nginx", 2))
	fmt.Println(err)
	// An app that was stored before the rule existed can still be edited, and get its status.
	_, err = server.Update(ctx, app("nginx", 2), app("caddy", 2))
	fmt.Println(err)
	_, err = server.UpdateStatus(ctx, app("nginx", 2), app("nginx", 2))
	fmt.Println(err)
	// Output:
	// App.quickstart.example.com "web" is invalid: spec.voters: Invalid value: 2: must be odd
	// <nil>
	// <nil>
}

func TestExampleSuites(t *testing.T) {
	for _, example := range []string{"quickstart", "nfd", "kwok", "channels", "channels/experimental", "policies"} {
		dir := filepath.Join("..", "..", "testdata", "examples", example)
		server, err := crdtest.Load(t.Context(), filepath.Join(dir, "crds"))
		if err != nil {
			t.Fatal(err)
		}
		server.RunSuites(t, filepath.Join(dir, "tests"))
	}
}
