package lsp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

const (
	widgets = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.other.io}
spec:
  group: other.io
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          size: {type: integer, description: The size., x-kubernetes-validations: [{rule: self < 5}]}
`
	largeWidget = "apiVersion: other.io/v1\nkind: Widget\nmetadata: {name: a}\nsize: 7\n"
)

func TestAChangeOfTheGoTypesChecksOpenManifestsAgain(t *testing.T) {
	c := begin(t, map[string]string{types: api(replicas)})
	expect(t, c, sample, tooMany, "invalid-object: min: 3")
	c.Edit(types, strings.Replace(api(replicas), "atMost", "atLeast", 1))
	c.Until(sample, none)
	c.Close(types)
	c.Until(sample, some)

	// Half a declaration or marker takes no field or rule away.
	for i, half := range [][2]string{{"Max *int32", "Max *in"}, {"atMost=max", "atMost="}, {"package v1", "packa"}} {
		c.Edit(types, strings.Replace(api(replicas), half[0], half[1], 1))
		c.Edit(fmt.Sprintf("new%d/doc.go", i), "// +groupName=new.io\npackage v1\n")
		c.Until(types, some)
		expect(t, c, sample, tooMany, "invalid-object: min: 3")
	}
	c.Close(sample)
	c.Until(sample, none)
}

func TestAnErrorThatStaysDoesNotFreezeTheKinds(t *testing.T) {
	for name, broken := range map[string]string{"marker": "// +cel:atMost=none\nA int32 'json:\"a,omitempty\"'\n", "load": "A int32\n"} {
		t.Run(name, func(t *testing.T) {
			c := begin(t, map[string]string{types: api(replicas + broken)})
			c.Until(types, some)
			expect(t, c, sample, tooMany, "invalid-object: min: 3")
			c.Edit(types, strings.Replace(api(replicas+broken), "atMost", "atLeast", 1))
			c.Until(sample, none)
		})
	}
}

func TestOtherPackagesDisturbNoKind(t *testing.T) {
	c := begin(t, map[string]string{
		types: api(replicas), "e2e/a.go": "//go:build e2e\n\n// +groupName=e2e.io\npackage e2e\n", "testdata/v2/types.go": misspelt,
	})
	expect(t, c, "testdata/v2/types.go", misspelt, "unknown-marker: atMots")
	expect(t, c, "controller/a.go", "package controller\n\n// +kubebuilder:rbac:groups=a,resources=b,verbs=get\nfunc F() { x.")
	expect(t, c, types, strings.Replace(api(replicas), "=max", "=mxa", 1), "invalid-marker: // +cel:atMost=mxa")
	expect(t, c, types, api(replicas))
	expect(t, c, sample, tooMany, "invalid-object: min: 3")
	c.Edit("other/v1/doc.go", "// +groupName=other.io\npackage v1\n\ntype {")
	c.Until("other/v1/doc.go", some)
	c.Edit(types, strings.Replace(api(replicas), "atMost", "atLeast", 1))
	c.Until(sample, none)
	if shown := c.Shown(); shown != nil {
		t.Errorf("got the messages %q", shown)
	}
}

func TestWhichManifestsAreChecked(t *testing.T) {
	c := begin(t, map[string]string{types: api(replicas), "chart/Chart.yaml": "name: a\n"})
	const pod = "apiVersion: v1\nkind: Pod\nspec: {nonsense: 1}\n"
	for name, content := range map[string]string{
		"pod.yaml":               pod,
		"foreign.yaml":           largeWidget,
		"workflow.yml":           "on: [push]\n",
		"broken.yaml":            "apiVersion: apps/v1\nkind: [\n",
		"owned.yaml":             "apiVersion: apps/v1\nowner:\n  apiVersion: example.com/v1\nkind: [\n",
		"empty.yaml":             "",
		"notes.txt":              tooMany,
		"chart/templates/a.yaml": tooMany,
		"elsewhere/action.yaml":  "{{- if .Values.on }}\n" + tooMany + "{{- end }}\n",
		"elsewhere/value.yaml":   strings.Replace(tooMany, "2", "{{ .Values.max }}", 1),
	} {
		expect(t, c, name, content)
	}
	expect(t, c, "mixed.yaml", pod+"---\n---\n"+tooMany+"---\n"+largeWidget, "invalid-object: min: 3")
	expect(t, c, "list.yaml", "apiVersion: v1\nkind: List\nitems:\n  - "+strings.ReplaceAll(tooMany, "\n", "\n    "), "invalid-object: min: 3")
	expect(t, c, "quoted.yaml", strings.Replace(tooMany, "apiVersion", "'apiVersion'", 1), "invalid-object: min: 3")
	expect(t, c, "braces.yaml", strings.Replace(tooMany, "name: a", `name: a, annotations: {a: "{{ b }}"}`, 1), "invalid-object: min: 3")
	expect(t, c, "a.json", "{\"apiVersion\": \"example.com/v1\", \"kind\": \"Thing\", \"metadata\": {\"name\": \"a\"},\n\"spec\": {\n\"mn\": 1\n}}", `invalid-object: "mn": 1`)
	expect(t, c, "kind.yaml", strings.Replace(tooMany, "Thing", "Think", 1), "unknown-kind: kind: Think")
	expect(t, c, "half.yaml", tooMany+"  oops\nstatus: {}\n", "load:   oops")
}

func TestKindsInFilesOfCRDs(t *testing.T) {
	const file = "config/crd/widgets.yaml"
	c := begin(t, map[string]string{file: "\ufeff" + strings.ReplaceAll(widgets, "\n", "\r\n")})
	expect(t, c, sample, largeWidget, "invalid-object: size: 7")
	c.Edit(file, strings.Replace(widgets, "< 5", "< 9", 1))
	c.Until(sample, none)
	c.Close(file)
	c.Until(sample, some)
	testkit.Must(t, testkit.WriteFiles(c.Dir, map[string]string{file: ""}))
	c.ReportDiskChange()
	c.Until(sample, none)
}

func TestGoTypesWinOverAStaleCRD(t *testing.T) {
	stale := strings.NewReplacer("other.io", "example.com", "Widget", "Thing", "widgets", "things").Replace(widgets)
	c := begin(t, map[string]string{types: api(replicas), "config/crd/things.yaml": stale})
	expect(t, c, sample, tooMany, "invalid-object: min: 3")
}
