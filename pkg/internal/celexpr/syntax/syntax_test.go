package syntax_test

import (
	"math/rand/v2"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
)

func parse(t *testing.T, text string) *syntax.Expr {
	t.Helper()
	tree, err := syntax.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return tree
}

func TestPrint(t *testing.T) {
	for text, want := range map[string]string{
		`((a)) && (b && c)`:             `a && b && c`,
		`(a || b) && !(c == d)`:         `(a || b) && !(c == d)`,
		`(a ? b : c) ? d : (e ? f : g)`: `(a ? b : c) ? d : e ? f : g`,
		`a - (b - c) - (d * e)`:         `a - (b - c) - d * e`,
		`(a == b) == c`:                 `(a == b) == c`,
		`(-1).f() + -(-x)`:              `(-1).f() + -(-x)`,
		`"it's"+ r'a"b' // why`:         `'it\'s' + 'a"b'`,
		`x.matches("^\\d+$")`:           `x.matches(r'^\d+$')`,
		`[1u, 1e3, b'a', null, ?x.?y]`:  `[1u, 1000.0, b"\x61", null, ?x.?y]`,
		`{'a': x[?0], ?'b': y}`:         `{'a': x[?0], ?'b': y}`,
		"x.`a-b`.`in`":                  "x.`a-b`.`in`",
	} {
		if got := syntax.CRD.Print(parse(t, text)); got != want {
			t.Errorf("%s is printed as %s, want %s", text, got, want)
		}
	}
	if got := syntax.Marker.Print(parse(t, `x != ''`)); got != `x != ""` {
		t.Errorf("gofmt would change %s", got)
	}
}

// randomText returns an expression with parentheses around each part.
func randomText(r *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	if depth == 0 {
		return pick("a", "self", "1", "-2", "0.5", "3u", "true", "null", `'x\n\'"\\'`, `""`, `b'\xff'`, "'é'")
	}
	part := func() string { return "(" + randomText(r, r.IntN(depth)) + ")" }
	switch r.IntN(7) {
	case 0:
		return pick("!", "-") + part()
	case 1:
		return part() + " ? " + part() + " : " + part()
	case 2:
		return part() + pick(".f", ".?f", ".size()", ".matches('a\\\\.')", "[0]", "[?a]")
	case 3:
		return part() + ".all(x, " + part() + ")"
	case 4:
		return pick("[", "[?") + part() + ", {" + part() + ": " + part() + "}]"
	}
	return part() + pick("||", "&&", "==", "<", " in ", "+", "-", "*", "%") + part()
}

func TestEachDialectPrintsWhatParsesToTheSameTree(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		text := randomText(r, 4)
		tree := parse(t, text)
		for _, dialect := range []syntax.Dialect{syntax.CRD, syntax.Marker, syntax.Report} {
			if printed := dialect.Print(tree); !parse(t, printed).Is(tree) {
				t.Errorf("%s is printed as %s", text, printed)
			}
		}
	}
}

func TestIsTellsTreesApart(t *testing.T) {
	texts := []string{"a", "'a'", "b'a'", "1", "1u", "1.0", "a.b", "a.?b", "a['b']", "[a]", "[?a]", "a && b", "b && a", "a || b", "f(a)", "a.f()"}
	for i, a := range texts {
		for j, b := range texts {
			if parse(t, a).Is(parse(t, b)) != (i == j) {
				t.Errorf("%s and %s", a, b)
			}
		}
	}
}

func TestRange(t *testing.T) {
	const text = `'é' != x && (f(self.a, [1]) > 2)`
	start, end, found := syntax.Range(text, parse(t, text).Operands[1].Operands[0])
	if got := string([]rune(text)[start:end]); !found || got != "f(self.a, [1])" {
		t.Errorf("got %q", got)
	}
}
