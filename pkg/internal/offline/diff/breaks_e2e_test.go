//go:build e2e

package diff_test

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func TestServersShowBreakages(t *testing.T) {
	server := servers.StartAPIServer(t)
	for _, b := range breakages {
		t.Run(b.name, func(t *testing.T) {
			t.Parallel()
			if b.name == "selectable field" && server.Kube() == kube.Oldest {
				t.Skip("1.30 has no selectable fields")
			}
			older, newer := released(t, b.name), released(t, b.name, b.edits...)
			await := func(pattern string, requests ...string) {
				t.Helper()
				var reply string
				for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(50 * time.Millisecond) {
					for _, request := range requests {
						reply = send(t, server, older.Spec.Group, request)
					}
					if regexp.MustCompile(pattern).MatchString(reply) {
						return
					}
				}
				t.Fatalf("want %s, got %s", pattern, reply)
			}
			testkit.Must(t, server.Call(t.Context(), http.MethodPost, servers.CRDsPath, older, nil))
			await(`"b":2`, "POST v1/things {metadata: {name: stored}, spec: {b: 2}}")
			// Twice, so that the requests themselves are not what changes the reply.
			await(b.before, append(b.requests, b.requests...)...)

			err := server.Call(t.Context(), http.MethodPatch, servers.CRDsPath+"/"+older.Name, map[string]any{"spec": newer.Spec}, nil)
			if b.requests != nil {
				testkit.Must(t, err)
				await(b.after, b.requests...)
			} else if err == nil || !regexp.MustCompile(b.after).MatchString(err.Error()) {
				t.Errorf("want %s, got %v", b.after, err)
			}
		})
	}
}

// send makes the request "METHOD PATH BODY", and returns the reply or the refusal.
func send(t *testing.T, server *servers.APIServer, group, request string) string {
	parts := strings.SplitN(request, " ", 3)
	var body any
	if version, _, _ := strings.Cut(parts[1], "/"); len(parts) == 3 {
		object := testkit.Object(t, parts[2])
		object["apiVersion"], object["kind"], body = group+"/"+version, "Thing", object
	}
	var reply json.RawMessage
	if err := server.Call(t.Context(), parts[0], "/apis/"+group+"/"+parts[1], body, &reply); err != nil {
		return err.Error()
	}
	return string(reply)
}
