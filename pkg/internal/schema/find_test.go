package schema

import (
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/rule"
)

func FuzzFindPath(f *testing.F) {
	object := func(fields map[string]rule.Schema) *rule.Schema {
		return &rule.Schema{Type: "object", Properties: fields}
	}
	inner := object(map[string]rule.Schema{"b": {Type: "string"}, "b.c": {Type: "string"}})
	root := newTree(*object(map[string]rule.Schema{
		"a": *inner, "a.b": {Type: "integer"}, "list": {Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: inner}},
	}))
	for _, seed := range []string{"a", "a.b", "a.b.c", "list.b", "", ".", "a.", "a..b", strings.Repeat("a.", 20_000)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if n, err := root.Find(path); err == nil && strings.ReplaceAll(n.String(), "[*]", "") != path {
			t.Errorf("%q leads to %s", path, n)
		}
	})
}
