package lint

import (
	"context"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

// guard is text to put around some characters of a rule.
type guard struct {
	start, end    int
	before, after string
}

// guards are in the order of their reads, so that has(a) comes before has(a.b).
type guards []guard

const (
	// mostReads bounds the search for guards, in which each takes several proofs.
	mostReads = 16
	// mostGuards is how many a rule can take and stay readable. Past that, its author should choose.
	mostGuards = 3
)

// guardReads returns the has() tests with which a rule has no unguarded read and gives the same verdicts, or nil.
// Where the rule failed with an error it is then false, so an object that it refused is not let through.
func guardReads(ctx context.Context, w written, others neighbours, reads []*syntax.Expr) guards {
	if len(reads) > mostReads {
		return nil
	}
	comparer := prover.NewComparer(ctx, w.Node, nil)
	keepsVerdicts := func(g guards) bool { return g.on(w).Tree != nil && comparer.Equivalent(g.on(w).Rule, w.Rule) }
	mends := func(g guards) bool { return keepsVerdicts(g) && len(unguardedReads(ctx, g.on(w), others)) == 0 }

	var all guards
	for _, read := range reads {
		for _, option := range guardsFor(w, read) {
			if more := append(slices.Clone(all), option); keepsVerdicts(more) {
				all = more
				break
			}
		}
	}
	if !mends(all) {
		return nil
	}
	for i := range slices.Backward(all) {
		if fewer := slices.Delete(slices.Clone(all), i, i+1); mends(fewer) {
			all = fewer
		}
	}
	return all
}

// guardsFor returns the ways to guard a read, the nearest to it first.
func guardsFor(w written, read *syntax.Expr) []guard {
	from, to, found := syntax.Range(w.Text, read)
	if !found || read.Kind != syntax.Select {
		return nil
	}
	has := "has(" + string([]rune(w.Text)[from:to]) + ")"
	var options []guard
	for _, test := range slices.Backward(testsAround(w.Tree, read, true)) {
		start, end, found := syntax.Range(w.Text, test)
		if !found {
			continue
		}
		and, or := guard{start, end, has + " && ", ""}, guard{start, end, "!" + has + " || ", ""}
		if name := test.Function(); name == syntax.Conditional || name == syntax.Or {
			and.before, and.after = and.before+"(", ")"
		}
		options = append(options, and, or, guard{start, end, "(" + and.before, and.after + ")"}, guard{start, end, "(" + or.before, ")"})
	}
	return options
}

// testsAround returns the expressions that hold a read and are true or false, the outermost first.
func testsAround(e, read *syntax.Expr, isTest bool) []*syntax.Expr {
	var tests []*syntax.Expr
	if isTest {
		tests = append(tests, e)
	}
	name := e.Function()
	for i, child := range e.Operands {
		if child.Anywhere(func(inner *syntax.Expr) bool { return inner == read }) {
			// A guard goes before a lone !, and not between that and its operand.
			holdsTests := name == syntax.And || name == syntax.Or || name == syntax.Conditional && (isTest || i == 0) ||
				i > 0 && slices.Contains([]string{"all", "exists", "exists_one", "filter"}, name)
			return append(tests, testsAround(child, read, holdsTests)...)
		}
	}
	return tests
}

// insertion is text to put before a character of a rule.
type insertion struct {
	at   int
	text string
}

func (g guards) insertions() []insertion {
	var all []insertion
	// Of those that start together, the widest opens first.
	for _, one := range slices.SortedStableFunc(slices.Values(g), func(a, b guard) int { return b.end - a.end }) {
		all = append(all, insertion{one.start, one.before}, insertion{one.end, one.after})
	}
	slices.SortStableFunc(all, func(a, b insertion) int { return a.at - b.at })
	return slices.DeleteFunc(all, func(one insertion) bool { return one.text == "" })
}

func (g guards) text(w written) string {
	text := []rune(w.Text)
	for _, one := range slices.Backward(g.insertions()) {
		text = slices.Insert(text, one.at, []rune(one.text)...)
	}
	return string(text)
}

// on returns a rule with the guards.
func (g guards) on(w written) written {
	w.Text = g.text(w)
	w.Tree, _ = syntax.Parse(w.Text)
	return w
}

// fix returns the guards as edits of the rule's marker, or nil if they are many or would need escapes there.
func (g guards) fix(w written) *diag.SuggestedFix {
	if len(g) > mostGuards {
		return nil
	}
	fix := &diag.SuggestedFix{}
	for _, one := range g.insertions() {
		at := w.source.InString(w.Text, one.at)
		if !report.IsEditable(w.source) || at.Line == 0 || strings.ContainsAny(one.text, "\"\\`\n") {
			return nil
		}
		fix.Edits = append(fix.Edits, diag.TextEdit{Start: at, End: at, NewText: one.text})
	}
	return fix
}
