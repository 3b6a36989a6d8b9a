package prover_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
)

// In these tests, # stands for a digit, ~ for a comparison and % for a string. Each group reads the same fields, so that
// rules from one group often imply each other.
var testGroups = [][]string{
	{"has(self.a)", "self.a ~ #", "self.r ~ #", "self.a ~ self.r", "self.?a.orValue(#) ~ #", "self.a in [#, #]", "6 / self.a ~ #"},
	{"has(self.s)", "self.s == %", "size(self.s) ~ #", "self.s.startsWith(%)", "self.s.contains(%)", "self.s.matches('^a*$')", "self.s in [%, %]"},
	{"has(self.l)", "size(self.l) ~ #", "self.l.all(x, x ~ #)", "self.l.exists(x, x ~ #)", "self.l.exists_one(x, x ~ #)", "# in self.l",
		"self.l[#] ~ #", "size(self.l.filter(x, x ~ #)) ~ #", "self.l.all(x, 2 / x ~ #)"},
	{"has(self.m)", "% in self.m", "self.m[%] ~ #", "self.m.all(k, self.m[k] ~ #)", "self.m.exists(k, k == %)", "size(self.m) ~ #"},
	{"has(self.a)", "has(self.b)", "self.b", "self.?b.orValue(false)", "[has(self.a), has(self.b)].exists_one(x, x)",
		"(has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0) ~ #"},
}

// valuesOfGroups holds, for each group, the values of its fields. A nil is an absent field.
var valuesOfGroups = []map[string][]any{
	{"a": {nil, int64(-1), int64(0), int64(1), int64(2), int64(3)}, "r": {int64(1), int64(2), int64(3)}},
	{"s": {nil, "", "a", "b", "aa", "ab", "ba", "aaa", "abc"}},
	{"l": {nil, ints(), ints(0), ints(1), ints(2), ints(0, 1), ints(1, 1), ints(2, 0), ints(1, 2), ints(0, 1, 2), ints(3, 3, 1)}},
	{"m": {nil, object{}, object{"a": int64(0)}, object{"a": int64(2)}, object{"b": int64(1)}, object{"": int64(3), "a": int64(1), "ab": int64(0)}}},
	{"a": {nil, int64(0)}, "b": {nil, false, true}},
}

type object = map[string]any

func ints(values ...int64) []any {
	list := []any{}
	for _, value := range values {
		list = append(list, value)
	}
	return list
}

func objectsOf(values map[string][]any) []object {
	all := []object{{"r": int64(1)}}
	for name, options := range values {
		var longer []object
		for _, o := range all {
			for _, option := range options {
				if longer = append(longer, maps.Clone(o)); option != nil {
					longer[len(longer)-1][name] = option
				}
			}
		}
		all = longer
	}
	return all
}

func randomRule(random *rand.Rand, tests []string, depth int) string {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	var text strings.Builder
	shape := pick(tests...)
	if depth > 0 {
		shape = pick("@", "!(@)", "(@ && @)", "(@ || @)", "(@ || @)", "(@ ? @ : @)", "((@) == (@))")
	}
	for _, c := range shape {
		switch c {
		case '@':
			text.WriteString(randomRule(random, tests, depth-1))
		case '#':
			text.WriteString(pick("0", "1", "2"))
		case '~':
			text.WriteString(pick("<", "<=", "==", "!=", ">=", ">"))
		case '%':
			text.WriteString(pick("''", "'a'", "'b'", "'ab'"))
		default:
			text.WriteRune(c)
		}
	}
	return text.String()
}

// TestProofsHoldOnTheServer tries each claim about random rules on small objects, with the server's own evaluation.
func TestProofsHoldOnTheServer(t *testing.T) {
	spec, random := specWith(t, ""), rand.New(rand.NewPCG(1, 1))
	claims := map[string]int{}
	for round := range testkit.Rounds(200) {
		group := round % len(testGroups)
		objects, rules := objectsOf(valuesOfGroups[group]), make([]celexpr.Rule, 8)
		withRules := *spec.Schema
		for i := range rules {
			rules[i] = celexpr.RuleOn(spec, randomRule(random, testGroups[group], i%3))
			withRules.XValidations = append(withRules.XValidations, apiextensionsv1.ValidationRule{Rule: rules[i].Text, Message: fmt.Sprint("rule ", i)})
		}
		validator, err := admission.NewValidator(&withRules, kube.Libraries)
		testkit.Must(t, err)
		// verdicts has a letter for each rule and object: it passes, fails, or raises an error.
		verdicts := make([]string, len(rules))
		for _, o := range objects {
			letters := []byte(strings.Repeat("p", len(rules)))
			for _, cause := range validator.Refusals(t.Context(), "spec", o) {
				i := cause.Message[len(cause.Message)-1] - '0'
				if letters[i] = 'f'; upstream.IsEvaluationError(cause.Message) {
					letters[i] = 'e'
				}
			}
			for i := range rules {
				verdicts[i] += string(letters[i])
			}
		}
		check := func(claim string, isClaimed, isRefuted bool, about ...string) {
			if isClaimed {
				claims[claim]++
			}
			if isClaimed && isRefuted {
				t.Errorf("round %d: %s: %q", round, claim, about)
			}
		}
		for i, r := range rules {
			outcome := premises(t.Context(), spec, spec).Prove(r, prover.Edit{})
			check("always passes", outcome.AlwaysPasses, strings.ContainsAny(verdicts[i], "fe"), r.Text)
			check("always fails", outcome.AlwaysFails, strings.ContainsAny(verdicts[i], "pe"), r.Text)
			check("raises no error", outcome.Hazard == "" && !outcome.TooLarge, strings.Contains(verdicts[i], "e"), r.Text)
			for j, given := range rules {
				refuted := false
				for k := range objects {
					refuted = refuted || verdicts[j][k] == 'p' && verdicts[i][k] != 'p'
				}
				check("follows", i != j && prover.NewComparer(t.Context(), spec, nil).WithKeywords().Follows(r, given), refuted, r.Text, given.Text)
			}
		}
	}
	for _, claim := range []string{"always passes", "always fails", "raises no error", "follows"} {
		if claims[claim] == 0 {
			t.Errorf("no rule was proved to be one that %s", claim)
		}
	}
	t.Log(claims)
}
