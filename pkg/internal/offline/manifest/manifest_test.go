package manifest

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/crdcel/crdcel/pkg/internal/report"
)

func decodeAll(text string) (documents []Document, problems []string) {
	return decodeWithin(text, wholeBytes, maxBytes)
}

// decodeWithin has other limits, so that a small List stands for a large one.
func decodeWithin(text string, wholeBytes, maxBytes int) (documents []Document, problems []string) {
	var list report.List
	s := newSplitter(Text{File: "f"}, strings.NewReader(text), func(piece Text, err *Error) bool {
		documents = append(documents, Documents(piece, err, &list)...)
		return true
	})
	s.wholeBytes, s.maxBytes = wholeBytes, maxBytes
	s.run()
	for _, d := range list {
		problems = append(problems, d.Position.String()+": "+d.Message)
	}
	return documents, problems
}

const clean = "kind: A\nspec:\n  text: größe\n  list: [1, 2]\n---\nkind: B\n"

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	want := []map[string]any{{"kind": "A", "spec": map[string]any{"text": "größe", "list": []any{int64(1), int64(2)}}}, {"kind": "B"}}
	for name, text := range map[string]string{
		"clean":            clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"byte-order mark":  "\ufeff" + strings.Replace(clean, "kind: B", "\ufeffkind: B", 1),
		"UTF-16":           utf16,
		"no last newline":  strings.TrimSpace(clean),
		"empty documents":  "%YAML 1.1\n---\n# none\n--- # one\n" + clean + "...\n---\nnull\n---\n",
		"anchors":          "kind: A\nspec:\n  <<: &base {text: other, list: [1, 2]}\n  text: größe\n--- {kind: B}\n",
		"JSON":             "{\n\t\"kind\": \"A\", \"spec\": {\"text\": \"gr\\u00f6ße\", \"list\": [1, 2]}\n}\n{\"kind\": \"B\"}\n",
		"JSON on one line": `{"kind":"A","spec":{"text":"größe","list":[1.0,0.2e1]}}{"kind":"B"}`,
		"List":             "kind: List\nitems:\n- {kind: A, spec: {text: größe, list: [1, 2]}}\n- kind: B\n---\nkind: List\nitems: []\n",
	} {
		documents, problems := decodeAll(text)
		var got []map[string]any
		for _, d := range documents {
			got = append(got, d.Object)
		}
		if problems != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %q", name, got, problems)
		}
	}
}

func TestScalarsAreReadAsKubectlDoes(t *testing.T) {
	documents, _ := decodeAll("a: yes\nb: 010\nc: 2030-01-01\nd: 1.0\n1: x\n")
	want := map[string]any{"a": true, "b": int64(8), "c": "2030-01-01", "d": int64(1), "1": "x"}
	if !reflect.DeepEqual(documents[0].Object, want) {
		t.Errorf("got %#v", documents[0].Object)
	}
}

func TestBadDocumentsAreNamedAndHideNoOthers(t *testing.T) {
	bomb := "a0: &a0 " + strings.Repeat("x", 1000) + "\n"
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for bad, want := range map[string]string{
		"a: 1\nb: c: d\n":        "f:4: not valid YAML",
		"a: 1\nb: 2\na: 3\n":     `f:5: the key "a" is given twice; the first is on line 3`,
		`{"a": 1, "a": 2}`:       `f:3: the key "a" is given twice`,
		"  a: 1\nb: 2\n":         "not valid YAML",
		`{"a": 1} b`:             "not valid YAML",
		"- a\n":                  "f:3:1: expected an object",
		"a: \xff\n":              "not valid YAML",
		"a: &a [*a]\n":           "f:3: the alias *a",
		bomb:                     "aliases expand",
		"a: " + nested(201):      "deeper than 200",
		"a: " + nested(20_000):   "deeper than 200",
		strings.Repeat(long, 17): "f:2: the document is larger than 16 MiB",
	} {
		documents, problems := decodeAll("kind: A\n---\n" + bad + "\n---\nkind: B\n")
		if len(documents) != 2 || len(problems) != 1 || !strings.Contains(problems[0], want) {
			t.Errorf("%.40q: %d documents and %.200q, want 2 and %q", bad, len(documents), problems, want)
		}
	}
}

var long = "a: " + strings.Repeat("x", 1<<20) + "\n"

func nested(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }

func TestPositions(t *testing.T) {
	documents, _ := decodeAll("# first\n---\nkind: List\nitems:\n- kind: A\n  spec:\n    a: {b: 1}\n    a.b: 2\n    rules:\n    - x: 1\n    - x: 2\n")
	for path, want := range map[string]string{
		"": "f:5:3", "spec": "f:6:3", "spec.a.b": "f:8:5", "spec[a.b]": "f:8:5", "spec.rules[1].x": "f:11:7",
		"spec.rules[1].absent": "f:11:7", "spec.rules[7]": "f:9:5", "<nil>": "f:5:3",
	} {
		if got := documents[0].Pos(path).String(); got != want {
			t.Errorf("%q is at %s, want %s", path, got, want)
		}
	}
}

func TestColumnsCountBytes(t *testing.T) {
	documents, _ := decodeAll("{größe: 副本, b: 1}")
	if got, want := documents[0].Pos("b").Column, len("{größe: 副本, b"); got != want {
		t.Errorf("b is at column %d, want %d", got, want)
	}
}

func TestJSONThatIsNotYAML(t *testing.T) {
	if documents, problems := decodeAll(`{"a": "\ud83d\ude00\/"}`); len(documents) != 1 || documents[0].Object["a"] != "😀/" {
		t.Errorf("got %v, %q", documents, problems)
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{clean, "a: &a {b: *a}", "--- {a: [}", "kind: List\nitems: [1]", "<<: [{a: 1}]\r...", "{\"a\":1}\n{", blockList, flowList} {
		f.Add(seed, "spec.list[1]")
	}
	f.Fuzz(func(t *testing.T, text, path string) {
		documents, _ := decodeAll(text)
		items, _ := decodeWithin(text, 0, 40)
		for _, d := range append(documents, items...) {
			if at := d.Pos(path); at.Line < 1 {
				t.Errorf("position %v", at)
			}
		}
	})
}
