package migrate

import (
	"cmp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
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
	// conditions are its CEL.
	conditions []celexpr.Rule
	// reasons are those of its errors.
	reasons []apiextensionsv1.FieldValueErrorReason
	// movesUp says that its rule would stand above the hand-written one.
	movesUp bool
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
		lowered := lower.New(u.version, c)
		m.conditions, m.reasons = append(m.conditions, c.Conditions...), append(m.reasons, c.Reason)
		m.movesUp = m.movesUp || !schema.Contains(u.Subject, lowered.Lowest)
		if m.fixedAtCreation = m.fixedAtCreation || c.FixedAtCreation; c.Update == nil {
			holds = rule.And(holds, lowered.HoldsOn(host))
			continue
		}
		now, old := celexpr.Self(host), celexpr.OldSelf(host)
		holds = rule.And(holds, u.allows(c, now, old))
		m.reachesFurther = m.reachesFurther || u.constrainsAbsence(c, now, old) || u.takesZeroForRemoval(c)
	}
	m.plain = celexpr.RuleOf(host, withoutOverflowTests(celexpr.TreeOf(holds)))
	return m, !holds.Is(rule.True) && !holds.Is(rule.False)
}

func (u use) reportsAlike(c *resolve.Check) bool {
	sameField := u.CEL.FieldPath == "" ||
		schema.Contains(u.Subject, c.Field()) && strings.TrimPrefix(u.CEL.FieldPath, ".") == c.Field().PathFrom(u.Subject)
	return sameField && (u.CEL.Reason == nil || *u.CEL.Reason == cmp.Or(c.Reason, apiextensionsv1.FieldValueInvalid))
}

// withoutOverflowTests takes out what keeps a marker from parsing a duration of more than a century. No hand-written rule has that,
// and no API means to take one.
func withoutOverflowTests(e *syntax.Expr) *syntax.Expr {
	return celexpr.Scope{}.Rewrite(e, func(inner *syntax.Expr, _ celexpr.Scope) *syntax.Expr {
		isOverflowTest := func(term *syntax.Expr) bool {
			return term.Function() == "matches" && term.Operands[len(term.Operands)-1].Value == rule.NoOverflowPattern
		}
		if inner.Function() == syntax.Or && isOverflowTest(inner.Operands[0]) && len(inner.Operands) == 2 {
			return syntax.NewLiteral(true)
		}
		return nil
	})
}
