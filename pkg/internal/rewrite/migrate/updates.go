package migrate

import (
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// allows is true when an update marker allows a change. It compares with a plain ==, as the hand-written rule does, and
// is false where the marker lies inside a list or map.
func (u use) allows(c *resolve.Check, now, old rule.Value) rule.Expr {
	var exempt []rule.Expr
	for _, step := range c.Path.From(now.Node) {
		switch step.Kind {
		case schema.Filter:
			exempt = append(exempt, rule.Not(step.Condition.Holds(old)))
		case schema.Field:
			now, old = now.At(step.Node), old.At(step.Node)
		default:
			return rule.False
		}
	}
	return rule.Or(append(exempt, c.Update(u.plainChange(now, old)))...)
}

func (u use) plainChange(now, old rule.Value) rule.Change {
	return rule.Change{
		Old: old, New: now,
		Same: func(a, b rule.Value) rule.Expr {
			return rule.If(a.Set, rule.And(b.Set, rule.Compare(a.Expr, "==", b.Expr)), rule.Not(b.Set))
		},
		Untouched:    func(rule.Value, rule.Value) rule.Expr { return rule.False },
		Present:      func(v rule.Value) rule.Expr { return v.Set },
		Filled:       func(rule.Value) rule.Expr { return rule.False },
		SamePresence: func(a, b rule.Value) rule.Expr { return rule.Iff(a.Set, b.Set) },
		Blank: func(v rule.Value) rule.Expr {
			// With omitempty, the zero is how Go says "absent". Without, a marker must not let it through where the rule does not.
			if _, writesZero := u.goField(v.Node); writesZero {
				return rule.Not(v.NonZero())
			}
			return rule.Not(v.Set)
		},
		Contains:  func(list, item rule.Value) rule.Expr { return rule.Compare(item.Expr, "in", list.Expr) },
		EachIndex: func(rule.Value, func(rule.Expr) rule.Expr) rule.Expr { return rule.False },
	}
}

// constrainsAbsence reports whether an update marker can refuse an update that adds or removes the rule's own node. A
// stored object may lack even a required field, and at another use the struct around it may be optional.
func (u use) constrainsAbsence(c *resolve.Check, now, old rule.Value) bool {
	if now.Node.Parent == nil {
		return false
	}
	gone, notYet := now, old
	gone.Set, notYet.Set = rule.False, rule.False
	return !u.allows(c, gone, old).Is(rule.True) || !u.allows(c, now, notYet).Is(rule.True)
}

// takesZeroForRemoval reports whether an update marker can refuse the zero of a field that is no pointer, where has() is true.
func (u use) takesZeroForRemoval(c *resolve.Check) (asks bool) {
	change := u.plainChange(celexpr.Self(c.Subject), celexpr.OldSelf(c.Subject))
	change.Present = func(v rule.Value) rule.Expr {
		asks = true
		return v.Set
	}
	c.Update(change)
	absentIsZero, _ := u.goField(c.Subject)
	return asks && absentIsZero
}
