package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/rule"
)

// field is a field of self or of oldSelf. All items of a list count as one.
type field struct {
	node *rule.Node
	old  bool
}

// checkReads warns about optional fields whose absence makes a rule fail with "no such key".
func checkReads(w written, sameNode []written, problems *report.List) {
	var fields []field
	firstRead, handled := map[field]ast.Expr{}, map[field]bool{}
	tested := map[int64]bool{}
	w.tree.Walk(w.Node, func(e ast.Expr, scope celexpr.Scope) {
		name := celexpr.Function(e)
		if name == operators.Has || name == "hasValue" {
			for _, child := range celexpr.Children(e) {
				tested[child.ID()] = true
			}
		}
		f, isField := fieldOf(e, scope)
		switch {
		case !isField || alwaysThere(f.node) || tested[e.ID()]:
		case isOptional(e):
			// What orValue() makes of an absent field may be what guards the other reads.
			handled[f] = true
		case firstRead[f] == nil:
			fields, firstRead[f] = append(fields, f), e
		}
	})
	fields = slices.DeleteFunc(fields, func(f field) bool { return handled[f] || !canFail(w, sameNode, f) })
	if len(fields) == 0 {
		return
	}
	slices.SortFunc(fields, func(a, b field) int { return w.tree.Offset(firstRead[a]) - w.tree.Offset(firstRead[b]) })
	var reads, guards []string
	for _, f := range fields {
		reads = append(reads, celexpr.Text(firstRead[f]))
		guards = append(guards, fmt.Sprintf("!has(%s) ||", celexpr.Text(firstRead[f])))
	}
	d := problems.Warnf(w.Marker.Pos, diag.CodeUnguardedRead,
		`rule reads the optional %s with no guard, so an object without it is refused with "no such key"`, rule.Words(reads, "and"))
	d.Caret = w.Marker.Inside(w.Rule.Rule, w.tree.Offset(firstRead[fields[0]]))
	d.Fix = fmt.Sprintf("put %s before the test, or make the field required, or give it a default", strings.Join(guards, " "))
}

// fieldOf returns the field that an expression selects.
func fieldOf(e ast.Expr, scope celexpr.Scope) (field, bool) {
	operand, _, selects := celexpr.Selection(e)
	n := scope.Node(e)
	if !selects || n == nil || !n.IsField() {
		return field{}, false
	}
	for len(celexpr.Children(operand)) > 0 {
		operand = celexpr.Children(operand)[0]
	}
	return field{node: n, old: operand.AsIdent() == "oldSelf"}, true
}

// isOptional reports whether a selection gives an optional: once a chain has .?, all that follows does.
func isOptional(e ast.Expr) bool {
	if name := celexpr.Function(e); name == operators.OptSelect || name == operators.OptIndex {
		return true
	}
	operand, _, selects := celexpr.Selection(e)
	return selects && isOptional(operand)
}

func alwaysThere(n *rule.Node) bool {
	holder := n.Parent
	objectMeta := (holder.Parent == nil || holder.Schema.XEmbeddedResource) && slices.Contains([]string{"apiVersion", "kind", "metadata"}, n.Name) ||
		n.Name == "name" && holder.Name == "metadata" && holder.Parent.Parent == nil
	least := holder.Schema.MinProperties
	return n.AlwaysSet() || objectMeta || least != nil && *least >= int64(len(holder.Fields))
}

// canFail searches for an object that lacks a field, that makes the rule fail for that reason, and that no other rule
// on the node refuses with a proper message.
func canFail(w written, sameNode []written, absent field) bool {
	steps, shared := 0, &memo{names: map[ast.Expr]string{}, fields: map[ast.Expr]field{}}
	const mostSteps = 2000
	var search func(assumed map[string]bool) bool
	search = func(assumed map[string]bool) bool {
		if steps++; steps > mostSteps {
			return false
		}
		o := &object{absent: absent, assumed: assumed, memo: shared}
		fails := o.evalRule(w) == failure
		for _, other := range sameNode {
			// The other rules matter only once this one is sure to fail.
			if fails && o.undecided == "" && other.Rule.Rule != w.Rule.Rule && (w.tree.Mentions("oldSelf") || !other.tree.Mentions("oldSelf")) {
				fails = o.evalRule(other) != no || o.undecided != ""
			}
		}
		if o.undecided == "" {
			return fails
		}
		defer delete(assumed, o.undecided)
		return slices.ContainsFunc([]bool{true, false}, func(truth bool) bool {
			assumed[o.undecided] = truth
			return search(assumed)
		})
	}
	return search(map[string]bool{})
}
