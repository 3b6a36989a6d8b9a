package lint

import (
	"github.com/google/cel-go/common/ast"

	"github.com/crdcel/crdcel/pkg/internal/celtree"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkQuantities warns about quantity(x) on an int-or-string, which fails when a user writes 2 and not "2".
func checkQuantities(w written, problems *report.List) {
	var calls []ast.Expr
	arguments, typeTested := map[int64]*rule.Node{}, map[*rule.Node]bool{}
	w.tree.Walk(w.Node, func(e ast.Expr, scope celtree.Scope) {
		args := celtree.Children(e)
		if len(args) != 1 {
			return
		}
		switch name, n := celtree.Function(e), scope.Node(args[0]); {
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
		d := problems.Warnf(w.Marker.Pos, report.QuantityOfInt, `%s fails with "no such overload" when %s is written as an integer`, celtree.Text(call), arguments[call.ID()])
		d.Caret = w.Marker.Inside(w.Rule.Rule, w.tree.Offset(celtree.Children(call)[0]))
		d.Fix = "write " + celtree.Function(call) + "(string(" + celtree.Text(celtree.Children(call)[0]) + ")), or use +cel:range"
		return
	}
}
