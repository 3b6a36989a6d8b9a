package admission_test

import (
	"fmt"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func resource(t *testing.T) *admission.Resource {
	r, err := admission.New(testkit.CRD(t, "a", `
		spec: {type: object, properties: {
			size: {type: integer, maximum: 5, default: 1},
			port: {type: integer, not: {enum: [22]}},
			odd: {type: integer, x-kubernetes-validations: [{rule: "self % 2 == 1", message: must be odd}]},
			text: {type: string, x-kubernetes-validations: [{rule: "int(self) > 0"}]}}},
		status: {type: object, properties: {seen: {type: integer, minimum: 0}}}`), "v1")
	testkit.Must(t, err)
	return r
}

func thing(t *testing.T, content string) *admission.Object {
	return &admission.Object{Object: testkit.Object(t, "{apiVersion: a.example.com/v1, kind: Thing, metadata: {name: a}, "+content+"}")}
}

func TestWrites(t *testing.T) {
	r := resource(t)
	for _, row := range []struct {
		old, manifest string
		toStatus      bool
		// want is the fields of the refusal's causes, or else what is stored.
		want string
	}{
		{"", "spec: {}, status: {seen: -1}", false, "map[size:1] <nil>"},
		{"", "spec: {sise: 1}", false, "[spec.sise]"},
		{"", "spec: {size: 6, odd: 2}", false, "[spec.odd spec.size]"},
		{"", "spec: {port: 22}", false, "[spec.port]"},
		{"spec: {size: 6}", "spec: {size: 6, odd: 1}", false, "map[odd:1 size:6] <nil>"},
		{"spec: {size: 6}", "spec: {size: 7}", false, "[spec.size]"},
		{"spec: {gone: 1}", "spec: {size: 9}, status: {seen: 1}", true, "map[size:1] map[seen:1]"},
		{"spec: {}", "status: {seen: -1}", true, "[status.seen]"},
	} {
		stored, err := r.Create(t.Context(), thing(t, row.manifest))
		if row.toStatus {
			stored, err = r.UpdateStatus(t.Context(), thing(t, row.old), thing(t, row.manifest))
		} else if row.old != "" {
			stored, err = r.Update(t.Context(), thing(t, row.old), thing(t, row.manifest))
		}
		var fields []string
		for _, cause := range admission.Causes(err) {
			fields = append(fields, cause.Field)
		}
		got := fmt.Sprint(fields)
		if err == nil {
			got = fmt.Sprint(stored.Object["spec"], stored.Object["status"])
		}
		if got != row.want {
			t.Errorf("%+v: got %s (%v)", row, got, err)
		}
	}
}

func TestAudit(t *testing.T) {
	r := resource(t)
	// The four are: invalid, and refused for a metadata edit, a status write, and a status write before 1.33.
	for stored, want := range map[string][4]bool{
		"spec: {size: 5}":    {},
		"spec: {size: 6}":    {true, false, false, false},
		"spec: {odd: 2}":     {true, false, false, true},
		"status: {seen: -1}": {true, false, false, true},
		"spec: {text: a}":    {true, true, true, true},
	} {
		a := r.Audit(t.Context(), thing(t, stored), kube.Oldest)
		if got := [4]bool{a.Invalid != nil, a.MetadataEdit != nil, a.StatusWrite != nil, a.OldStatusWrite != nil}; got != want {
			t.Errorf("%s: got %+v", stored, a)
		}
	}
}
