package example_test

import (
	"encoding/json"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/offline/example"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func TestRefusedBy(t *testing.T) {
	rule := func(text string) string { return `x-kubernetes-validations: [{rule: "` + text + `"}]` }
	const (
		union = "type: object, required: [kind], properties: {kind: {type: string, enum: [A, B]}, b: {type: integer}}, "
		list  = "type: array, maxItems: 9, items: {type: string, maxLength: 9}, "
	)
	// Each want is the only smallest example, or "" if there is none.
	for name, c := range map[string]struct{ accepting, refusing, want string }{
		"one number":           {"type: integer, maximum: 700", "type: integer, maximum: 699", `700`},
		"literal of a rule":    {"type: string", "type: string, " + rule("self != 'needle'"), `"needle"`},
		"between two patterns": {"type: string, pattern: '^x-(7|8)z$'", "type: string, pattern: '^x-7'", `"x-8z"`},
		"duplicates":           {list, list + "x-kubernetes-list-type: set", `["a","a"]`},
		"length of a list":     {list, list + rule("size(self) != 3"), `["a","a","a"]`},
		"past a rule of the accepting CRD": {
			union + rule("self.kind == 'B' ? has(self.b) && self.b == 42 : !has(self.b)"), union + rule("self.kind != 'B'"), `{"b":42,"kind":"B"}`,
		},
		"loosening":     {"type: integer, maximum: 5", "type: integer, maximum: 6", ""},
		"unknown field": {union, "type: object", ""},
	} {
		// A status is written through its subresource.
		for _, section := range []string{"spec", "status"} {
			t.Run(name+" in "+section, func(t *testing.T) {
				t.Parallel()
				accepting := schema.NewCRD(testkit.CRD(t, "a", section+": {type: object, properties: {v: {"+c.accepting+"}}}"))
				finder, err := example.NewFinder(accepting, accepting.Versions[0])
				testkit.Must(t, err)
				found, err := finder.RefusedBy(t.Context(), testkit.CRD(t, "a", section+": {type: object, properties: {v: {"+c.refusing+"}}}"))
				testkit.Must(t, err)
				var got []byte
				if found != nil {
					got, err = json.Marshal(found.Object[section].(map[string]any)["v"])
					testkit.Must(t, err)
				}
				if string(got) != c.want {
					t.Errorf("got %s, want %s", got, c.want)
				}
			})
		}
	}
}
