package lint

import (
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkQuantities warns about quantity(x) on an int-or-string, which fails when a user writes 2 and not "2".
func (v plannedVersion) checkQuantities(w written) {
	var calls []*syntax.Expr
	arguments, typeTested := map[*syntax.Expr]*rule.Node{}, map[*rule.Node]bool{}
	w.walk(func(e *syntax.Expr, scope celexpr.Scope) {
		args := e.Operands
		if len(args) != 1 {
			return
		}
		switch name, n := e.Function(), scope.Node(args[0]); {
		case n == nil || !n.Schema.XIntOrString:
		case name == "type":
			typeTested[n] = true
		case name == "quantity", name == "isQuantity":
			calls, arguments[e] = append(calls, e), n
		}
	})
	for _, call := range calls {
		if typeTested[arguments[call]] {
			continue
		}
		d := v.problems.Warnf(w.source.Pos, diag.CodeQuantityOfInt,
			`%s fails with "no such overload" when %s is written as an integer`, call.String(), arguments[call])
		d.Caret = w.caret(call.Operands[0])
		d.Fix = "write " + call.Function() + "(string(" + call.Operands[0].String() + ")), or use +cel:range"
		return
	}
}
