package diff_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/offline/diff"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// breakage is a change that loses data or breaks clients.
type breakage struct {
	name string
	// edits are pairs of a text in releasedSpec and its replacement.
	edits []string
	// want is the findings, each as "code version path: victim".
	want string
	// requests show the harm on a server: the last reply matches before under the old CRD, and after under the new one.
	requests      []string
	before, after string
}

const releasedSpec = `
scope: Cluster
names: {kind: Thing, plural: things, shortNames: [th]}
versions:
- name: v1
  served: true
  storage: true
  subresources: {status: {}, scale: {specReplicasPath: .spec.a, statusReplicasPath: .status.a}}
  selectableFields: [{jsonPath: .spec.a}]
  schema:
    openAPIV3Schema:
      type: object
      properties:
        status: {type: object, properties: {a: {type: integer}}}
        spec:
          type: object
          properties:
            a: {type: integer, default: 1}
            b: {type: integer}
            list: {type: array, items: {type: integer}, x-kubernetes-list-type: set}
            map: {type: object, additionalProperties: {type: integer}}
            raw: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}
            pod: {type: object, x-kubernetes-embedded-resource: true, properties: {x: {type: integer}}}
- name: v2
  served: true
  storage: false
  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {a: {type: integer}}},
    status: {type: object, properties: {a: {type: integer}}}}}}
`

const (
	readStored  = "GET v1/things/stored"
	createEmpty = "POST v1/things?dryRun=All {metadata: {name: new}, spec: {}}"
	notFound    = "could not find the requested resource|not found"
)

var breakages = []breakage{
	{"removed field", []string{"b: {type: integer}", ""}, "removed-field v1 spec.b: data", []string{readStored}, `"b":2`, `"spec":{"a":1}`},
	{
		"storage moves", []string{"storage: true", "storage: false", "storage: false", "storage: true"},
		"never-stored v1 spec.b: data, never-stored v1 spec.list: data, never-stored v1 spec.map: data, never-stored v1 spec.pod: data, never-stored v1 spec.raw: data",
		[]string{"PATCH v1/things/stored {spec: {b: 3}}", readStored}, `"b":3`, `"spec":{"a":1}`,
	},
	{
		"field that storage lacks", []string{"{spec: {type: object, properties: {", "{spec: {type: object, properties: {c: {type: integer}, "}, "never-stored v2 spec.c: data",
		[]string{"PATCH v2/things/stored?fieldValidation=Strict {spec: {c: 3}}"}, `unknown field`, `"spec":{"a":1}`,
	},
	{
		"unknown fields in a list", []string{"x-kubernetes-preserve-unknown-fields: true, ", ""}, "removed-field v1 spec.raw[*]: data",
		[]string{"PATCH v1/things/stored {spec: {raw: [{z: 1}]}}"}, `"raw":\[{"z":1}\]`, `"raw":\[{}\]`,
	},
	{
		"embedded resource", []string{"x-kubernetes-embedded-resource: true, ", ""}, "removed-field v1 spec.pod: data",
		[]string{"PATCH v1/things/stored {spec: {pod: {apiVersion: v1, kind: Pod}}}"}, `"kind":"Pod"`, `"pod":{}`,
	},
	{
		"nullable", []string{"default: 1", "default: 1, nullable: true"}, "changed-type v1 spec.a: clients",
		[]string{"POST v1/things?dryRun=All {metadata: {name: new}, spec: {a: null}}"}, `"spec":{"a":1}`, "spec.a accessor error",
	},
	{
		"unusable bound", []string{"b: {type: integer}", "b: {type: integer, maximum: 1e19}"}, "tighter-bound v1 spec.b: clients, tighter-bound v1 spec.b: ",
		[]string{"POST v1/things?dryRun=All {metadata: {name: new}, spec: {b: 1}}"}, `"b":1`, "is invalid.*spec.b",
	},
	{"changed default", []string{"default: 1", "default: 5"}, "changed-default v1 spec.a: clients", []string{createEmpty}, `"spec":{"a":1}`, `"spec":{"a":5}`},
	{"removed default", []string{", default: 1", ""}, "changed-default v1 spec.a: clients", []string{createEmpty}, `"spec":{"a":1}`, `"spec":{}`},
	{
		"list type", []string{"type: set", "type: atomic"}, "changed-list-type v1 spec.list: clients",
		[]string{"APPLY v1/things/stored?fieldManager=x&force=true {spec: {list: [1]}}", "APPLY v1/things/stored?fieldManager=y&force=true {spec: {list: [2]}}"},
		`"list":\[\d,\d\]`, `"list":\[2\]`,
	},
	{
		"map type", []string{"map: {", "map: {x-kubernetes-map-type: atomic, "}, "changed-list-type v1 spec.map: clients",
		[]string{"APPLY v1/things/stored?fieldManager=x&force=true {spec: {map: {p: 1}}}", "APPLY v1/things/stored?fieldManager=y&force=true {spec: {map: {q: 2}}}"},
		`"map":{"p":1,"q":2}`, `"map":{"q":2}`,
	},
	{"removed status", []string{"{status: {}, ", "{"}, "changed-subresource v1 : clients", []string{readStored + "/status"}, `"b":2`, notFound},
	{
		"added status", []string{"storage: false", "storage: false\n  subresources: {status: {}}"}, "changed-subresource v2 : clients",
		[]string{"PATCH v2/things/stored?dryRun=All {status: {a: 7}}"}, `"status":{"a":7}`, `"spec":{"a":1}}`,
	},
	{
		"removed scale", []string{", scale: {specReplicasPath: .spec.a, statusReplicasPath: .status.a}", ""}, "changed-subresource v1 : clients",
		[]string{readStored + "/scale"}, `"replicas":1`, notFound,
	},
	{"moved scale", []string{"Path: .spec.a,", "Path: .spec.b,"}, "changed-subresource v1 : clients, changed-subresource v1 spec.b: ", []string{readStored + "/scale"}, `"replicas":1`, `"replicas":2`},
	{
		"selectable field", []string{"jsonPath: .spec.a", "jsonPath: .spec.b"}, "removed-selectable-field v1 : clients",
		[]string{"GET v1/things?fieldSelector=spec.a=1"}, `"name":"stored"`, "not supported",
	},
	{"short name", []string{"[th]", "[tg]"}, "removed-name  : clients", []string{"GET v1"}, `"shortNames":\["th"\]`, `"shortNames":\["tg"\]`},
	{"list kind", []string{"kind: Thing,", "kind: Thing, listKind: Things,"}, "renamed-kind  : clients", []string{"GET v1/things"}, `"kind":"ThingList"`, `"kind":"Things"`},
	{"unserved version", []string{"served: true\n  storage: false", "served: false\n  storage: false"}, "removed-version v2 : clients", []string{"GET v2/things/stored"}, `"a":1`, notFound},
	// With no requests, after matches the server's refusal of the new CRD.
	{name: "renamed kind", edits: []string{"kind: Thing", "kind: Item"}, want: "renamed-kind  : clients", after: "spec.names.kind.*immutable"},
	{name: "scope", edits: []string{"Cluster", "Namespaced"}, want: "changed-scope  : clients", after: "spec.scope.*immutable"},
}

// released returns the released CRD of a group, with some edits.
func released(t *testing.T, name string, edits ...string) *definition {
	for pair := range slices.Chunk(edits, 2) {
		if !strings.Contains(releasedSpec, pair[0]) {
			t.Fatalf("nothing to edit: %q", pair[0])
		}
	}
	crd := testkit.CRD(t, strings.ReplaceAll(name, " ", "-"), "")
	crd.Spec.Versions = nil
	testkit.Must(t, yaml.UnmarshalStrict([]byte(strings.NewReplacer(edits...).Replace(releasedSpec)), &crd.Spec))
	return crd
}

func victims(findings []diff.Finding) string {
	var all []string
	for _, f := range findings {
		all = append(all, fmt.Sprintf("%s %s %s: %s", f.Code, f.Version, f.Path, f.Breaks))
	}
	return strings.Join(all, ", ")
}

func TestBreakages(t *testing.T) {
	for _, b := range breakages {
		if got := victims(compare(t, released(t, b.name), released(t, b.name, b.edits...), kube.Oldest)); got != b.want {
			t.Errorf("%s: got %q, want %q", b.name, got, b.want)
		}
	}
}

func TestNewVersions(t *testing.T) {
	const webhook = "scope: Cluster\nconversion: {strategy: Webhook}"
	v3 := func(fields string) []string {
		return []string{"- name: v2", "- {name: v3, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: {" +
			"status: {type: object, properties: {a: {type: integer}}}, spec: {type: object, properties: {" + fields +
			", list: {type: array, items: {type: integer}}, map: {type: object, additionalProperties: {type: integer}}" +
			", raw: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}" +
			", pod: {type: object, x-kubernetes-embedded-resource: true, properties: {x: {type: integer}}}}}}}}}\n- name: v2"}
	}
	for name, c := range map[string]struct {
		edits []string
		want  string
	}{
		"same fields":      {v3("a: {type: integer, default: 2}, b: {type: integer}"), ""},
		"tighter":          {v3("a: {type: integer}, b: {type: integer, maximum: 1}"), "new-version v3 spec.b: "},
		"fewer fields":     {v3("a: {type: integer}"), "new-version v3 spec.b: data"},
		"more fields":      {v3("a: {type: integer}, b: {type: integer}, c: {type: integer}"), "never-stored v3 spec.c: data"},
		"behind a webhook": {append(v3("c: {type: integer}"), "scope: Cluster", webhook), ""},
	} {
		if got := victims(compare(t, released(t, "a"), released(t, "a", c.edits...), kube.Oldest)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestVersionThatComesToServeStoredObjects(t *testing.T) {
	for _, edits := range [][]string{
		{"served: true\n  storage: false", "served: false\n  storage: false"},
		{"scope: Cluster", "scope: Cluster\nconversion: {strategy: Webhook}"},
	} {
		if got := victims(compare(t, released(t, "a", edits...), released(t, "a"), kube.Oldest)); !strings.Contains(got, "new-version v2 spec.b: data") {
			t.Errorf("from %q: got %q", edits[1], got)
		}
	}
}

func TestManualExplainsEachCode(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "diff.md"))
	testkit.Must(t, err)
	for _, code := range diff.CodeNames() {
		if !strings.Contains(string(manual), "`"+code+"`") {
			t.Errorf("docs/diff.md lacks %s", code)
		}
	}
}
