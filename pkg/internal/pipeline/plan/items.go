package plan

import (
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/rule"
)

// itemComparisons holds the comparisons of +cel:ratchetItems lists that have been built under one set of bounds. Each
// is long, and each check inside the list needs it.
type itemComparisons map[itemsKey]*itemComparison

type itemsKey struct {
	list        *rule.Node
	now         syntax.Key
	release     kube.Release
	level       precision
	preferCheap bool
}

type itemComparison struct {
	// builder has noted what the comparison gives up.
	builder   *equality
	untouched rule.Expr
	// wasStored is true when the stored list contains the variable item.
	item, wasStored *syntax.Expr
}

// compareItems returns untouched for two lists, and contains for the stored one.
func (e *equality) compareItems(now, old rule.Value) (untouched rule.Expr, wasStored func(item rule.Value) rule.Expr) {
	if len(e.ordered) > 0 {
		// What counts as unchanged then depends on the check.
		return e.untouched(now, old), func(item rule.Value) rule.Expr { return e.contains(old, item) }
	}
	shared := e.sharedComparison(now, old)
	e.addShortfalls(shared.builder.shortfalls)
	e.length += shared.builder.length
	e.precision.next = min(e.precision.next, shared.builder.precision.next)
	return shared.untouched, func(item rule.Value) rule.Expr {
		return celexpr.ExprOf(shared.wasStored.Substitute(shared.item.Name, celexpr.TreeOf(item.Expr)))
	}
}

func (e *equality) sharedComparison(now, old rule.Value) *itemComparison {
	key := itemsKey{now.Node, celexpr.TreeOf(now.Expr).Key(), e.release, e.precision.level, e.preferCheap}
	if e.items[key] == nil {
		builder, item := *e, syntax.NewVariable()
		builder.shortfalls, builder.length, builder.precision = shortfalls{}, 0, &precisionUse{level: key.level, next: precisions}
		untouched := builder.untouched(now, old)
		wasStored := builder.contains(old, rule.Bind(now.Node.Elem, celexpr.ExprOf(item)))
		e.items[key] = &itemComparison{builder: &builder, untouched: untouched, item: item, wasStored: celexpr.TreeOf(wasStored)}
	}
	return e.items[key]
}
