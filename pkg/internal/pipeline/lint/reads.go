package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkReads warns about optional fields whose absence makes a rule fail with "no such key".
func checkReads(w written, sameNode []written, problems *report.List) {
	var fields []prover.Field
	firstRead, handled := map[prover.Field]ast.Expr{}, map[prover.Field]bool{}
	tested := map[int64]bool{}
	w.walk(func(e ast.Expr, scope celexpr.Scope) {
		name := celexpr.Function(e)
		if name == operators.Has || name == "hasValue" {
			for _, child := range celexpr.Children(e) {
				tested[child.ID()] = true
			}
		}
		f, isField := fieldOf(e, scope)
		switch {
		case !isField || schema.AlwaysPresent(f.Node) || tested[e.ID()]:
		case givesOptional(e):
			// What orValue() makes of an absent field may be what guards the other reads.
			handled[f] = true
		case firstRead[f] == nil:
			fields, firstRead[f] = append(fields, f), e
		}
	})
	fields = slices.DeleteFunc(fields, func(f prover.Field) bool { return handled[f] || !canFail(w, sameNode, f) })
	if len(fields) == 0 {
		return
	}
	slices.SortFunc(fields, func(a, b prover.Field) int { return w.Tree.Offset(firstRead[a]) - w.Tree.Offset(firstRead[b]) })
	what, verb, guard := "rule", "is", "!has(%s) ||"
	if w.isCondition {
		what, verb, guard = "the condition", "can be", "has(%s) &&"
	}
	var reads, guards []string
	for _, f := range fields {
		reads = append(reads, celexpr.Text(firstRead[f]))
		guards = append(guards, fmt.Sprintf(guard, celexpr.Text(firstRead[f])))
	}
	d := problems.Warnf(w.source.Pos, diag.CodeUnguardedRead,
		`%s reads the optional %s with no guard, so an object without it %s refused with "no such key"`, what, rule.Words(reads, "and"), verb)
	d.Caret = w.caret(firstRead[fields[0]])
	d.Fix = fmt.Sprintf("put %s before the test, or make the field required, or give it a default", strings.Join(guards, " "))
}

// fieldOf returns the field that an expression selects.
func fieldOf(e ast.Expr, scope celexpr.Scope) (prover.Field, bool) {
	operand, _, selects := celexpr.Selection(e)
	n := scope.Node(e)
	if !selects || n == nil || !n.IsField() {
		return prover.Field{}, false
	}
	for len(celexpr.Children(operand)) > 0 {
		operand = celexpr.Children(operand)[0]
	}
	return prover.Field{Node: n, Old: operand.AsIdent() == "oldSelf"}, true
}

// givesOptional reports whether a selection gives an optional: once a chain has .?, all that follows does.
func givesOptional(e ast.Expr) bool {
	if name := celexpr.Function(e); name == operators.OptSelect || name == operators.OptIndex {
		return true
	}
	operand, _, selects := celexpr.Selection(e)
	return selects && givesOptional(operand)
}

// canFail reports whether some object that lacks a field makes the rule fail for that reason, and is refused by no
// other rule on the node with a proper message.
func canFail(w written, sameNode []written, absent prover.Field) bool {
	var others []celexpr.Rule
	for _, other := range sameNode {
		if other.Text != w.Text && (w.IsTransition() || !other.IsTransition()) {
			others = append(others, other.Rule)
		}
	}
	return prover.FailsWithout(w.Rule, absent, others)
}
