package diff_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/offline/diff"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/emit"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
	"github.com/crdcel/crdcel/pkg/rule"
)

// change is two schemas that differ in the keywords of one node.
type change struct {
	name string
	// at is the node's path in baseSchema. It is empty for the root.
	at       string
	old, new string
	// want is the findings at the default floor: "safe", "breaking", "unknown", or the blocked updates, joined by " + ".
	want string
	// stored is an object that shows each blocked update on a server.
	stored string
}

const baseSchema = `
type: object
properties:
  spec:
    type: object
    properties:
      note: {type: string, maxLength: 9}
      a: {type: integer}
      b: {type: integer}
      text: {type: string, maxLength: 40}
      port: {x-kubernetes-int-or-string: true}
      list: {type: array, maxItems: 9, items: {type: object, properties: {a: {type: integer}}}}
      keyed:
        type: array
        maxItems: 9
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [id]
        items: {type: object, required: [id], properties: {id: {type: integer}, a: {type: integer}}}
      map: {type: object, maxProperties: 9, additionalProperties: {type: integer}}
  extra:
    type: object
    properties:
      a: {type: integer}
      raw: {type: object, x-kubernetes-preserve-unknown-fields: true}
  status:
    type: object
    properties:
      seen: {type: integer}
      phase: {type: string, maxLength: 9}
`

// rules writes CEL rules as keywords. A rule that calls oldSelf.hasValue() gets optionalOldSelf.
func rules(texts ...string) string {
	entries := make([]string, len(texts))
	for i, text := range texts {
		entries[i] = fmt.Sprintf("{rule: %q, message: wrong, optionalOldSelf: %s}", text, map[bool]string{true: "true", false: "null"}[strings.Contains(text, "oldSelf.hasValue()")])
	}
	return "x-kubernetes-validations: [" + strings.Join(entries, ", ") + "]"
}

const (
	ordered    = "!has(self.a) || !has(self.b) || self.a < self.b"
	onCreate   = "oldSelf.hasValue() || " + ordered
	sameA      = "has(self.a) == has(oldSelf.a) && (!has(self.a) || self.a == oldSelf.a)"
	sameB      = "[self.?b] == [oldSelf.?b]"
	disordered = "{spec: {a: 2, b: 1}}"
	badItem    = "{spec: {list: [{a: 0}]}}"
	everything = "siblings metadata status"
)

var changes = []change{
	{"narrower enum", "spec.text", "enum: [a, b]", "enum: [a, c]", "safe", "{spec: {text: b}}"},
	{"wider enum", "spec.text", "enum: [a]", "enum: [b, a]", "", ""},
	{"higher minimum", "spec.a", "minimum: 1", "minimum: 2", "safe", "{spec: {a: 1}}"},
	{"exclusive maximum", "spec.a", "maximum: 1", "maximum: 1, exclusiveMaximum: true", "safe", "{spec: {a: 1}}"},
	{"wider bounds", "spec.a", "minimum: 1, maximum: 2, multipleOf: 4, format: int32", "minimum: 0, maximum: 3, multipleOf: 2, format: int64", "", ""},
	{"empty bound", "spec.text", "", "minLength: 0", "", ""},
	{"bound leaves allOf", "spec.a", "allOf: [{minimum: 1}]", "minimum: 1", "", ""},
	{"pattern and format", "spec.text", "pattern: a", "pattern: b, format: ipv4", "safe + safe", "{spec: {text: a}}"},
	{"multiple", "spec.a", "multipleOf: 2", "multipleOf: 4", "safe", "{spec: {a: 2}}"},
	{"type", "spec.a", "type: number", "", "breaking", ""},
	{"wider type", "spec.a", "", "type: number", "", ""},
	{"nullable", "spec.a", "nullable: true", "", "safe", ""},
	{"set", "spec.list", "items: {type: integer}", "items: {type: integer}, x-kubernetes-list-type: set", "breaking", "{spec: {list: [1, 1]}}"},
	{"fewer items", "spec.list", "", "maxItems: 1", "safe", "{spec: {list: [{}, {}]}}"},
	{"keyword in status", "status.phase", "", "enum: [Up]", "status-1.32", "{spec: {}, status: {phase: Odd}}"},
	{"keyword in an atomic list", "spec.list.a", "", "minimum: 1", "items", badItem},
	{"keyword in a map list", "spec.keyed.a", "", "minimum: 1", "safe", "{spec: {keyed: [{id: 1, a: 0}]}}"},
	{"required", "spec", "", "required: [a]", "siblings", "{spec: {}}"},
	{"required in status", "status", "", "required: [phase]", "siblings status", ""},
	{"required at the root", "", "", "required: [extra]", "siblings metadata", "{spec: {}}"},
	{"required beside unknown fields", "extra", "", "required: [a]", "siblings metadata", "{spec: {}, extra: {raw: {x: 1}}}"},
	{"required with a default", "extra", "properties: {}", "required: [z], properties: {z: {type: integer, default: 1}}", "", ""},
	{"anyOf", "spec", "", "anyOf: [{required: [a]}, {required: [b]}]", "siblings", "{spec: {}}"},
	{"wider anyOf", "spec", "anyOf: [{required: [a]}]", "anyOf: [{required: [a]}, {required: [b]}]", "", ""},
	{"not", "spec.a", "", "not: {enum: [1]}", "safe", "{spec: {a: 1}}"},
	{"new optional field", "extra", "properties: {}", "properties: {z: {type: integer, minimum: 1}}, " + rules("!has(self.z) || self.z > 1"), "", ""},
	{"field that was unknown", "extra.raw", "", "properties: {z: {type: integer, minimum: 1}}", "breaking + safe", "{spec: {}, extra: {raw: {z: 0}}}"},
	{"removed field", "extra", "", "properties: {a: {type: integer}}", "breaking", ""},
	{"default under a rule", "spec", "properties: {note: {type: string}, a: {type: integer}, b: {type: integer}}, " + rules(ordered),
		"properties: {note: {type: string}, a: {type: integer, default: 5}, b: {type: integer}}, " + rules(ordered), "siblings status-1.32", "{spec: {b: 1}}"},
	{"default of what was required", "spec", "required: [a], properties: {a: {type: integer}, b: {type: integer}}, " + rules(ordered),
		"properties: {a: {type: integer, default: 5}, b: {type: integer}}, " + rules(ordered), "", ""},
	{"default by itself", "spec.a", "", "default: 5", "", ""},
	{"default removed under a rule", "spec", "properties: {note: {type: string}, a: {type: integer, default: 1}}, " + rules("self.a > 0"),
		"properties: {note: {type: string}, a: {type: integer}}, " + rules("self.a > 0"), everything + " + breaking", ""},
	{"default under an immutable struct", "spec", "properties: {}, " + rules("self == oldSelf"), "properties: {a: {type: integer, default: 1}}, " + rules("self == oldSelf"), "", ""},
	{"default of a new field under a rule", "spec", "properties: {a: {type: integer}}", "properties: {a: {type: integer}, z: {type: boolean, default: false}}, " + rules("!self.z || has(self.a)"), "", ""},
	{"default that a rule refuses", "spec", "properties: {a: {type: integer}}", "properties: {a: {type: integer}, z: {type: boolean, default: true}}, " + rules("!self.z || has(self.a)"), "siblings status-1.32", ""},
	{"other default that a rule allows", "spec", "properties: {a: {type: integer, default: 1}}, " + rules("self.a in [1, 2]"), "properties: {a: {type: integer, default: 2}}, " + rules("self.a in [1, 2]"), "breaking", ""},
	{"default in a set", "spec.list", "x-kubernetes-list-type: set, items: {type: object, properties: {a: {type: integer}}}", "x-kubernetes-list-type: set, items: {type: object, properties: {a: {type: integer, default: 1}}}", "safe", ""},
	{"format leaves a rule", "spec.text", "format: byte, " + rules("size(self) != 4"), rules("size(self) != 4"), "status-1.32", ""},
	{"wider type under a rule", "spec.port", "type: integer, x-kubernetes-int-or-string: false, " + rules("self > 0"), rules("self > 0"), everything, ""},
	{"format that the bounds imply", "spec.a", "minimum: 0, maximum: 9", "minimum: 0, maximum: 9, format: int32", "", ""},
	{"looser bound that is no integer", "spec.a", "maximum: 9", "maximum: 9.5", "breaking", ""},
	{"kind of an embedded resource", "extra", "x-kubernetes-embedded-resource: true, properties: {}", "x-kubernetes-embedded-resource: true, properties: {kind: {type: string, enum: [Pod]}}", "safe", ""},
	{"format under a rule", "spec.text", rules("self == oldSelf"), "format: date-time, " + rules("self == oldSelf"), everything, "{spec: {text: soon}}"},

	{"rule on a scalar", "spec.a", "", rules("self > 1"), "status-1.32", "{spec: {a: 1}}"},
	{"rule on a struct", "spec", "", rules(ordered), "siblings status-1.32", disordered},
	{"rule at the root", "", "", rules("has(self.extra) && self.metadata.name != ''"), everything, "{spec: {}}"},
	{"rule in an atomic list", "spec.list.a", "", rules("self > 0"), "items status-1.32", badItem},
	{"rule over a list", "spec.list", "", rules("self.all(x, !has(x.a) || x.a > 0)"), "items status-1.32", badItem},
	{"reworded rule", "spec.text", rules("self != 'a'"), `x-kubernetes-validations: [{rule: '(self!="a")', message: other}]`, "", ""},
	{"pairs spelt differently", "spec.keyed", rules("size(self.filter(i, size(self.filter(j, j.?a == i.?a)) > 1)) == 0"), rules("self.all(x, self.exists_one(y, x.?a == y.?a))"), "", ""},
	{"other pairs", "spec.keyed", rules("self.all(x, !has(x.a) || self.exists_one(y, x.?a == y.?a))"), rules("self.all(x, self.exists_one(y, x.?a == y.?a))"), "status-1.32", ""},
	{"looser rule", "spec.a", rules("self > 1 && self < 9"), rules("self > 1 || self == 0"), "", ""},
	{"unguarded read", "spec", "", rules("self.a > 0"), everything, "{spec: {}}"},
	{"read of what was required", "spec", "required: [a]", "required: [a], " + rules("self.a > 0"), "siblings status-1.32", "{spec: {a: 0}}"},
	{"conversion", "spec.text", "", rules("int(self) > 0"), everything, "{spec: {text: many}}"},
	{"duration", "spec.text", "", rules("duration(self) > duration('1s')"), everything, "{spec: {text: soon}}"},
	{"tested quantity", "spec.text", "", rules("isQuantity(self) && quantity(self).isInteger()"), "status-1.32", "{spec: {text: many}}"},
	{"int-or-string as an int", "spec.port", "", rules("self > 0"), everything, "{spec: {port: http}}"},
	{"int-or-string by type", "spec.port", "", rules("type(self) == int ? self > 0 : self.startsWith('x')"), "status-1.32", "{spec: {port: http}}"},
	{"index", "spec.list", "", rules("has(self[0].a)"), "siblings items metadata status", "{spec: {list: []}}"},
	{"tested index", "spec.list", "", rules("size(self) == 0 || has(self[0].a)"), "status-1.32", "{spec: {list: [{}]}}"},

	{"guarded pair", "spec", "", rules(onCreate, sameA+" && "+sameB+" || "+ordered), "safe", disordered},
	{"guarded scalar", "spec.text", "", rules("oldSelf.hasValue() && oldSelf.value() == self || int(self) > 0"), "safe", "{spec: {text: many}}"},
	{"only on create", "spec", "", rules(onCreate), "safe", disordered},
	{"guard removed", "spec", rules(onCreate, sameA+" && "+sameB+" || "+ordered), rules(ordered), "siblings status-1.32", disordered},
	{"false guard", "spec", "", rules(onCreate, "false || "+ordered), "safe + siblings status-1.32", disordered},
	{"guard on the whole object", "spec", "", rules(onCreate, "self == oldSelf || "+ordered), "siblings", disordered},
	{"lone guard on the whole object", "spec", "", rules("self == oldSelf || has(self.a)"), "siblings", "{spec: {}}"},
	{"whole guard as a condition", "spec", "", rules("self == oldSelf ? true : " + ordered), "siblings", disordered},
	{"list guard as a condition", "spec.list", "", rules("self != oldSelf ? self.all(x, !has(x.a) || x.a > 0) : true"), "items", badItem},
	{"guard with a spare input", "spec", "", rules(onCreate, sameA+" && "+sameB+" && [self.?note] == [oldSelf.?note] || "+ordered), "siblings", disordered},
	{"guard that misses an input", "spec", "", rules(onCreate, sameA+" || "+ordered), "unknown", ""},
	{"guard that crosses its inputs", "spec", "", rules(onCreate, "[self.?a] == [oldSelf.?b] || "+ordered), "unknown", ""},
	{"guard that can fail", "spec", "", rules("oldSelf.hasValue() || has(self.a)", "self.a == oldSelf.a || has(self.a)"), "unknown", ""},
	{"one-rule guard on an object", "spec", "", rules("oldSelf.hasValue() && oldSelf.value() == self || " + ordered), "unknown", ""},
	{"guard by item", "spec.list", "", rules("oldSelf.hasValue() || self.all(x, !has(x.a) || x.a > 0)", "self.all(x, !has(x.a) || x.a > 0 || x in oldSelf)"), "safe", badItem},
	{"guard by list", "spec.list", "", rules("self == oldSelf || self.all(x, !has(x.a) || x.a > 0)"), "items", badItem},
	{"guard that takes no new item", "spec.list", "", rules("self.all(x, x in oldSelf) || self.all(x, !has(x.a) || x.a > 0)"), "items", badItem},
	{"list guard inside the loop", "spec.list", "", rules("self.all(x, !has(x.a) || x.a > 0 || self == oldSelf)"), "items", badItem},
	{"lone guard by item", "spec.list", "", rules("self.all(x, !has(x.a) || x.a > 0 || x in oldSelf)"), "safe", badItem},
	{"guard by key", "spec.map", "", rules("oldSelf.hasValue() || self.all(k, k != 'a')", "self.all(k, k in oldSelf || k != 'a')"), "safe", "{spec: {map: {a: 1}}}"},
	{"guard by map", "spec.map", "", rules("oldSelf.hasValue() || self.all(k, k != 'a')", "self == oldSelf || self.all(k, k != 'a')"), "items", "{spec: {map: {a: 1}}}"},
	{"immutable", "spec.text", "", rules("self == oldSelf"), "safe", "{spec: {text: a}}"},
	{"monotonic", "spec.a", "", rules("self >= oldSelf"), "safe", "{spec: {a: 1}}"},
	{"must grow", "spec.a", "", rules("self > oldSelf"), everything, "{spec: {a: 1}}"},
	{"transition that parses", "spec.text", "", rules("int(self) >= int(oldSelf)"), "unknown", ""},
	{"transition with no way to stay", "spec.text", "", rules("oldSelf != 'a' || self == 'b'"), "unknown", ""},
	{"shadowed self", "spec.a", "", rules("[1].all(self, self == oldSelf)"), "unknown", ""},
	{"rule that does not parse", "spec.a", "", rules("self >"), "unknown", ""},
}

func (c change) crd(t *testing.T, keywords string) *definition {
	name := "c" + strconv.Itoa(slices.Index(changes, c))
	crd := &definition{}
	testkit.Must(t, yaml.UnmarshalStrict(fmt.Appendf(nil, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
		metadata: {name: things.%s.example.com}, spec: {group: %[1]s.example.com, scope: Cluster, names: {kind: Thing, plural: things},
		versions: [{name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {}}}]}}`, name), crd))
	testkit.Must(t, yaml.UnmarshalStrict([]byte(baseSchema), crd.Spec.Versions[0].Schema.OpenAPIV3Schema))
	tree := schema.NewCRD(crd)
	n := tree.Versions[0].Root
	if c.at != "" {
		var err error
		n, err = n.Find(c.at)
		testkit.Must(t, err)
	}
	if strings.Contains(keywords, "properties:") {
		n.Schema.Properties, n.Fields = nil, nil
	}
	if strings.Contains(keywords, "items:") {
		n.Schema.Items, n.Elem, n.Kind = nil, nil, rule.Opaque
	}
	testkit.Must(t, yaml.UnmarshalStrict([]byte("{"+keywords+"}"), n.Schema))
	return emit.CRD(tree, make([]plan.Plan, 1))
}

func TestJudgements(t *testing.T) {
	for _, c := range changes {
		t.Run(c.name, func(t *testing.T) {
			findings := compare(t, c.crd(t, c.old), c.crd(t, c.new), kube.Oldest)
			got := make([]string, len(findings))
			for i, f := range findings {
				var blocked []string
				for _, b := range f.Blocks {
					blocked = append(blocked, strings.TrimSuffix(string(b.Update)+"-"+b.Through, "-"))
				}
				got[i] = cmp.Or(strings.Join(blocked, " "), string(f.Verdict))
				if f.Verdict == diff.Blocking && f.Fix == "" {
					t.Errorf("no fix: %+v", f)
				}
			}
			if strings.Join(got, " + ") != c.want {
				t.Errorf("got %q, want %q\n%+v", got, c.want, findings)
			}
		})
	}
}

// TestServersAgree demands that an update is refused exactly if diff calls its kind blocked.
func TestServersAgree(t *testing.T) {
	server := servers.Start(t)
	var accepted, refused atomic.Int64
	t.Cleanup(func() {
		t.Logf("Kubernetes %s: %d updates accepted, %d refused", server.Kube(), accepted.Load(), refused.Load())
	})
	for _, c := range changes {
		if c.stored == "" {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			var stored map[string]any
			testkit.Must(t, yaml.UnmarshalStrict([]byte(c.stored), &stored))
			if stored["status"] == nil {
				stored["status"] = map[string]any{"seen": 1}
			}
			updates := editsOf(t, stored)
			old := updates[0].Old
			spec := old["spec"].(map[string]any)
			// Where the list or map as a whole is what is invalid, another entry touches it.
			if c.stored == badItem {
				updates = append(updates, update{testkit.Trial{Old: old, New: with(t, old, append([]any{map[string]any{"a": int64(5)}}, spec["list"].([]any)...), "spec", "list")}, diff.Items})
			} else if entries, isMap := spec["map"].(map[string]any); isMap {
				entries = maps.Clone(entries)
				entries["z"] = int64(5)
				updates = append(updates, update{testkit.Trial{Old: old, New: with(t, old, entries, "spec", "map")}, diff.Items})
			} else if items, isList := spec["keyed"].([]any); isList {
				updates = append(updates, update{testkit.Trial{Old: old, New: with(t, old, append([]any{map[string]any{"id": int64(5)}}, items...), "spec", "keyed")}, diff.Items})
			}
			trials := make([]testkit.Trial, len(updates))
			for i, u := range updates {
				trials[i] = u.Trial
			}
			tight := c.crd(t, c.new)
			answers, err := server.Judge(t.Context(), tight, trials)
			testkit.Must(t, err)
			findings := compare(t, c.crd(t, c.old), tight, server.Kube())
			for i, u := range updates {
				if answers[i].Accepted {
					accepted.Add(1)
				} else {
					refused.Add(1)
				}
				if blocked := mayBlock(findings, u.kind); blocked == answers[i].Accepted {
					t.Errorf("%s: diff says blocked is %t; server: %s", u.kind, blocked, answers[i])
				}
			}
		})
	}
}

func TestLargeRuleIsNotCalledSafe(t *testing.T) {
	// With all the first atoms before all the second ones, the diagram of this rule is exponential.
	var firsts, pairs []string
	for i := range 40 {
		firsts = append(firsts, fmt.Sprintf("self.contains('a%d')", i))
		pairs = append(pairs, fmt.Sprintf("self.contains('a%d') && oldSelf.contains('b%[1]d')", i))
	}
	wide := strings.Join(firsts, " && ") + " || " + strings.Join(pairs, " || ")
	// Each level doubles the text that x stands for.
	deep := "[self].all(x, " + strings.Repeat("[x + x].all(x, ", 40) + "x != ''" + strings.Repeat(")", 41)
	c := change{at: "spec.text"}
	for _, text := range []string{wide, deep} {
		if findings := compare(t, c.crd(t, ""), c.crd(t, rules(text)), kube.Oldest); len(findings) != 1 || findings[0].Verdict != diff.Unknown {
			t.Errorf("got %v", findings)
		}
	}
}

func TestLongestAppendOnlyRuleIsProved(t *testing.T) {
	indexes := make([]string, 2048)
	for i := range indexes {
		indexes[i] = strconv.Itoa(i)
	}
	text := "size(self) >= size(oldSelf) && [" + strings.Join(indexes, ", ") + "].all(i, i >= size(oldSelf) || self[i].?a.orValue(0) == oldSelf[i].?a.orValue(0))"
	c := change{at: "spec.list"}
	if findings := compare(t, c.crd(t, ""), c.crd(t, rules(text)), kube.Oldest); (diff.Report{Findings: findings}).Fails() {
		t.Errorf("got %v", findings)
	}
}

// TestServersAgreeWithExamples demands an example for each change that has an object, and holds it against both CRDs.
func TestServersAgreeWithExamples(t *testing.T) {
	server := servers.Start(t)
	for _, c := range changes {
		if c.stored == "" || strings.Contains(c.old+c.new, "oldSelf") {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			older, newer := c.crd(t, c.old), c.crd(t, c.new)
			findings := compare(t, older, newer, kube.Oldest)
			testkit.Must(t, diff.AddExamples(t.Context(), findings))
			var trials []testkit.Trial
			for _, f := range findings {
				if f.Example == nil {
					t.Fatalf("no example: %s", f)
				}
				trials = append(trials, testkit.Trial{New: testkit.Object(t, string(f.Example))})
			}
			for i, crd := range []*definition{withoutStatus(older), withoutStatus(newer)} {
				crd.Spec.Group = fmt.Sprint("side", i, ".", crd.Spec.Group)
				crd.Name = "things." + crd.Spec.Group
				verdicts, err := server.Judge(t.Context(), crd, trials)
				testkit.Must(t, err)
				for j, v := range verdicts {
					if v.Accepted != (i == 0) {
						t.Errorf("side %d: %s: %s", i, findings[j].Example, v)
					}
				}
			}
		})
	}
}

// diff does not compile rules, so it meets calls of any shape.
func TestCallsThatDoNotCompile(t *testing.T) {
	operands := []string{"self", "self.list", "oldSelf.map", "self.text", "'a'", "[self.a]"}
	c := change{at: "spec"}
	older := c.crd(t, rules("has(self.a)"))
	for function := range strings.FieldsSeq(`has size dyn type all exists exists_one map filter optMap transformList value orValue hasValue
		matches find contains startsWith sum min format compareTo isLessThan quantity duration string int indexOf split`) {
		var calls []string
		for count := range 4 {
			for first := range operands {
				arguments := strings.Join(slices.Concat(operands[first:], operands)[:count], ", ")
				calls = append(calls, function+"("+arguments+")", operands[(first+5)%6]+"."+function+"("+arguments+")")
			}
		}
		for _, wrap := range []string{"%s", "self == oldSelf || %s == 1", "self.list.all(x, %s)"} {
			texts := make([]string, len(calls))
			for i, call := range calls {
				texts[i] = fmt.Sprintf(wrap, call)
			}
			newer := c.crd(t, rules(texts...))
			if findings := compare(t, older, newer, kube.Oldest); !(diff.Report{Findings: findings}).Fails() {
				t.Errorf("%s: got %v", function, findings)
			}
		}
	}
	findings := compare(t, older, c.crd(t, rules("has(self.a) && matches() && find()")), kube.Oldest)
	testkit.Must(t, diff.AddExamples(t.Context(), findings))
}
