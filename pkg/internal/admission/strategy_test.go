package admission_test

import (
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// Offline.Judge fails where the server's strategies disagree with the engine. The cases and the model do that for
// schemas and rules, and this test for the rest.
func TestMetadataAndScaleFareAsInTheStrategies(t *testing.T) {
	contents := []string{
		"", "spec: {replicas: 2}", "spec: {replicas: -1}", "spec: {replicas: 3000000000}", "spec: {replicas: a}",
		"status: {replicas: 1, selector: a}", "status: {replicas: -1}", "status: {selector: 1}", "status: {set: [a, a]}",
		"spec: {set: [a, a]}", "spec: {set: [b, b], odd: 2}", "spec: {odd: 2}", "spec: {odd: 2, mode: B}",
		"spec: {pod: {kind: Pod}}", "spec: {pod: {apiVersion: v1, kind: Pod, metadata: {name: a/b}}}",
		"metadata: {name: A}", "metadata: {name: ..}", "metadata: {generateName: A-}", "metadata: {namespace: A}", "metadata: {generation: 7}",
		"metadata: {labels: {'-': a}}, spec: {odd: 2}", "metadata: {finalizers: [a/b]}", "metadata: {finalizers: [orphan, foregroundDeletion]}",
		"metadata: {ownerReferences: [{name: a}]}, spec: {odd: 2}", "metadata: {annotations: {a: " + strings.Repeat("x", 1<<18) + "}}",
		"metadata: {deletionTimestamp: '2030-01-01T00:00:00Z', deletionGracePeriodSeconds: 3}", "metadata: {deletionGracePeriodSeconds: 4}",
		"metadata: {managedFields: [{manager: a, operation: Guess}]}",
	}
	var trials []testkit.Trial
	for _, content := range contents {
		manifest := testkit.Object(t, "{"+content+"}")
		trials = append(trials, testkit.Trial{New: manifest})
		for _, stored := range contents {
			old := testkit.Object(t, "{"+stored+"}")
			trials = append(trials, testkit.Trial{Old: old, New: manifest}, testkit.Trial{Old: old, New: manifest, Status: true})
		}
	}
	const loose, set = "{x-kubernetes-preserve-unknown-fields: true}", "{type: array, items: {type: string}, x-kubernetes-list-type: set}"
	crd := testkit.CRD(t, "a", fmt.Sprintf(`
		spec: {type: object, properties: {replicas: %[1]s, set: %[2]s, mode: {type: string, enum: [A]},
			odd: {type: integer, x-kubernetes-validations: [{rule: "self %% 2 == 1"}]},
			pod: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}}},
		status: {type: object, properties: {replicas: %[1]s, selector: %[1]s, set: %[2]s}}`, loose, set))
	scale := &apiextensionsv1.CustomResourceSubresourceScale{
		SpecReplicasPath: ".spec.replicas", StatusReplicasPath: ".status.replicas", LabelSelectorPath: new(".status.selector"),
	}
	for scope, status := range map[apiextensionsv1.ResourceScope]*apiextensionsv1.CustomResourceSubresourceStatus{
		apiextensionsv1.NamespaceScoped: {}, apiextensionsv1.ClusterScoped: nil,
	} {
		crd.Spec.Scope = scope
		crd.Spec.Versions[0].Subresources = &apiextensionsv1.CustomResourceSubresources{Status: status, Scale: scale}
		if _, err := (servers.Offline{}).Judge(t.Context(), crd, trials); err != nil {
			t.Errorf("%s: %.2000v", scope, err)
		}
	}
}
