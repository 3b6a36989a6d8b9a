package cli

import (
	"encoding/json"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

var (
	seed = flag.Uint64("seed", 1, "the seed of the random CRDs")
	crds = flag.Int("crds", 200, "how many random CRDs to try")
)

type object = map[string]any

// randomizer makes schemas that are mostly right, with a few keywords that may not belong where they are.
type randomizer struct{ *rand.Rand }

func (r randomizer) oneOf(options ...any) any { return options[r.IntN(len(options))] }

func (r randomizer) name() string {
	return r.oneOf("a", "a", "b", "b", "x-kubernetes-validations", "not", "a.b", "a]", "metadata", "kind", "allOf[0]", "").(string)
}

func (r randomizer) value(depth int) any {
	if depth == 0 || r.IntN(3) > 0 {
		return r.oneOf(nil, "a", "", "1s", 0, 1, -1, 2.5, 1e19, true)
	}
	return r.oneOf([]any{}, []any{r.value(depth - 1), r.value(depth - 1)}, object{}, object{r.name(): r.value(depth - 1)})
}

func (r randomizer) rule() object {
	text := r.oneOf("true", "self == oldSelf", "self == self", "has(self.a)", "self.a == self.b", "size(self) > 0", "self > 0",
		"self.all(x, x == x)", "self.matches('a')", "matches()", "self.all()", "self[0]", "oldSelf.hasValue()", "self.?a.hasValue()", "1 +", " ", "has(self)")
	entry := object{"rule": text}
	if r.IntN(4) == 0 {
		key := r.oneOf("message", "messageExpression", "fieldPath", "reason", "optionalOldSelf").(string)
		if entry[key] = r.oneOf("a", "'a'", "a\nb", " ", ".a", "['a.b']", ".a.b", "FieldValueRequired", ""); key == "optionalOldSelf" {
			entry[key] = r.oneOf(true, false)
		}
	}
	return entry
}

func (r randomizer) schema(depth int) object {
	s := object{"type": r.oneOf("string", "integer", "number", "boolean")}
	switch kind := r.IntN(10); {
	case kind == 0:
		s = object{r.oneOf("x-kubernetes-int-or-string", "x-kubernetes-preserve-unknown-fields").(string): true}
	case depth == 0:
	case kind < 5:
		s = object{"type": "object", "properties": object{r.name(): r.schema(depth - 1), r.name(): r.schema(depth - 1)}}
	case kind < 7:
		s = object{"type": "array", "maxItems": 3, "items": r.schema(depth - 1)}
	case kind < 8:
		s = object{"type": "object", "maxProperties": 3, "additionalProperties": r.schema(depth - 1)}
	}
	for r.IntN(4) == 0 {
		r.addKeyword(s, depth)
	}
	return s
}

func (r randomizer) addKeyword(s object, depth int) {
	part := func() any {
		inner := object{}
		r.addKeyword(inner, 0)
		return r.oneOf(inner, inner, object{"properties": object{r.name(): inner}}, object{"items": inner})
	}
	rules := func() any { return []any{r.rule()} }
	fixed := func(options ...any) func() any { return func() any { return r.oneOf(options...) } }
	keywords := []struct {
		name  string
		value func() any
	}{
		{"x-kubernetes-validations", rules}, {"x-kubernetes-validations", rules}, {"x-kubernetes-validations", rules},
		{"x-kubernetes-validations", rules}, {"x-kubernetes-validations", rules}, {"x-kubernetes-validations", rules},
		{"default", func() any { return r.value(2) }}, {"enum", func() any { return []any{r.value(1), r.value(1)} }},
		{"required", func() any { return []any{r.name()} }}, {"x-kubernetes-list-map-keys", func() any { return []any{r.name()} }},
		{"not", part}, {r.oneOf("allOf", "anyOf", "oneOf").(string), func() any { return []any{part()} }},
		{"nullable", fixed(true)}, {"x-kubernetes-embedded-resource", fixed(true)}, {"x-kubernetes-preserve-unknown-fields", fixed(true, false)},
		{"x-kubernetes-list-type", fixed("set", "map", "atomic")}, {"x-kubernetes-map-type", fixed("atomic")}, {"uniqueItems", fixed(true)},
		{"type", fixed("", "array", "object", "null")}, {"format", fixed("byte", "date-time", "duration", "int32", "ipv4")},
		{"pattern", fixed("a", "(", "^$")}, {"$ref", fixed("a")}, {"additionalProperties", fixed(true, false, object{})},
		{r.oneOf("minimum", "maximum", "multipleOf").(string), fixed(0, 1, -1, 0.5, 1e19)},
		{r.oneOf("minLength", "maxLength", "minItems", "maxItems", "minProperties").(string), fixed(0, 2, -1)},
		{"items", func() any { return r.oneOf(r.schema(max(depth-1, 0)), []any{r.schema(0)}) }},
		{"properties", func() any { return object{r.name(): r.schema(0)} }},
	}
	keyword := keywords[r.IntN(len(keywords))]
	s[keyword.name] = keyword.value()
}

// instance returns a value that has about the shape of a schema.
func (r randomizer) instance(s object) any {
	properties, _ := s["properties"].(object)
	items, isList := s["items"].(object)
	switch {
	case r.IntN(5) == 0:
	case isList:
		return []any{r.instance(items), r.instance(items)}
	case properties != nil:
		fields := object{}
		for _, name := range slices.Sorted(maps.Keys(properties)) {
			fields[name] = r.instance(properties[name].(object))
		}
		return fields
	}
	return r.value(1)
}

// lint must refuse exactly the CRDs that the server's whole validation does, and no command may panic on any of them.
func TestRandomCRDs(t *testing.T) {
	r, dir := randomizer{rand.New(rand.NewPCG(*seed, 0))}, t.TempDir()
	write := func(name string, content any) string {
		encoded, err := json.Marshal(content)
		testkit.Must(t, err)
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name), encoded, 0o600))
		return filepath.Join(dir, name)
	}
	crdOf := func(spec object) *apiextensionsv1.CustomResourceDefinition {
		encoded, err := json.Marshal(spec)
		testkit.Must(t, err)
		return testkit.CRD(t, "a", "spec: "+string(encoded))
	}
	verdicts := map[bool]int{}
	known := []string{
		"{type: string, not: {x-kubernetes-validations: [{rule: 'true'}]}}",
		"{type: object, properties: {x-kubernetes-validations: {type: array}}}",
		"{type: array, nullable: true, items: {type: string}, enum: [null, [a]]}",
		"{type: object, additionalProperties: {type: string, x-kubernetes-validations: [{rule: has(self)}]}}",
	}
	for i := range testkit.Rounds(*crds) {
		spec := r.schema(2)
		if i < len(known) {
			spec = object{"type": "object", "properties": object{"a": testkit.Object(t, known[i]), "A": object{"type": "string"}}}
		}
		older := write("old.json", crdOf(spec))
		if properties, _ := spec["properties"].(object); properties != nil && r.IntN(2) == 0 {
			r.addKeyword(properties[slices.Min(slices.Collect(maps.Keys(properties)))].(object), 1)
		} else {
			r.addKeyword(spec, 1)
		}
		crd := crdOf(spec)
		newer := write("new.json", crd)
		thing := write("thing.json", object{"apiVersion": "a.example.com/v1", "kind": "Thing", "metadata": object{"name": "a"}, "spec": r.instance(spec)})
		shown, _ := json.Marshal(spec)

		execute := func(args ...string) (int, string) {
			var out strings.Builder
			status := (&app{stdout: &out, stderr: &out, args: args}).execute(t.Context())
			if status == exitUsage || strings.Contains(out.String(), "internal error") {
				t.Errorf("%s on %s:\n%.3000s", args[0], shown, out.String())
			}
			return status, out.String()
		}
		refusal := testkit.Install(t.Context(), crd)
		verdicts[refusal == nil]++
		status, said := execute("lint", "--min-kube-version", kube.Libraries.String(), newer)
		if (status == exitFine) != (refusal == nil) && (status == exitFine || !strings.Contains(said, "on Kubernetes "+kube.Newest.String())) {
			t.Errorf("%s\n  lint: %s\n  server: %v", shown, said, refusal)
		}
		execute("explain", newer)
		execute("diff", older, newer)
		execute("diff", newer, older)
		execute("validate", "--crds", newer, thing)
		execute("validate", "--crds", newer, "--stored", thing)
	}
	if t.Logf("the server takes %d CRDs and refuses %d", verdicts[true], verdicts[false]); min(verdicts[true], verdicts[false]) < testkit.Rounds(*crds)/8 {
		t.Error("too few of one kind")
	}
}
