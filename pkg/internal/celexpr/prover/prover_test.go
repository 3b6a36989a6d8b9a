package prover_test

import (
	"context"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
	"github.com/crdcel/crdcel/pkg/rule"
)

const fields = `
	a: {type: integer}, b: {type: boolean}, s: {type: string}, r: {type: integer, minimum: 1}, e: {type: string, enum: [A, B]},
	l: {type: array, items: {type: integer}}, m: {type: object, additionalProperties: {type: integer}}`

// specWith returns a struct with the fields, of which r is required, and with some rules.
func specWith(t *testing.T, rules string) *rule.Node {
	spec := `spec: {type: object, required: [r], x-kubernetes-validations: [` + rules + `], properties: {` + fields + `}}`
	return schema.NewCRD(testkit.CRD(t, "a", spec)).Versions[0].Root.Field("spec")
}

func premises(ctx context.Context, older, newer *rule.Node) *prover.Premises {
	return prover.NewPremises(ctx, prover.Stored{Floor: kube.Oldest, Before: schema.Counterparts(older.Parent, newer.Parent)})
}

func TestProve(t *testing.T) {
	spec := specWith(t, "")
	unchanged, onlyAKept := prover.Edit{}, prover.Edit{Kept: celexpr.Inputs{spec: celexpr.Crossed, spec.Field("a"): celexpr.Whole}}
	newItems := prover.Edit{Entries: spec.Field("l")}
	passes, fails, depends := prover.Outcome{AlwaysPasses: true}, prover.Outcome{AlwaysFails: true}, prover.Outcome{}
	for _, row := range []struct {
		rule string
		edit prover.Edit
		want prover.Outcome
	}{
		{"has(self.a) || !has(self.a)", unchanged, passes},
		{"has(self.a) && !has(self.a)", unchanged, fails},
		{"has(self.r)", unchanged, passes},
		{"self.r > 3", unchanged, depends},
		{"self.a > 3", unchanged, prover.Outcome{Hazard: "self.a"}},
		{"!has(self.a) || self.a > 3", unchanged, depends},
		{"self.a > 3 || true", unchanged, passes},
		{"!has(self.l) || self.l[0] > 1", unchanged, prover.Outcome{Hazard: "self.l[0]"}},
		{"!has(self.l) || size(self.l) == 0 || self.l[0] > 1", unchanged, depends},
		{"10 / self.r > 1", unchanged, prover.Outcome{Hazard: "10 / self.r"}},
		{"!has(self.s) || quantity(self.s).sign() > 0", unchanged, prover.Outcome{Hazard: "quantity(self.s)"}},
		{"!has(self.s) || !isQuantity(self.s) || quantity(self.s).sign() > 0", unchanged, depends},
		{"!has(self.s) || self.s.indexOf('/') < 5", unchanged, prover.Outcome{Hazard: `self.s.indexOf("/")`}},
		{"!has(self.s) || size(self.s) == 0 || self.s.lastIndexOf('/') < 5", unchanged, depends},
		{"self.r >= oldSelf.r", unchanged, passes},
		{"self.r > oldSelf.r", unchanged, fails},
		{"self.?a == oldSelf.?a", onlyAKept, passes},
		{"self.r == oldSelf.r", onlyAKept, depends},
		{"self == oldSelf", onlyAKept, depends},
		{"!has(self.l) || self.l.all(x, x in oldSelf.l || x > 0)", newItems, passes},
		{"!has(self.l) || self.l == oldSelf.l || self.l.all(x, x > 0)", newItems, depends},
	} {
		if got := premises(t.Context(), spec, spec).Prove(celexpr.RuleOn(spec, row.rule), row.edit); got != row.want {
			t.Errorf("%s: got %+v, want %+v", row.rule, got, row.want)
		}
	}
}

func TestFollows(t *testing.T) {
	spec := specWith(t, "")
	comparer := prover.NewComparer(t.Context(), spec, nil)
	// In each pair, the second follows from the first, and not the reverse.
	for _, pair := range [][2]string{
		{"self.r > 3", "self.r >= 3"},
		{"self.s == 'ab'", "self.s.startsWith('a')"},
		{"self.s.matches('^a+$')", "size(self.s) > 0"},
		{"self.s in ['a', 'b']", "self.s != 'c'"},
		{"self.a > 0", "!has(self.a) || self.a > 0"},
		{"self.a < self.r", "self.a != self.r"},
		{"self.l.all(x, x > 3)", "self.l.all(x, x > 2)"},
		{"self.l.exists_one(x, x == 1)", "1 in self.l"},
		{"[has(self.a), has(self.b)].exists_one(x, x)", "(has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0) <= 1"},
	} {
		strong, weak := celexpr.RuleOn(spec, pair[0]), celexpr.RuleOn(spec, pair[1])
		if forward, back := comparer.Follows(weak, strong), comparer.Follows(strong, weak); !forward || back {
			t.Errorf("%s, and %s: forward %t, back %t", pair[0], pair[1], forward, back)
		}
	}
}

func TestEachComparerAssumesOnlyItsKeywords(t *testing.T) {
	spec := specWith(t, "")
	plain := prover.NewComparer(t.Context(), spec, nil)
	for text, want := range map[string][3]bool{
		"has(self.r)":                   {true, true, true},
		"self.r > 0":                    {false, true, true},
		"!has(self.e) || self.e != 'C'": {false, false, true},
		"!has(self.e) || self.e != 'B'": {false, false, false},
	} {
		r := celexpr.RuleOn(spec, text)
		if got := [3]bool{plain.Follows(r), plain.WithLimits().Follows(r), plain.WithKeywords().Follows(r)}; got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func TestWhatFollowsFromAnOldSchema(t *testing.T) {
	spec := specWith(t, "")
	p := premises(t.Context(), specWith(t, `{rule: "!has(self.a) || self.a > 5"}, {rule: "self.r < 10"}`), spec)
	for text, want := range map[string]bool{"!has(self.a) || self.a > 4": true, "!has(self.a) || self.a > 6": false, "self.a > 4": false} {
		if got := p.RuleFollows(celexpr.RuleOn(spec, text), nil); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
	for most, want := range map[float64]bool{9: true, 8: false} {
		if got := p.KeywordsFollow(spec.Field("r"), &rule.Schema{Minimum: new(0.0), Maximum: &most}); got != want {
			t.Errorf("0 to %v: got %t", most, got)
		}
	}
}

func TestFailsWithout(t *testing.T) {
	spec := specWith(t, "")
	a, requiresA := prover.Field{Node: spec.Field("a")}, []celexpr.Rule{celexpr.RuleOn(spec, "has(self.a)")}
	for text, want := range map[string]bool{"self.a > 0": true, "self.b || self.a > 0": true, "!has(self.a) || self.a > 0": false} {
		r := celexpr.RuleOn(spec, text)
		if got := prover.FailsWithout(t.Context(), r, a, nil); got != want || prover.FailsWithout(t.Context(), r, a, requiresA) {
			t.Errorf("%s: got %t, or it fails beside a rule that requires the field", text, got)
		}
	}
}

func TestNothingIsProvedOnceCancelled(t *testing.T) {
	spec := specWith(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	p, r := premises(ctx, spec, spec), celexpr.RuleOn(spec, "has(self.a) || !has(self.a)")
	before := p.Prove(r, prover.Edit{})
	cancel()
	if after := p.Prove(r, prover.Edit{}); !before.AlwaysPasses || after != (prover.Outcome{TooLarge: true}) {
		t.Errorf("before: %+v, after: %+v", before, after)
	}
}
