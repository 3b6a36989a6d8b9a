package admission_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// These are the rows of "Where a real server differs" in docs/testing.md.
func TestWhereARealServerDiffers(t *testing.T) {
	rule := func(text string) string { return fmt.Sprintf("x-kubernetes-validations: [{rule: %q}]", text) }
	unchanged := rule("self == oldSelf")
	const optionallyUnchanged = `x-kubernetes-validations: [{rule: "!oldSelf.hasValue() || self == oldSelf.value()", optionalOldSelf: true}]`
	const set = "type: array, maxItems: 2, x-kubernetes-list-type: set, "
	server := servers.Start(t)
	for i, row := range []struct {
		schema, value string
		// stored makes the write an update that keeps the value, and status a write to the status.
		stored, status bool
		// accepted is the engine's verdict. Servers up to last give the other, or else those past it if it is the engine's release.
		accepted bool
		last     kube.Release
	}{
		{"type: string, maxLength: 2, " + rule("self.indexOf('/') < 0"), "''", false, false, true, kube.IndexOfInEmpty.Since - 1},
		{"type: string, maxLength: 2, " + rule("self.lastIndexOf('/') < 0"), "''", false, false, true, kube.LastIndexOfInEmpty.Since - 1},
		{"type: integer, " + rule("self > 1"), "1", true, true, true, 32},
		{"type: object, properties: {a: {type: integer, nullable: true}}, " + unchanged, "{a: null}", true, false, true, 33},
		{"type: object, properties: {a: {type: string, format: date-time}}, " + optionallyUnchanged, "{a: '2030-01-01T00:00:00Z'}", true, false, true, 36},
		{set + "items: {type: object, x-kubernetes-map-type: atomic, properties: {a: {type: integer}}}, " + rule("self == oldSelf || true"), "[{a: 1}]", true, false, true, 36},
		{set + "items: {type: string, format: date-time}, " + unchanged, "['2030-01-01T00:00:00Z']", true, false, true, 36},
		{set + "items: {type: number}, " + unchanged, "[1]", true, false, true, 36},
		{"type: integer, format: int32", "3000000000", false, false, false, 35},
		{"type: number, format: float", "1e39", false, false, false, 35},
		{"type: string, format: k8s-short-name", "A", false, false, false, 34},
		{"type: string, format: k8s-long-name", "A", false, false, false, 34},
		{"type: string, format: byte, maxLength: 8, " + rule("size(self) > 0"), "'++//'", false, false, false, kube.Libraries},
		{"type: string, maxLength: 20, " + rule("quantity(self).isLessThan(quantity('10'))"), "'1e4294967296'", false, false, true, kube.Libraries},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			crd := testkit.CRD(t, fmt.Sprint("differs", i), "spec: {type: object, properties: {value: {"+row.schema+"}}},\nstatus: {type: object, properties: {seen: {type: integer}}}")
			trial := testkit.Trial{New: testkit.Object(t, "{spec: {value: "+row.value+"}, status: {seen: 1}}"), Status: row.status}
			if row.stored {
				trial.Old = testkit.Object(t, "{spec: {value: "+row.value+"}}")
			}
			verdicts, err := server.Judge(t.Context(), crd, []testkit.Trial{trial})
			testkit.Must(t, err)
			if want := row.accepted == (server.Kube() > row.last == (row.last < kube.Libraries)); verdicts[0].Accepted != want {
				t.Errorf("%s, for %s: got %s", row.schema, row.value, verdicts[0])
			}
		})
	}
}

// The strategies would refuse these, but the handlers in front of them tidy the metadata first.
func TestMetadataThatTheServerTidies(t *testing.T) {
	const owner = "{apiVersion: v1, kind: Pod, name: a, uid: u, controller: true}"
	accepted := map[string]bool{
		"ownerReferences: [" + owner + ", " + owner + "]":                                           true,
		"ownerReferences: [" + owner + ", " + strings.Replace(owner, "name: a", "name: b", 1) + "]": false,
		"managedFields: [{manager: a, operation: Guess}]":                                           true,
		"managedFields: [{manager: a, operation: Update, apiVersion: v1, fieldsType: FieldsV2}]":    true,
	}
	var trials []testkit.Trial
	all := slices.Sorted(maps.Keys(accepted))
	for _, metadata := range all {
		trials = append(trials, testkit.Trial{New: testkit.Object(t, "{metadata: {"+metadata+"}}")})
	}
	verdicts, err := servers.Start(t).Judge(t.Context(), testkit.CRD(t, "tidied", "spec: {type: object}"), trials)
	testkit.Must(t, err)
	for i, metadata := range all {
		if verdicts[i].Accepted != accepted[metadata] {
			t.Errorf("%s: got %s", metadata, verdicts[i])
		}
	}
}
