package celexpr_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
	"github.com/crdcel/crdcel/pkg/rule"
)

func spec(t *testing.T, rules string) *rule.Node {
	return schema.NewCRD(testkit.CRD(t, "a", `spec: {type: object, x-kubernetes-validations: [`+rules+`], properties: {
		a: {type: integer}, a-b: {type: string}, $ref: {type: string},
		sub: {type: object, properties: {b: {type: integer}, $ref: {type: string}}},
		list: {type: array, items: {type: object, properties: {f: {type: integer}, g: {type: integer}}}},
		map: {type: object, additionalProperties: {type: integer}}}}`)).Versions[0].Root.Field("spec")
}

func parse(t *testing.T, text string) *syntax.Expr {
	tree, err := syntax.Parse(text)
	testkit.Must(t, err)
	return tree
}

func TestInputs(t *testing.T) {
	n := spec(t, "")
	words := map[celexpr.Access]string{celexpr.Tested: "has ", celexpr.Counted: "size ", celexpr.Iterated: "each ", celexpr.Whole: ""}
	for text, want := range map[string]string{
		"self.a > 0":                                  "a",
		"has(self.a) && self.a__dash__b != ''":        "a-b, has a",
		"self.?sub.?b.hasValue()":                     "has sub.b",
		"dyn(self)['$ref'] == oldSelf.sub":            "$ref, sub",
		"self.list.all(x, x.f > self.a)":              "a, each list, list[*].f",
		"self.list[self.a].g == 1":                    "a, each list, list[*].g",
		"self.map.all(k, k != '')":                    "each map",
		"self.map.all(k, self.map[k] > 0)":            "each map, map[*]",
		"size(self.list) == self.a__dash__b.size()":   "size a-b, size list",
		"'k' in self.map || has(self.map.k)":          "each map",
		"self.list.filter(x, x.f > 0).size() == 1":    "each list, list[*].f",
		"self.list.filter(x, x.f > 0)[0].g == 1":      "each list, list[*].f, list[*].g",
		"self.list.filter(x, x.f > 0) == []":          "list, list[*].f",
		"self.list.map(x, x.f).sum() > 0":             "each list, list[*].f",
		"self.?sub.optMap(s, s.b).orValue(0) > 0":     "has sub, sub.b",
		"[self.sub].all(s, s.b > 0)":                  "sub.b",
		"(true ? self.sub : self.sub).b > 0":          "sub",
		"[1].all(self, self > 0)":                     "",
		"self.list.all(x, [1].exists(x, x > self.a))": "a, each list",
	} {
		var got []string
		for input, access := range celexpr.On(n).Inputs(parse(t, text)) {
			if word, shown := words[access]; shown {
				got = append(got, word+input.PathFrom(n))
			}
		}
		if slices.Sort(got); strings.Join(got, ", ") != want {
			t.Errorf("%s reads %q, want %s", text, got, want)
		}
	}
}

func TestOrderedLists(t *testing.T) {
	n := spec(t, "")
	for text, want := range map[string]bool{
		"self.list.all(x, x.f > 0) && self.list.exists_one(x, x.g > 0)": false,
		"size(self.list) > 0 && self.list == oldSelf.list":              false,
		"self.list.filter(x, x.f > 0).size() == 1":                      false,
		"1 in self.list.map(x, x.f)":                                    false,
		"self.list[0].f > 0":                                            true,
		"self.list.filter(x, x.f > 0)[0].g > 0":                         true,
		"self.list.map(x, x.f).isSorted()":                              true,
		"self.list.all(i, x, x.f == i)":                                 true,
		"[self, self].all(s, s.list[0].f > 0)":                          true,
	} {
		if got := celexpr.On(n).OrderedLists(parse(t, text))[n.Field("list")]; got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func TestTreeOfAnExprIsThatOfItsText(t *testing.T) {
	n := spec(t, "")
	self := rule.Bind(n, rule.Term("self"))
	ref := self.At(n.Field("sub").Field("$ref"))
	written := parse(t, "self.all(self, self > 0) || self[0] > 1 // self")
	for _, e := range []rule.Expr{
		ref.Expr, ref.Optional, ref.NonZero(), self.At(n.Field("a-b")).Optional,
		rule.And(rule.Term("a"), rule.Term("b"), rule.Not(rule.Term("c")), rule.Term("d"), rule.Term("e")),
		rule.If(rule.Term("a"), rule.Sum(rule.Int(1), rule.Int(-2), rule.Term("f(x)")), rule.ListOf(rule.Quote("'")).Index(rule.Int(0))),
		self.At(n.Field("map")).Expr.Macro("all", "k", func(k rule.Expr) rule.Expr { return rule.Compare(k, "in", rule.ListOf(k)) }),
		celexpr.Written(written, self.At(n.Field("list")).Expr),
	} {
		if built := celexpr.TreeOf(e); !built.Is(parse(t, e.String())) {
			t.Errorf("%s has the tree of %s", e, built.String())
		}
	}
}

func TestWrittenReplacesOnlyTheVariableSelf(t *testing.T) {
	for text, want := range map[string]string{
		`self  ==  "self" // self`:         `x == 'self'`,
		"'é//' in self // one\n&& self.ok": "'é//' in x && x.ok",
		"self.all(self, self.self)":        "x.all(self, self.self)",
	} {
		if got := celexpr.Written(parse(t, text), rule.Term("x")).String(); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}

func TestGuardPairs(t *testing.T) {
	const create = `{rule: "oldSelf.hasValue() || self.a > 0", optionalOldSelf: true, message: m}, `
	for second, want := range map[string]bool{
		`{rule: "self.a == oldSelf.a || self.a>0"}`:               true,
		`{rule: "self.all(k, k in oldSelf || true)", message: m}`: true,
		`{rule: "self.a == oldSelf.a || self.a > 1"}`:             false,
		`{rule: "self.a > 0", message: m}`:                        false,
	} {
		rules := celexpr.RulesOf(spec(t, create+second))
		if _, paired := rules[1].CreateHalf(rules); paired != want {
			t.Errorf("%s: paired is %t", second, paired)
		}
	}
}

func TestWhen(t *testing.T) {
	n := spec(t, "")
	for text, want := range map[string]string{
		"has(self.a)":                                    "when a is set",
		"!has(self.sub.b)":                               "unless sub.b is set",
		"self.a__dash__b != 'x y'":                       `unless a-b is "x y"`,
		"has(self.a) && self.a >= 3":                     "when a is at least 3",
		"has(self.a) && self.a != 3":                     "when a is set and a is not 3",
		"self.a == 1 || self.a == 2":                     "when a is 1 or 2",
		"!(self.a in [1, 2])":                            "unless a is 1 or 2",
		"self.?a.orValue(0) == 0":                        "when a is unset or 0",
		"self.?a.orValue(0) == 1":                        "when a is 1",
		"size(self.list) > 0 || self.a < 0":              "when list is not empty or a is less than 0",
		"size(self.list) > self.a":                       "when the length of list is greater than a",
		"'k' in self.map":                                "when k is in map",
		"self.list.exists(x, x.f == 1)":                  "when list has an item where f is 1",
		"self.a % 2 == 0":                                "when self.a % 2 == 0",
		"self.?a.orValue(5) > 1":                         "when self.?a.orValue(5) > 1",
		"self.list[0].f == 1":                            "when self.list[0].f == 1",
		"self.a > 1 && (has(self.sub) || has(self.map))": "when self.a > 1 && (has(self.sub) || has(self.map))",
	} {
		if got := rule.Clause(celexpr.Describe(n, parse(t, text))); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
