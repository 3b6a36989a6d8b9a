package diff_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/offline/diff"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// rereading is a change after which a constraint that is as it was refuses what was stored.
type rereading struct {
	name string
	// spec holds the properties of the spec, and more of its keywords, with OLD|NEW between two $.
	spec string
	// stored is a spec that the old CRD accepts, and served what the new one makes of it, if that differs.
	stored, served string
}

const portsByKeys = `properties: {note: {type: string}, ports: {type: array, maxItems: 5, x-kubernetes-list-type: map,
	x-kubernetes-list-map-keys: $[name, proto]|[name]$, items: {type: object, required: [name, proto], properties: {
	name: {type: string}, proto: {type: string}, port: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}}}}}`

const keepsUnknown = "x-kubernetes-preserve-unknown-fields: true, "

var rereadings = []rereading{
	{name: "fewer keys", spec: portsByKeys, stored: "{ports: [{name: dns, proto: TCP, port: 1}, {name: dns, proto: UDP, port: 2}]}"},
	{
		name: "set becomes atomic",
		spec: `required: [a, b], x-kubernetes-validations: [{rule: self.a == self.b}], properties: {note: {type: string},
			a: &list {type: array, maxItems: 5, x-kubernetes-list-type: $set|atomic$, items: {type: string, maxLength: 5}}, b: *list}`,
		stored: "{a: [p, q], b: [q, p]}",
	},
	{
		name:   "dropped null",
		spec:   "oneOf: [{required: [a]}, {required: [b]}], properties: {note: {type: string}, a: {type: string, nullable: $true|false$}, b: {type: string}}",
		stored: "{a: null}", served: "{}",
	},
	{
		name: "removed field in an item",
		spec: `required: [l], x-kubernetes-validations: [{rule: "self.l.all(a, self.l.exists_one(b, a == b))"}], properties: {
			note: {type: string}, l: {type: array, maxItems: 5, items: {type: object, properties: {k: {type: integer}$, v: {type: integer}|$}}}}`,
		stored: "{l: [{k: 1, v: 1}, {k: 1, v: 2}]}", served: "{l: [{k: 1}, {k: 1}]}",
	},
	{
		name:   "removed field under a count",
		spec:   "minProperties: 2, properties: {note: {type: string}$, a: {type: integer}, b: {type: integer}|$}",
		stored: "{a: 1, b: 2}", served: "{}",
	},
	{
		name: "unknown content is dropped",
		spec: `required: [l], x-kubernetes-validations: [{rule: "size(self.l) < 2 || self.l[0] != self.l[1]"}], properties: {
			note: {type: string}, l: {type: array, maxItems: 5, items: {type: object$, x-kubernetes-preserve-unknown-fields: true|$}}}`,
		stored: "{l: [{x: 1}, {}]}", served: "{l: [{}, {}]}",
	},
	{
		name:   "unknown content gains a schema",
		spec:   "x-kubernetes-preserve-unknown-fields: true, properties: {note: {type: string}$|, a: {type: object, required: [b], properties: {b: {type: string}}, x-kubernetes-preserve-unknown-fields: true}$}",
		stored: "{a: {x: 1}}",
	},
	{
		name:   "field becomes unknown content",
		spec:   keepsUnknown + "x-kubernetes-validations: [{rule: has(dyn(self).b)}], properties: {note: {type: string}$, b: {type: string}|$}",
		stored: "{b: x}",
	},
	{
		name:   "unknown content becomes a field",
		spec:   keepsUnknown + `x-kubernetes-validations: [{rule: "!has(dyn(self).b)"}], properties: {note: {type: string}$|, b: {` + keepsUnknown + "nullable: true}$}",
		stored: "{b: x}",
	},
	{
		name:   "unknown null is dropped",
		spec:   keepsUnknown + "required: [b], properties: {note: {type: string}$|, b: {" + keepsUnknown + "}$}",
		stored: "{b: null}", served: "{}",
	},
	{
		name:   "required unknown field is dropped",
		spec:   "$" + keepsUnknown + "|$required: [b], properties: {note: {type: string}}",
		stored: "{b: 1}", served: "{}",
	},
	{
		name: "map becomes a struct",
		spec: `required: [o], x-kubernetes-validations: [{rule: has(self.o.a)}], properties: {note: {type: string},
			o: {type: object, $additionalProperties: {type: string, nullable: true}|properties: {a: {type: string, nullable: true}}$}}`,
		stored: "{o: {a: null}}",
	},
	{
		name: "set inside a list",
		spec: `required: [a, b], x-kubernetes-validations: [{rule: "sets.contains([self.a], [self.b])"}], properties: {note: {type: string},
			a: &list {type: array, maxItems: 5, x-kubernetes-list-type: $set|atomic$, items: {type: string, maxLength: 5}}, b: *list}`,
		stored: "{a: [p, q], b: [q, p]}",
	},
	{name: "scale", spec: "properties: {note: {type: string}, replicas: {type: integer}}", stored: "{replicas: -1}"},
	{name: "scale of a default", spec: "properties: {note: {type: string}$|, replicas: {type: integer, default: -1}$}", stored: "{}"},
}

var oldOrNew = regexp.MustCompile(`\$([^$|]*)\|([^$]*)\$`)

func (r rereading) crds(t *testing.T) (older, newer *definition) {
	crd := func(side string) *definition {
		properties := "status: {type: object, properties: {seen: {type: integer}}}, spec: {type: object, " + oldOrNew.ReplaceAllString(r.spec, side) + "}"
		return testkit.CRD(t, strings.ReplaceAll(r.name, " ", "-"), properties)
	}
	older, newer = crd("${1}"), crd("${2}")
	if strings.HasPrefix(r.name, "scale") {
		newer.Spec.Versions[0].Subresources.Scale = &apiextensionsv1.CustomResourceSubresourceScale{
			SpecReplicasPath: ".spec.replicas", StatusReplicasPath: ".status.seen",
		}
	}
	return older, newer
}

// Each change must lock its object out, and diff must call each kind of update blocked that the server refuses.
func TestServersAgreeOnWhatIsReadAnew(t *testing.T) {
	server := servers.Start(t)
	for _, r := range rereadings {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			older, newer := r.crds(t)
			updates := editsOf(t, testkit.Object(t, "{status: {seen: 1}, spec: "+cmp.Or(r.served, r.stored)+"}"))
			trials := make([]testkit.Trial, len(updates))
			for i, u := range updates {
				trials[i] = u.Trial
				trials[i].Old = with(t, u.Old, testkit.Object(t, r.stored), "spec")
			}
			answers, err := server.Upgrade(t.Context(), older, newer, trials)
			testkit.Must(t, err)
			if !slices.ContainsFunc(answers, func(v testkit.Verdict) bool { return !v.Accepted }) {
				t.Error("the server refuses no update")
			}
			findings := compare(t, older, newer, server.Kube())
			for i, u := range updates {
				if !answers[i].Accepted && !mayBlock(findings, u.kind) {
					t.Errorf("%s is not called blocked; server: %s\n%v", u.kind, answers[i], findings)
				}
			}
		})
	}
}

func TestKeptRuleIsNoPredecessor(t *testing.T) {
	c := change{at: "spec.text"}
	kept := "!self.startsWith('a')"
	findings := compare(t, c.crd(t, rules(kept)), c.crd(t, rules(kept, "!self.startsWith('b')")), kube.Oldest)
	if len(findings) != 1 || findings[0].Code != diff.NewRule || findings[0].Old != "" {
		t.Errorf("got %v", findings)
	}
}

func TestExamplesInAStructWithManyRules(t *testing.T) {
	const count = 30
	crd := func(limit int) *definition {
		var fields, texts []string
		for i := range count {
			fields = append(fields, fmt.Sprintf("f%d: {type: integer}", i))
			texts = append(texts, fmt.Sprintf("!has(self.f%d) || self.f%[1]d < %d", i, limit))
		}
		return testkit.CRD(t, "a", "spec: {type: object, properties: {"+strings.Join(fields, ", ")+"}, "+rules(texts...)+"}")
	}
	findings := compare(t, crd(9), crd(8), kube.Oldest)
	testkit.Must(t, diff.AddExamples(t.Context(), findings))
	if len(findings) != count {
		t.Fatalf("got %d findings", len(findings))
	}
	for _, f := range findings {
		field := regexp.MustCompile(`f\d+`).FindString(f.New)
		if !strings.Contains(f.Old, field+" < 9") || !strings.HasSuffix(string(f.Example), `"spec":{"`+field+`":8}}`) {
			t.Errorf("got %s", f)
		}
	}
}
