package manifest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

func TestExcerptsShowOnlyTheirOwnObject(t *testing.T) {
	const (
		secret = `{"apiVersion":"v1","kind":"Secret","stringData":{"password":"hunter2"}}`
		thing  = `{"apiVersion":"a/v1","kind":"Thing","spec":"HERE"}`
	)
	for name, row := range map[string]struct{ content, want string }{
		"own line":          {"apiVersion: a/v1\nkind: Thing\nspec: HERE\n---\n" + secret, "spec: HERE"},
		"CRLF":              {"\ufeffapiVersion: a/v1\r\nkind: Thing\r\nspec: HERE\r\n", "spec: HERE"},
		"suite":             {"crdName: a\ntests: HERE\n", "tests: HERE"},
		"between two items": {`{"kind":"List","items":[` + secret + "," + thing + "," + secret + "]}", thing + ","},
		"line separator": {"{kind: List, items: [\n" + strings.Replace(thing, `"kind"`, "\"a\":\"\u2028\u0085\",\"kind\"", 1) + ",\n" + secret + "]}",
			strings.Replace(thing, `"kind"`, "\"a\":\"\u2028\u0085\",\"kind\"", 1) + ","},
		"first item":        {`{"kind":"List","note":"hunter2","items":[` + thing + "]}", thing + "]}"},
		"between two texts": {secret + thing + secret, thing},
		"reference":         {"apiVersion: a/v1\nkind: Thing\nref: {kind: Secret, name: HERE}", "ref: {kind: Secret, name: HERE}"},
		"secret":            {"apiVersion: v1\nkind: Secret\ntype: HERE", ""},
		"typed list":        {"{apiVersion: v1, kind: SecretList, items: [{data: HERE}]}", ""},
		"embedded secret":   {"{apiVersion: a/v1, kind: Thing, spec: HERE, manifest: " + secret + "}", ""},
		"no kind":           {"{apiVersion: v1, data: HERE}", ""},
		"broken":            {"apiVersion: v1\nkind: ConfigMap\ndata: @HERE", ""},
		"item that is none": {`{"kind":"List","items":[` + thing + `,"hunter2"]}`, ""},
	} {
		file := filepath.Join(t.TempDir(), "a.yaml")
		if err := os.WriteFile(file, []byte(row.content), 0o600); err != nil {
			t.Fatal(err)
		}
		before, _, _ := strings.Cut(row.content, "HERE")
		at := diag.Position{File: file, Line: 1 + strings.Count(before, "\n"), Column: len(before) - strings.LastIndex(before, "\n")}
		got, column := new(Quoter).Quote(at)
		if got != row.want || got != "" && !strings.HasPrefix(got[at.Column-column:], "HERE") {
			t.Errorf("%s: got %q from column %d, want %q", name, got, column, row.want)
		}
	}
}

func TestSyntaxErrorsQuoteNoValue(t *testing.T) {
	for _, value := range []string{"*hunter2", "!!int hunter2", "{{ hunter2 }}", "{[hunter2]: a}", "{null: hunter2}", "@hunter2", `"hunter2`} {
		_, problems := ParseCRDs("a.yaml", []byte("kind: Secret\nstringData:\n  password: "+value+"\n"))
		if len(problems) != 1 || strings.Contains(problems[0].Message, "hunter2") {
			t.Errorf("%s: got %v", value, problems)
		}
	}
}

func TestWhatLooksLikeACRD(t *testing.T) {
	const spec = "spec: {names: {}, versions: []}\n"
	for header, isError := range map[string]bool{
		"apiVersion: apiextensions.k8s.io/v1\n":                                           true,
		"apiVersion: apiextensions.k8s.io/v1\nkind: CRD\n":                                true,
		"apiVersion: apiextension.k8s.io/v1\nkind: CustomResourceDefinitions\n":           true,
		"apiVersion: apiextension.k8s.io/v1\nkind: CRD\n":                                 true,
		"apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinitionList\n":       true,
		"Kind: CustomResourceDefinition\n":                                                true,
		"apiVersion: apiextensions.crossplane.io/v1\nkind: CompositeResourceDefinition\n": false,
	} {
		if crds, problems := ParseCRDs("a.yaml", []byte(header+spec)); len(crds) > 0 || problems.HasErrors() != isError {
			t.Errorf("%q: got %v", header, problems)
		}
	}
}

func TestDrop(t *testing.T) {
	const object = `{"l":[{"a":1,"b":2},{"a":3}],"m":{"x.y/z":1},"sops":{}}`
	for path, want := range map[string]string{
		"sops":     `{"l":[{"a":1,"b":2},{"a":3}],"m":{"x.y/z":1}}`,
		".l[*].a":  `{"l":[{"b":2},{}],"m":{"x.y/z":1},"sops":{}}`,
		"l[1].a":   `{"l":[{"a":1,"b":2},{}],"m":{"x.y/z":1},"sops":{}}`,
		"m[x.y/z]": `{"l":[{"a":1,"b":2},{"a":3}],"m":{},"sops":{}}`,
		"m.x.y/z":  `{"l":[{"a":1,"b":2},{"a":3}],"m":{},"sops":{}}`,
		"l.a":      object,
	} {
		var d Document
		if err := json.Unmarshal([]byte(object), &d.Object); err != nil {
			t.Fatal(err)
		}
		d.Drop(path)
		if got, _ := json.Marshal(d.Object); string(got) != want {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

func TestPositionAfterALineSeparator(t *testing.T) {
	const content = "{a: \"x\u2028y\", b: 1,\nc: 2}"
	var problems report.List
	for text, err := range Split("f", strings.NewReader(content)) {
		d := Documents(text, err, &problems)[0]
		if b, c := d.Pos("b").String(), d.Pos("c").String(); b != "f:1:14" || c != "f:2:1" {
			t.Errorf("got %s and %s", b, c)
		}
	}
}
