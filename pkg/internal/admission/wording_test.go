package admission_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

const wordingSchema = `
	spec: {type: object, x-kubernetes-validations: [
			{rule: "!has(self.flag)", message: no flag},
			{rule: "!has(self.aimed)", message: not aimed, fieldPath: .aimed},
			{rule: "!has(self.twice)", message: twice, reason: FieldValueDuplicate},
			{rule: "!has(self.needs)", message: needs, reason: FieldValueRequired},
			{rule: "!has(self.banned)", message: banned, reason: FieldValueForbidden}],
		properties: {
		flag: {type: boolean}, twice: {type: boolean}, needs: {type: boolean}, banned: {type: boolean},
		aimed: {type: array, maxItems: 5, items: {type: integer}, x-kubernetes-validations: [{rule: "size(self) > 0"}]},
		odd: {type: integer, x-kubernetes-validations: [{rule: "self % 2 == 1", message: must be odd}]},
		ratio: {type: number, x-kubernetes-validations: [{rule: "self < 1.0", messageExpression: "'too ' + 'much'"}]},
		lit: {type: boolean, x-kubernetes-validations: [{rule: "self"}]},
		port: {x-kubernetes-int-or-string: true, x-kubernetes-validations: [{rule: "type(self) == int"}]},
		digits: {type: string, x-kubernetes-validations: [{rule: "int(self) > 0"}]},
		same: {type: string, x-kubernetes-validations: [{rule: "false", reason: FieldValueDuplicate}]},
		byName: {type: object, maxProperties: 1, additionalProperties: {type: array, maxItems: 2, items:
			{type: string, x-kubernetes-validations: [{rule: "self != 'x'", message: no x}]}}},
		short: {type: string, maxLength: 2}, letter: {type: string, maxLength: 1}, long: {type: string, minLength: 2},
		one: {type: array, maxItems: 1, items: {type: integer}}, two: {type: array, minItems: 2, items: {type: integer}},
		filled: {type: object, minProperties: 1, additionalProperties: {type: string}},
		mode: {type: string, enum: [A, B]}, level: {type: integer, enum: [1, 2]},
		size: {type: integer, minimum: 1, maximum: 10000000, multipleOf: 2}, word: {type: string, pattern: "^a"},
		narrow: {type: integer, format: int32}, wide: {type: integer, format: int64},
		ip: {type: string, format: ipv4}, other: {type: integer, not: {enum: [22]}},
		whole: {type: object, required: [a], properties: {a: {type: string}}},
		set: {type: array, x-kubernetes-list-type: set, items: {type: string}},
		keyed: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name, port], items:
			{type: object, required: [name, port], properties: {name: {type: string}, port: {type: integer}}}}}},
	status: {type: object, properties: {
		seen: {type: integer, format: int32, minimum: 0},
		odd: {type: integer, x-kubernetes-validations: [{rule: "self % 2 == 1", message: must be odd}]}}}`

// refusedWrites have an error of each kind.
func refusedWrites(t *testing.T) (trials []testkit.Trial) {
	for _, spec := range []string{
		"flag: true", "aimed: [1]", "aimed: []", "twice: true", "needs: true", "banned: true", "odd: 2", "ratio: 2", "ratio: 1.5",
		"lit: false", "port: http", "digits: a", "same: a", "byName: {'a].b': [z, x]}", "byName: {a: [], b: []}", "byName: {a: [a, b, c]}",
		"short: abc", "letter: ab", "long: a", "one: [1, 2]", "one: [null]", "two: [1]", "filled: {}", "mode: C", "mode: [C]", "level: 3",
		"size: 0", "size: 3", "size: 20000000", "size: a", "size: 1.5", "narrow: 1.5", "narrow: a", "wide: 1.5", "word: b", "ip: a", "other: 22", "whole: {}", "set: [a, a]",
		"keyed: [{name: a, port: 1}, {name: a, port: 1}]",
	} {
		trials = append(trials, testkit.Trial{New: testkit.Object(t, "{spec: {"+spec+"}}")})
	}
	for _, metadata := range []string{
		"name: A", "name: " + strings.Repeat("x", 254), "labels: {a: '-'}", "labels: {'-': a}", "labels: {a/b/c: a}",
		"labels: {a: " + strings.Repeat("x", 64) + "}", "annotations: {'-': a}", "finalizers: ['-']",
	} {
		trials = append(trials, testkit.Trial{New: testkit.Object(t, "{metadata: {"+metadata+"}}")})
	}
	for _, status := range []string{"{seen: -1}", "{seen: 1.5}", "{odd: 2}", "1"} {
		trials = append(trials, testkit.Trial{Old: map[string]any{}, New: testkit.Object(t, "{status: "+status+"}"), Status: true})
	}
	return trials
}

func TestWordingIsThatOfTheServer(t *testing.T) {
	server, crd, trials := servers.Start(t), testkit.CRD(t, "wording", wordingSchema), refusedWrites(t)
	want, err := server.Judge(t.Context(), crd, trials)
	testkit.Must(t, err)
	got, err := servers.Offline{Wording: server.Kube()}.Judge(t.Context(), crd, trials)
	testkit.Must(t, err)
	for i, trial := range trials {
		if want[i].Accepted || !slices.Equal(got[i].Causes, want[i].Causes) {
			t.Errorf("%v:\n got %s\nwant %s", trial.New, got[i], want[i])
		}
	}
}

func TestWordingOfTheOldestRelease(t *testing.T) {
	verdicts, err := servers.Offline{Wording: kube.Oldest}.Judge(t.Context(), testkit.CRD(t, "wording", wordingSchema), refusedWrites(t))
	testkit.Must(t, err)
	for _, want := range []string{
		`spec.aimed: Invalid value: "object": not aimed`,
		`spec.aimed: Invalid value: "array": failed rule: size(self) > 0`,
		`spec: Duplicate value: "object"`,
		`spec.ratio: Invalid value: "number": too much`,
		`spec.port: Invalid value: "": failed rule`,
		`spec.byName[a].b][1]: Invalid value: "string": no x`,
		`spec.short: Too long: may not be longer than 2`,
		`spec.one: Too many: 2: must have at most 1 items`,
		`<nil>: Invalid value: "null": some validation rules were not checked`,
		`Duplicate value: map[string]interface {}{"name":"a", "port":1}`,
		`"a/b/c": a qualified name must`,
		`spec.narrow: Invalid value: "number": spec.narrow in body must be of type integer: "number"`,
		`must be no more than 63 characters`,
		`is invalid: seen: Invalid value: -1`,
	} {
		if !slices.ContainsFunc(verdicts, func(v testkit.Verdict) bool { return strings.Contains(v.Message, want) }) {
			t.Errorf("no refusal holds %s", want)
		}
	}
}

func TestWordingOfTheNewestRelease(t *testing.T) {
	verdicts, err := servers.Offline{Wording: kube.Newest}.Judge(t.Context(), testkit.CRD(t, "wording", wordingSchema), refusedWrites(t))
	testkit.Must(t, err)
	for _, want := range []string{
		`spec.long: Too short: must be at least 2 characters`,
		`spec.two: Too few: 1: must have at least 2 items`,
		`spec.filled: Too few: 0: must have at least 1 item`,
	} {
		if !slices.ContainsFunc(verdicts, func(v testkit.Verdict) bool { return strings.Contains(v.Message, want) }) {
			t.Errorf("no refusal holds %s", want)
		}
	}
}
