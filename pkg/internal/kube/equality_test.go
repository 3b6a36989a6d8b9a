package kube_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/explain"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/offline/diff"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// TestEqualityIsTheServers puts self == oldSelf on each shape. Whether a server then takes an unchanged value must be
// what the model says, and what diff, explain and the audit of stored objects say.
func TestEqualityIsTheServers(t *testing.T) {
	const ref = `{type: object, required: [name, namespace], properties: {name: {type: string}, namespace: {type: string}}`
	const refs = `[{name: a, namespace: x}, {name: a, namespace: z}]`
	shapes := []struct{ schema, value string }{
		{`{type: array, x-kubernetes-list-type: set, items: {type: integer}`, `[1, 2]`},
		{`{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], items: ` + ref + `}`, `[{name: a, namespace: x}]`},
		{`{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name, namespace], items: ` + ref + `}`, refs},
		{`{type: array, x-kubernetes-list-type: set, items: ` + ref + `, x-kubernetes-map-type: atomic}`, refs},
		{`{type: array, x-kubernetes-list-type: set, items: {type: number}`, `[1]`},
		{`{type: array, x-kubernetes-list-type: set, items: {type: string, format: date-time}`, `["2030-01-01T00:00:00Z"]`},
		{`{type: object, properties: {a: {type: integer, nullable: true}}`, `{a: null}`},
		{`{type: object, properties: {a: {type: string, format: byte}}`, `{a: "ab+/"}`},
		{`{type: object, x-kubernetes-preserve-unknown-fields: true`, `{a: 1}`},
	}
	server := servers.Start(t)
	for i, shape := range shapes {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			if server.Kube() > kube.Libraries && strings.Contains(shape.schema, "format: byte") {
				t.Skip("this server reads any base64, but the flaw counts while the offline engine has it; see TestWhereARealServerDiffers")
			}
			name := fmt.Sprint("equality", i)
			loose := testkit.CRD(t, name, "x: "+shape.schema+"}")
			crd := testkit.CRD(t, name, "x: "+shape.schema+`, x-kubernetes-validations: [{rule: self == oldSelf}]}`)
			stored := testkit.Object(t, "{apiVersion: "+name+".example.com/v1, kind: Thing, metadata: {name: a}, x: "+shape.value+"}")
			verdicts, err := server.Judge(t.Context(), crd, []testkit.Trial{{Old: stored, New: stored}})
			testkit.Must(t, err)
			locked, floor := !verdicts[0].Accepted, server.Kube()

			findings, err := diff.Compare(t.Context(), []*schema.CRD{schema.NewCRD(loose)}, []*schema.CRD{schema.NewCRD(crd)}, floor)
			testkit.Must(t, err)
			explained := explain.CRDs(t.Context(), []pipeline.Result{(&pipeline.Processor{MinKube: floor}).CRD(t.Context(), schema.NewCRD(crd))}).Text()
			resource, err := admission.New(crd, "v1")
			testkit.Must(t, err)
			audit := resource.Audit(t.Context(), &admission.Object{Object: stored}, floor)
			for who, says := range map[string]bool{
				"the model": len(kube.FlawsOf(schema.NewCRD(crd).Versions[0].Root.Field("x"), nil, floor)) > 0,
				"diff":      diff.Report{Findings: findings}.Fails(),
				"explain":   strings.Contains(explained, "with the stored object; "),
				"the audit": audit.MetadataEdit != nil || audit.FlawedEquality != nil,
			} {
				if says != locked {
					t.Errorf("%s: %s says that locked is %t; the server: %s", shape.schema, who, says, verdicts[0])
				}
			}
		})
	}
}
