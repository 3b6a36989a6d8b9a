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
	now         string
	release     kube.Release
	level       precision
	preferCheap bool
}

type itemComparison struct {
	// builder has noted what the comparison gives up.
	builder   *equality
	untouched rule.Expr
	// wasStored is true when the stored list contains self.
	wasStored syntax.Template
}

// compareItems returns untouched for two lists, and contains for the stored one.
func (e *equality) compareItems(now, old rule.Value) (untouched rule.Expr, wasStored func(item rule.Value) rule.Expr) {
	shared := e.sharedComparison(now, old)
	if shared == nil {
		return e.untouched(now, old), func(item rule.Value) rule.Expr { return e.contains(old, item) }
	}
	e.addShortfalls(shared.builder.shortfalls)
	e.length += shared.builder.length
	e.precision.next = min(e.precision.next, shared.builder.precision.next)
	return shared.untouched, func(item rule.Value) rule.Expr { return item.Expr.Into(shared.wasStored) }
}

// sharedComparison returns nil if the check needs a comparison of its own.
func (e *equality) sharedComparison(now, old rule.Value) *itemComparison {
	if len(e.ordered) > 0 {
		return nil
	}
	key := itemsKey{now.Node, now.Expr.String(), e.release, e.precision.level, e.preferCheap}
	if shared, built := e.items[key]; built {
		return shared
	}
	builder := *e
	builder.shortfalls, builder.length, builder.precision = shortfalls{}, 0, &precisionUse{level: key.level, next: precisions}
	shared := &itemComparison{builder: &builder, untouched: builder.untouched(now, old)}
	// Inside a macro, old names a variable that has no name yet, and does not parse.
	if tree, err := celexpr.Parse(builder.contains(old, self(now.Node.Elem)).String()); err == nil {
		shared.wasStored = tree.Template()
	} else {
		shared = nil
	}
	e.items[key] = shared
	return shared
}
