package manifest

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

const blockList = `apiVersion: v1
items: # all
# the first
- kind: A
  text: |
    - no item
    kind: none
  items:
  - größe: "it's # [no] {comment}, \" really"

-
  kind: B
- {kind: C, größe: 1, size: 2}
kind: List
metadata: {resourceVersion: ""}
`

const flowList = `--- # as kubectl's KYAML
{
  apiVersion: "v1", note: "items:", other: [{items: [1, 2]}],
  items: [{ # it's the first, }
    kind: "A",
    text: "- no item\n\
      kind: none\n",
    items: [{größe: 'it''s # [no] {comment}, " really'}],
  }, {kind: B}, {kind: C, größe: 1, size: 2},
  ],
  kind: List, note2: it's#plain
}`

const jsonItems = `{"kind": "A", "text": "- no item\nkind: none\n", "items": [{"größe": "it's # [no] {comment}, \" really"}]},` +
	`{"kind": "B"},{"kind": "C", "größe": 1, "size": 2.0}`

// limits make a List of a few hundred bytes be parsed whole, cut once it has ended, and cut as it comes.
var limits = [][2]int{{wholeBytes, maxBytes}, {0, maxBytes}, {0, 150}}

func TestItemsAreTheSameHoweverAListIsRead(t *testing.T) {
	want := []map[string]any{
		{"kind": "A", "text": "- no item\nkind: none\n", "items": []any{map[string]any{"größe": `it's # [no] {comment}, " really`}}},
		{"kind": "B"}, {"kind": "C", "größe": int64(1), "size": int64(2)}, {"kind": "Next"},
	}
	indented := "kind: List\nitems:\n  " + strings.ReplaceAll(blockList[strings.Index(blockList, "# the"):strings.Index(blockList, "\nkind: List")], "\n", "\n  ")
	for name, list := range map[string]string{
		"block": blockList + "---\n", "CRLF": strings.ReplaceAll(blockList, "\n", "\r\n") + "...\n", "indented": indented + "\n---\n", "flow": flowList,
		"JSON on one line": `{"apiVersion":"v1","items":[` + jsonItems + `],"kind":"List"}`,
		"JSON with tabs":   "{\n\t\"kind\": \"List\",\n\t\"items\": [\n\t\t" + strings.ReplaceAll(jsonItems, "},{", "},\n\t\t{") + "\n\t]\n}\n",
	} {
		var wantPlaces []string
		for _, limit := range limits {
			documents, problems := decodeWithin(list+`{"kind": "Next"}`, limit[0], limit[1])
			var got []map[string]any
			var places []string
			for _, d := range documents {
				got, places = append(got, d.Object), append(places, d.Pos("").String(), d.Pos("size").String(), d.Pos("items[0].größe").String())
			}
			if wantPlaces == nil {
				wantPlaces = places
			}
			if problems != nil || !reflect.DeepEqual(got, want) || !slices.Equal(places, wantPlaces) {
				t.Fatalf("%s within %v: got %v, %q at %v, want them at %v", name, limit, got, problems, places, wantPlaces)
			}
			if isItem := documents[0].text.list != nil; isItem != (limit[0] == 0) {
				t.Errorf("%s within %v: read item by item is %t", name, limit, isItem)
			}
		}
	}
}

func TestItemsOfATypedListNeedNoKind(t *testing.T) {
	items := "items:\n" + strings.Repeat("- spec: {size: 1}\n", 20)
	for _, list := range []string{
		"apiVersion: a/v1\nkind: ThingList\n" + items, "apiVersion: a/v1\n" + items + "kind: ThingList", "kind: ThingList\n" + items + "apiVersion: a/v1",
		`{"apiVersion": "a/v1", "items": [{}` + strings.Repeat(`, {"spec": {}}`, 19) + `], "kind": "ThingList"}`,
	} {
		for _, limit := range limits {
			documents, problems := decodeWithin(list, limit[0], limit[1])
			if len(documents) != 20 || problems != nil || slices.ContainsFunc(documents, func(d Document) bool { return *headerOf(d.Object) != header{"a/v1", "Thing"} }) {
				t.Errorf("%.40q within %v: got %v, %q", list, limit, documents, problems)
			}
		}
	}
}

func TestMistakesInALargeList(t *testing.T) {
	block, flow := strings.Repeat("- kind: A\n", 20), strings.Repeat("{\"kind\": \"A\"},\n", 20)
	for _, row := range []struct {
		text      string
		documents int
		problem   string
	}{
		{"items:\n" + block + "- a: b: c\n" + block + "kind: List", 40, "f:22: not valid YAML"},
		{"items:\n" + block + "- 1\n" + block + "kind: List", 40, "f:22:3: expected an object"},
		{"items:\n" + block + "-\nkind: List", 20, "expected an object"},
		{"items:\n" + block + "- a: " + strings.Repeat("x", 200) + "\n" + block + "kind: List", 40, "f:22: the item is larger"},
		{"items:\n- &a {kind: A}\n" + block + "- *a\nkind: List", 21, "f:23: unknown anchor; in a List over"},
		{"items:\n" + block + "kind: List\na: b: c", 20, "f:23: not valid YAML"},
		{"items:\n" + block + "kind: List\nitems: []", 20, `f:23: the key "items" is given twice`},
		{"items:\n" + block, 20, "was it cut off?"},
		{"items:\n" + block + "error: timed out\n" + block + "kind: List", 20, "f:22: the List's items end here"},
		{"kind: Other\nitems:\n" + block, 0, "f:1: the document is larger than 16 MiB, and is no List"},
		{"items:\n" + strings.Repeat("- name: a\n", 20), 0, "and is no List"},
		{"{\"items\": [\n" + flow + ",\n" + flow + `], "kind": "List"}`, 40, "expected an object"},
		{"{\"items\": [\n" + flow + "{} {},\n" + flow + `], "kind": "List"}`, 40, "f:22: not valid YAML"},
		{"{\"kind\": \"List\", \"items\": [\n" + flow, 20, "f:21: the List's items have no end; was it cut off?"},
	} {
		documents, problems := decodeWithin(row.text, 0, 150)
		if len(documents) != row.documents || len(problems) != 1 || !strings.Contains(problems[0], row.problem) {
			t.Errorf("got %d documents and %q, want %d and %q", len(documents), problems, row.documents, row.problem)
		}
	}
}

func TestWhatIsNotCutWithinTheLimit(t *testing.T) {
	for text, want := range map[string]string{
		"kind: List\nitems:\n- &a {kind: A}\n- *a\n": "[A A]",
		"items:\n- kind: A\nkind: Basket\n":          "[Basket]",
		"kind: ThingList\nitems: null\n":             "[]",
		`{"kind": "List", "items": [ ]}`:             "[]",
		"kind: AllowList\nspec: {}\n":                "[AllowList]",
	} {
		documents, problems := decodeWithin(text, 0, maxBytes)
		var kinds []string
		for _, d := range documents {
			kinds = append(kinds, headerOf(d.Object).kind)
		}
		if fmt.Sprint(kinds) != want || problems != nil {
			t.Errorf("%q: got %v, %q", text, kinds, problems)
		}
	}
}

func TestItemsComeBeforeAListHasEnded(t *testing.T) {
	note := strings.Repeat("x", 1<<20)
	for head, item := range map[string]string{"items:\n": "- {kind: A, note: " + note + "}\n", `{"items":[`: `{"kind":"A","note":"` + note + `"},`} {
		items, last := 0, ""
		for _, err := range Split("f", io.MultiReader(strings.NewReader(head+strings.Repeat(item, 18)), iotest.ErrReader(io.ErrClosedPipe))) {
			if err == nil {
				items++
			} else {
				last = err.Message
			}
		}
		if items < 17 || last != io.ErrClosedPipe.Error() {
			t.Errorf("%s: got %d items, and then %q", head, items, last)
		}
	}
}

// Cutting a List that can be parsed whole gives the same objects, or at worst an error.
func FuzzCut(f *testing.F) {
	for _, seed := range []string{blockList, flowList, `{"items":[` + jsonItems + `],"kind":"List"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		whole, problems := decodeAll(text)
		items, itemProblems := decodeWithin(text, 0, maxBytes)
		if problems == nil && itemProblems == nil && !slices.EqualFunc(whole, items, func(a, b Document) bool { return reflect.DeepEqual(a.Object, b.Object) }) {
			t.Errorf("got %v, want %v", items, whole)
		}
	})
}
