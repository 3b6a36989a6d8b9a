package resolve_test

import (
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
	"github.com/crdcel/crdcel/pkg/rule"
)

func positive(v rule.Value) rule.Expr { return rule.Compare(v.Expr, ">", rule.Int(0)) }

// malformed holds, by the error that it earns, what a marker of a program's own may wrongly return.
var malformed = []struct {
	want  string
	build func(markers.Site) rule.Constraint
}{
	{"has 0 of Holds, Relates, Update and CEL", func(markers.Site) rule.Constraint { return rule.Constraint{Message: "m"} }},
	{"has 2 of Holds, Relates, Update and CEL", func(markers.Site) rule.Constraint {
		return rule.Constraint{Holds: positive, CEL: &apiextensionsv1.ValidationRule{Rule: "true"}}
	}},
	{"has no Message", func(markers.Site) rule.Constraint { return rule.Constraint{Holds: positive} }},
	{"line break", func(markers.Site) rule.Constraint { return rule.Constraint{Holds: positive, Message: "a\nb"} }},
	{"has a Reason", func(markers.Site) rule.Constraint {
		return rule.Constraint{Holds: positive, Message: "m", Reason: "Bad"}
	}},
	{"no node of this schema", func(markers.Site) rule.Constraint {
		return rule.Constraint{Holds: positive, Message: "m", Subject: &rule.Node{}}
	}},
	{"not inside its Subject", func(s markers.Site) rule.Constraint {
		return rule.Constraint{Holds: positive, Message: "m", Blame: s.Node.Parent}
	}},
	{"empty expression", func(markers.Site) rule.Constraint {
		return rule.Constraint{Holds: func(rule.Value) rule.Expr { return rule.Expr{} }, Message: "m"}
	}},
	{"does not compile", func(markers.Site) rule.Constraint {
		return rule.Constraint{Holds: func(v rule.Value) rule.Expr { return v.Expr.Method("nonsense") }, Message: "m"}
	}},
}

func init() {
	markers.Register(markers.Marker{
		Name: "malformed", Args: []markers.Arg{{Type: markers.Int}},
		Build: func(s markers.Site) ([]rule.Constraint, error) {
			return []rule.Constraint{malformed[s.Int("", 0)].build(s)}, nil
		},
	})
	// This one has the name of a built-in marker, and its arguments those of modifiers.
	markers.Register(markers.Marker{
		Name: "prefix", Args: []markers.Arg{{Name: "path", Type: markers.Text}, {Name: "is", Type: markers.Int}},
		Build: func(s markers.Site) ([]rule.Constraint, error) {
			return []rule.Constraint{{Holds: positive, Message: "own " + s.Text("path") + s.Text("is")}}, nil
		},
	})
}

func TestMalformedConstraints(t *testing.T) {
	cases := make([]testkit.Case, len(malformed))
	for i := range cases {
		cases[i] = testkit.NewCase(fmt.Sprint("row", i), "", fmt.Sprintf("// +cel:malformed=%d\n", i)+`X *int32 'json:"x,omitempty"'`)
	}
	generated := testkit.GenerateCases(t, cases)
	for i, row := range malformed {
		if got := generated[cases[i].Name].Diagnostics; len(got) != 1 || !got.HasErrors() || !strings.Contains(got[0].Message, row.want) {
			t.Errorf("got %v, want an error with %q", got, row.want)
		}
	}
}

func TestPaths(t *testing.T) {
	rows := []struct{ marker, goType, want string }{
		{"notIn=1", "*int32", "spec.x: must not be 1"},
		{"notIn=1,path=n,when=on", "[]Item", "spec.x[*][when on is true].n: must not be 1"},
		{"notIn=1,within=Item,path=n", "map[string]Item", "spec.x[*].n: must not be 1"},
		{"values:some:notIn=1,when=note,isNot=a", "map[string][]int32", "spec[unless note is a].x[*][some]: must not be 1"},
		{"keys:notIn=a", "map[string]int32", "spec.x[key]: must not be a"},
		{"required:path=n", "*Item", "spec.x: must be set"},
		{"prefix:path=a,is=1,when=note", "*int32", "spec[when note is set].x: own a1"},
	}
	cases := make([]testkit.Case, len(rows))
	for i, row := range rows {
		cases[i] = testkit.NewCase(fmt.Sprint("row", i), "", `
type Item struct {
	N *int32 'json:"n,omitempty"'
	On bool 'json:"on,omitempty"'
}
type Spec struct {
	// +cel:`+row.marker+`
	X `+row.goType+` 'json:"x,omitempty"'
}`)
	}
	generated := testkit.GenerateCases(t, cases)
	for i, row := range rows {
		var got string
		for _, e := range generated[cases[i].Name].Versions[0].Entries {
			got += e.Check.Path.String() + ": " + e.Check.Message
		}
		if got != row.want {
			t.Errorf("%s: got %q, want %q", row.marker, got, row.want)
		}
	}
}

func TestAConditionIsNeverDropped(t *testing.T) {
	got := testkit.GenerateCases(t, []testkit.Case{testkit.NewCase("a", "", `
// +cel:rule="self == oldSelf",when=note
type Spec struct {
}`)})["a"].Diagnostics
	if len(got) != 1 || !strings.Contains(got[0].Message, "conditions, key=, keys: and some: cannot apply") {
		t.Errorf("got %v", got)
	}
}
