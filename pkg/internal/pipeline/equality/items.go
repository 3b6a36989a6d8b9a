package equality

import (
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/rule"
)

// ItemComparisons holds the comparisons of +cel:ratchetItems lists that have been built under one set of bounds. Each
// is long, and each check inside the list needs it.
type ItemComparisons map[itemsKey]*itemComparison

type itemsKey struct {
	list        *rule.Node
	now         syntax.Key
	release     kube.Release
	precision   Precision
	preferCheap bool
}

type itemComparison struct {
	// builder has noted what the comparison gives up.
	builder   *Builder
	untouched rule.Expr
	// wasStored is true when the stored list contains the variable item.
	item, wasStored *syntax.Expr
}

// CompareItems returns Untouched for a list and its old value, and a test of whether the old one has an item.
func (b *Builder) CompareItems(now, old rule.Value) (untouched rule.Expr, wasStored func(item rule.Value) rule.Expr) {
	if len(b.check.Ordered) > 0 {
		// What counts as unchanged then depends on the check.
		return b.Untouched(now, old), func(item rule.Value) rule.Expr { return b.contains(old, item) }
	}
	shared := b.sharedComparison(now, old)
	b.add(shared.builder.Shortfalls)
	b.length += shared.builder.length
	*b.nextPrecision = min(*b.nextPrecision, shared.builder.NextPrecision())
	return shared.untouched, func(item rule.Value) rule.Expr {
		return celexpr.ExprOf(shared.wasStored.Substitute(shared.item.Name, celexpr.TreeOf(item.Expr)))
	}
}

func (b *Builder) sharedComparison(now, old rule.Value) *itemComparison {
	key := itemsKey{now.Node, celexpr.TreeOf(now.Expr).Key(), b.check.Release, b.options.Precision, b.options.PreferCheap}
	if b.options.Shared[key] == nil {
		builder, item := NewBuilder(b.check, b.options), syntax.NewVariable()
		untouched := builder.Untouched(now, old)
		wasStored := builder.contains(old, rule.Bind(now.Node.Elem, celexpr.ExprOf(item)))
		b.options.Shared[key] = &itemComparison{builder: builder, untouched: untouched, item: item, wasStored: celexpr.TreeOf(wasStored)}
	}
	return b.options.Shared[key]
}

// ComparesByKey reports whether a guard may look each item of a map list up among the stored ones, which is costly.
func (b *Builder) ComparesByKey(list *rule.Node) bool {
	if b.isFinerThan(ItemsTogether) {
		return true
	}
	note(&b.Together, list)
	return false
}
