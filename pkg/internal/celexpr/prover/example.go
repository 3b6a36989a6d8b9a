package prover

import (
	"context"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Field is a field of self or of oldSelf. A macro's items count as self's.
type Field struct {
	Node *rule.Node
	Old  bool
}

// example describes objects that lack one field, hold one entry in each list and map, and raise no other error. A
// warning needs an object that shows it, where a proof needs all.
type example struct {
	absent Field
}

// FailsWithout reports whether the absence of a field can make a rule raise an error, on an object that none of the
// other rules refuses with a proper message.
func FailsWithout(ctx context.Context, r celexpr.Rule, absent Field, others []celexpr.Rule) bool {
	ev := newEvaluator(Stored{Floor: kube.Newest, cancelled: ctx.Done()}, r.Node, Edit{Kept: celexpr.Inputs{}})
	ev.example = &example{absent}
	fails := ev.not(ev.run(r).succeeds)
	for _, other := range others {
		if fails != never {
			fails = ev.and(fails, ev.not(ev.isFalse(ev.run(other))))
		}
	}
	return fails != never && !ev.exhausted()
}

func (x *example) lacks(v value) bool { return x != nil && x.absent == Field{v.node, v.old} }

func (ev *evaluator) presenceInExample(field value) formula {
	switch absent := ev.example.absent; {
	case field.old != absent.Old:
	case schema.Contains(absent.Node, field.node):
		return never
	case schema.Contains(field.node, absent.Node), schema.AlwaysPresent(field.node):
		return always
	}
	return ev.unknownTruth("has " + field.key)
}

func (ev *evaluator) macroOverOneItem(macro, key string, succeeds formula, body value) value {
	switch macro {
	case "all", "exists", "exists_one", "existsOne":
		return boolean(key, succeeds, ev.truthOf(body))
	}
	return value{key: key, kind: rule.List, succeeds: succeeds}
}
