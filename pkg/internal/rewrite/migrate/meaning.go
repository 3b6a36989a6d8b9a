package migrate

import (
	"cmp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// meaning is what a proposal says at one use of a rule.
type meaning struct {
	proposal
	// plain is the proposal as a rule with no guard, on the node of use.written.
	plain celexpr.Rule
	// reachesFurther says that it also refuses updates on which the server does not run the hand-written rule.
	reachesFurther  bool
	fixedAtCreation bool
}

// meaningOf resolves a proposal. It returns false for one that is not valid there, or that would report another field or
// reason than the rule asks for.
func (u use) meaningOf(p proposal, host *rule.Node) (meaning, bool) {
	m, n, decl := meaning{proposal: p}, u.start, u.decl
	if p.field != "" {
		n = u.start.Field(p.field)
		decl = u.ownField(n)
	}
	parsed, err := markers.Parse(p.String())
	if err != nil || decl == nil {
		return m, false
	}
	checks := u.trial.Checks(n, decl, &schema.Marker{Span: &schema.Span{Text: p.String()}, Use: parsed})
	holds := rule.True
	for _, c := range checks {
		if !schema.Contains(host, c.Subject) || !u.reportsAlike(c) || (c.Update != nil) != u.isTransition() ||
			slices.ContainsFunc(c.Path[:len(c.Path)-len(c.Path.From(host))], func(s schema.Step) bool { return s.Kind == schema.Filter }) {
			return m, false
		}
		if m.fixedAtCreation = m.fixedAtCreation || c.FixedAtCreation; c.Update == nil {
			holds = rule.And(holds, plan.Holds(c, host))
			continue
		}
		now, old := rule.Bind(host, rule.Term("self")), rule.Bind(host, rule.Term("oldSelf"))
		holds, m.reachesFurther = rule.And(holds, u.allows(c, now, old)), m.reachesFurther || u.constrainsAbsence(c, now, old)
	}
	m.plain = celexpr.RuleOn(host, holds.String())
	return m, m.plain.Tree != nil && !holds.Is(rule.True) && !holds.Is(rule.False)
}

func (u use) reportsAlike(c *resolve.Check) bool {
	sameField := u.CEL.FieldPath == "" || schema.Contains(u.Subject, c.Field()) && strings.TrimPrefix(u.CEL.FieldPath, ".") == c.Field().PathFrom(u.Subject)
	return sameField && (u.CEL.Reason == nil || *u.CEL.Reason == cmp.Or(c.Reason, apiextensionsv1.FieldValueInvalid))
}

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
	same := func(a, b rule.Value) rule.Expr {
		return rule.If(a.Set, rule.And(b.Set, rule.Compare(a.Expr, "==", b.Expr)), rule.Not(b.Set))
	}
	never := func(rule.Value, rule.Value) rule.Expr { return rule.False }
	return rule.Or(append(exempt, c.Update(rule.Change{
		Old: old, New: now, Same: same, Untouched: never,
		Present: func(v rule.Value) rule.Expr { return v.Set },
		Filled:  func(rule.Value) rule.Expr { return rule.False },
		Blank: func(v rule.Value) rule.Expr {
			// With omitempty, the zero is how Go says "absent". Without, a marker must not let it through where the rule does not.
			if origin := u.version.Origin(v.Node); origin.Zeroable && !origin.OmitEmpty && v.Node.Schema.Default == nil {
				return rule.Not(v.NonZero())
			}
			return rule.Not(v.Set)
		},
		Contains:  func(list, item rule.Value) rule.Expr { return rule.Compare(item.Expr, "in", list.Expr) },
		EachIndex: func(rule.Value, func(rule.Expr) rule.Expr) rule.Expr { return rule.False },
	}))...)
}

// constrainsAbsence reports whether an update marker can refuse an update that adds or removes the rule's own node.
func (u use) constrainsAbsence(c *resolve.Check, now, old rule.Value) bool {
	removable := false
	for n := now.Node; n.IsField(); n = n.Parent {
		removable = removable || !schema.AlwaysPresent(n)
	}
	gone, notYet := now, old
	gone.Set, notYet.Set = rule.False, rule.False
	return removable && !(u.allows(c, gone, old).Is(rule.True) && u.allows(c, now, notYet).Is(rule.True))
}
