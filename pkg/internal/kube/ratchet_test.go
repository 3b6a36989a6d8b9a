package kube_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// TestRatchetingIsTheServers puts a failing keyword and rule on each shape, and asks a server what it forgives.
func TestRatchetingIsTheServers(t *testing.T) {
	const raw = `{type: object, x-kubernetes-preserve-unknown-fields: true}`
	const item = `{type: object, required: [k], properties: {k: {type: string}, raw: ` + raw + `}}`
	shapes := []struct {
		// schema has CHECK where the constraint stands, which is at path.
		schema, path, value string
		never               bool
	}{
		{`{type: string, CHECK}`, "x", `a`, false},
		{`{type: object, properties: {a: {type: integer}}, CHECK}`, "x", `{a: 1}`, false},
		{`{type: object, properties: {raw: ` + raw + `}, CHECK}`, "x", `{raw: {a: 1}}`, true},
		{`{type: object, properties: {raws: {type: array, items: ` + raw + `}}, CHECK}`, "x", `{raws: [{a: 1}]}`, false},
		{`{type: object, additionalProperties: ` + raw + `, CHECK}`, "x", `{a: {b: 1}}`, true},
		{`{type: array, items: ` + item + `, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], CHECK}`, "x", `[{k: a, raw: {b: 1}}]`, true},
		{`{type: array, items: ` + item + `, CHECK}`, "x", `[{k: a, raw: {b: 1}}]`, false},
		{`{type: array, items: {type: object, properties: {k: {type: object, properties: {raw: ` + raw + `}, CHECK}}}}`, "x.k", `[{k: {raw: {b: 1}}}]`, false},
	}
	checks := map[kube.Mechanism]string{kube.Keyword: `not: {}`, kube.Rule: `x-kubernetes-validations: [{rule: "false"}]`}
	server := servers.Start(t)
	for i, shape := range shapes {
		for by, check := range checks {
			for _, half := range []string{"spec", "status"} {
				name := fmt.Sprintf("%s%d-%d", half, i, by)
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					properties := map[string]string{"spec": "", "status": "seen: {type: integer}, "}
					properties[half] += "x: " + strings.Replace(shape.schema, "CHECK", check, 1)
					crd := testkit.CRD(t, name, "spec: {type: object, properties: {"+properties["spec"]+"}}, status: {type: object, properties: {"+properties["status"]+"}}")
					v := schema.NewCRD(crd).Versions[0]
					n, err := v.Root.Find(half + "." + shape.path)
					testkit.Must(t, err)
					model := kube.RatchetingOf(v, n, by)

					old := testkit.Object(t, "{"+half+": {x: "+shape.value+"}}")
					relabelled, seen := maps.Clone(old), testkit.Object(t, "{status: {seen: 1}}")
					relabelled["metadata"] = testkit.Object(t, "{labels: {a: b}}")
					if half == "status" {
						seen = testkit.Object(t, "{status: {seen: 1, x: "+shape.value+"}}")
					}
					verdicts, err := server.Judge(t.Context(), crd, []testkit.Trial{{Old: old, New: relabelled}, {Old: old, New: seen, Status: true}})
					testkit.Must(t, err)

					if never := model.Never != ""; never != shape.never || verdicts[0].Accepted == never {
						t.Errorf("the model says %+v; a label edit is: %s", model, verdicts[0])
					}
					if blocked := shape.never && model.OnStatusWrites || model.BlocksStatusWrites(server.Kube()); verdicts[1].Accepted == blocked {
						t.Errorf("the model says %+v; a status write is: %s", model, verdicts[1])
					}
				})
			}
		}
	}
}
