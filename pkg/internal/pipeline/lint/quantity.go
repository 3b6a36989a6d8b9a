package lint

import (
	"github.com/google/cel-go/common/ast"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkQuantities warns about quantity(x) on an int-or-string, which fails when a user writes 2 and not "2".
func (v plannedVersion) checkQuantities(w written) {
	var calls []ast.Expr
	arguments, typeTested := map[int64]*rule.Node{}, map[*rule.Node]bool{}
	w.walk(func(e ast.Expr, scope celexpr.Scope) {
		args := celexpr.Children(e)
		if len(args) != 1 {
			return
		}
		switch name, n := celexpr.Function(e), scope.Node(args[0]); {
		case n == nil || !n.Schema.XIntOrString:
		case name == "type":
			typeTested[n] = true
		case name == "quantity", name == "isQuantity":
			calls, arguments[e.ID()] = append(calls, e), n
		}
	})
	for _, call := range calls {
		if typeTested[arguments[call.ID()]] {
			continue
		}
		d := v.problems.Warnf(w.source.Pos, diag.CodeQuantityOfInt, `%s fails with "no such overload" when %s is written as an integer`, celexpr.Text(call), arguments[call.ID()])
		d.Caret = w.caret(celexpr.Children(call)[0])
		d.Fix = "write " + celexpr.Function(call) + "(string(" + celexpr.Text(celexpr.Children(call)[0]) + ")), or use +cel:range"
		return
	}
}
