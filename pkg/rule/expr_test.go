package rule_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/cel-go/cel"

	"github.com/crdcel/crdcel/pkg/rule"
)

func TestPrinting(t *testing.T) {
	a, b, c, m, n := rule.Term("a"), rule.Term("b"), rule.Term("c"), rule.Term("m"), rule.Term("n")
	for want, got := range map[string]rule.Expr{
		"a && (b || c)":                 rule.And(a, rule.Or(b, c)),
		"a && b || c":                   rule.Or(rule.And(a, b), c),
		"!a || !b":                      rule.Not(rule.And(a, b)),
		"m >= n":                        rule.Not(rule.Compare(m, "<", n)),
		"!(m in n)":                     rule.Not(rule.Compare(m, "in", n)),
		"a || b":                        rule.Or(a, rule.And(rule.Not(a), b)),
		"b && (a || c)":                 rule.Or(rule.And(b, a), rule.And(b, c)),
		"m - (n - 1)":                   rule.Arithmetic(m, "-", rule.Arithmetic(n, "-", rule.Int(1))),
		"(m + n) % 2":                   rule.Arithmetic(rule.Sum(m, n), "%", rule.Int(2)),
		"(a ? m : n) + m":               rule.Sum(rule.If(a, m, n), m),
		"0":                             rule.Sum(),
		`'it\'s "x"\n'`:                 rule.Quote("it's \"x\"\n"),
		"m.all(x2, n.exists(x, x2[x]))": m.Macro("all", "x", func(x rule.Expr) rule.Expr { return n.Method("exists", rule.Term("x"), x.Index(rule.Term("x"))) }),
	} {
		if got.String() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNestedMacrosBuildEachBodyOnce(t *testing.T) {
	built := 0
	var nest func(list rule.Expr, depth int) rule.Expr
	nest = func(list rule.Expr, depth int) rule.Expr {
		return list.Macro("all", "x", func(item rule.Expr) rule.Expr {
			if built++; depth == 1 {
				return rule.Compare(item, "!=", rule.Quote("x2 \xff1\xfe"))
			}
			return nest(item, depth-1)
		})
	}
	const want = `m.all(x3, x3.all(x2, x2.all(x, x != 'x2 \xff1\xfe')))`
	if got := nest(rule.Term("m"), 3); got.String() != want || built != 3 {
		t.Errorf("got %s from %d bodies, want %s", got, built, want)
	}
}

// sample is an expression, and the same in CEL with every parenthesis and no simplification.
type sample struct {
	expr rule.Expr
	cel  string
}

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) number(depth int) sample {
	if depth <= 0 {
		text := g.pick("m", "n", "2", "-1")
		return sample{rule.Term(text), "(" + text + ")"}
	}
	x, y := g.number(depth-1), g.number(g.IntN(depth))
	if g.IntN(4) == 0 {
		test := g.truth(depth - 1)
		return sample{rule.If(test.expr, x.expr, y.expr), fmt.Sprintf("(%s ? %s : %s)", test.cel, x.cel, y.cel)}
	}
	op := g.pick("+", "-", "*", "/", "%")
	if op == "/" || op == "%" {
		y = sample{rule.Arithmetic(rule.Int(1), "*", rule.Int(3)), "(3)"}
	}
	return sample{rule.Arithmetic(x.expr, op, y.expr), "(" + x.cel + op + y.cel + ")"}
}

func (g generator) truth(depth int) sample {
	if depth <= 0 {
		text := g.pick("a", "a", "b", "b", "c", "true", "false")
		return sample{rule.Term(text), text}
	}
	x, y, z := g.truth(depth-1), g.truth(g.IntN(depth)), g.truth(g.IntN(depth))
	switch g.IntN(7) {
	case 0:
		return sample{rule.Not(x.expr), "(!" + x.cel + ")"}
	case 1:
		return sample{rule.And(x.expr, y.expr, z.expr), fmt.Sprintf("(%s && %s && %s)", x.cel, y.cel, z.cel)}
	case 2:
		return sample{rule.Or(x.expr, y.expr, z.expr), fmt.Sprintf("(%s || %s || %s)", x.cel, y.cel, z.cel)}
	case 3:
		return sample{rule.Iff(x.expr, y.expr), fmt.Sprintf("(%s == %s)", x.cel, y.cel)}
	case 4:
		return sample{rule.If(x.expr, y.expr, z.expr), fmt.Sprintf("(%s ? %s : %s)", x.cel, y.cel, z.cel)}
	case 5:
		return sample{rule.And(y.expr.Assuming(x.expr), x.expr), fmt.Sprintf("(%s && %s)", x.cel, y.cel)}
	}
	left, op, right := g.number(g.IntN(3)), g.pick("==", "!=", "<", "<=", ">", ">="), g.number(0)
	return sample{rule.Compare(left.expr, op, right.expr), "(" + left.cel + op + right.cel + ")"}
}

func TestSimplifyingKeepsTheMeaning(t *testing.T) {
	env, err := cel.NewEnv(cel.Variable("a", cel.BoolType), cel.Variable("b", cel.BoolType), cel.Variable("c", cel.BoolType),
		cel.Variable("m", cel.IntType), cel.Variable("n", cel.IntType))
	if err != nil {
		t.Fatal(err)
	}
	g := generator{rand.New(rand.NewPCG(1, 1))}
	for range 400 {
		s := g.truth(4)
		checked, issues := env.Compile("(" + s.expr.String() + ") == " + s.cel)
		if issues.Err() != nil {
			t.Fatal(issues.Err())
		}
		program, err := env.Program(checked)
		if err != nil {
			t.Fatal(err)
		}
		for i := range 8 * 4 * 3 {
			values := map[string]any{"a": i&1 > 0, "b": i&2 > 0, "c": i&4 > 0, "m": i/8%4*3 - 1, "n": i/32*3 - 1}
			if same, _, err := program.Eval(values); err != nil || same.Value() != true {
				t.Fatalf("%s\ndiffers from\n%s\non %v (%v)", s.expr, s.cel, values, err)
			}
		}
	}
}
