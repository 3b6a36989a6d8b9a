package verify_test

import (
	"regexp"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/pipeline/verify"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func TestRefusalsAreTraced(t *testing.T) {
	const item = `items: {type: object, properties: {k: {type: string}}}`
	for field, want := range map[string]string{
		`{type: integer, default: 1, minimum: 1}`:                                                   `^$`,
		`{type: integer, x-kubernetes-validations: [{rule: "is not CEL"}]}`:                         `x-kubernetes-validations\[0\].rule of x.*compilation failed`,
		`{type: integer, default: 0, minimum: 1}`:                                                   `the default of x is not valid.*\[invalid-default\]`,
		`{type: integer, default: 0, x-kubernetes-validations: [{rule: "self > 0", message: low}]}`: `the default of x is not valid.*low`,
		`{type: array, items: {type: string}, uniqueItems: true}`:                                   `uniqueItems.*listType=set`,
		`{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], ` + item + `}`: `of x\[\*\].k.*mark the key field \+required`,
		`{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [j], ` + item + `}`: `has no field "j"`,
		`{type: array, x-kubernetes-list-type: set, ` + item + `}`:                                  `structType=atomic`,
		`{}`: `type of x.*validation:Type=`,
	} {
		crd := testkit.CRD(t, "a", "x: "+field)
		var got string
		for _, d := range new(verify.Verifier).CRD(t.Context(), schema.NewCRD(crd), crd) {
			got += d.String() + " " + d.Fix
		}
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s: got %q, want %s", field, got, want)
		}
	}
}
