package policy

import (
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/equality"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// rules returns what must hold for a new object and for an update, as rules for the root of a CRD. It reports a check that
// no policy can state.
func (p *planner) rules(c *lower.Check) (onCreate, onUpdate rule.Expr, isStated bool) {
	switch {
	case c.IsBroken():
		return onCreate, onUpdate, false
	case c.OnlyKeywords && c.Subject.Kind != rule.Time:
		p.refuse(c, diag.CodeInvalidMarker, "only a keyword can check %s, and a policy has none", c.Subject)
		return onCreate, onUpdate, false
	case c.CEL != nil && c.CEL.OptionalOldSelf != nil:
		p.refuse(c, diag.CodeInvalidMarker, "a policy has no optionalOldSelf")
		return onCreate, onUpdate, false
	case c.Holds != nil && c.Warns:
		return c.HoldsOn(p.Root), c.HoldsOn(p.Root), true
	case c.Holds == nil && c.Update == nil:
		c = asUpdate(c)
	}
	comparison := c.Comparison(p.Root)
	comparison.IsInPolicy = true
	for precision := range equality.Precisions {
		eq := equality.NewBuilder(comparison, equality.Options{Bounds: p.bounds, Precision: precision})
		if c.Update != nil {
			onCreate, onUpdate = rule.True, c.AllowsUpdate(eq, p.Root)
		} else {
			// The guard stays under ratchet=false, since a stored object must be able to lose its finalizers.
			_, onUpdate = c.GuardPair(eq, p.Root)
			onCreate = c.HoldsOn(p.Root)
		}
		switch {
		case eq.NeedsBound:
			p.refuse(c, diag.CodeCELCost, "before Kubernetes %s, this needs a bound on %s", kube.TwoVariableMacros.Since, c.Subject).
				Fix = "add " + schema.StockMarker("maxItems", false)
			return onCreate, onUpdate, false
		case eq.GaveUp():
			continue
		case precision > 0:
			p.problems.Warnf(c.Source.Pos, diag.CodeWeakRatchet, "%s: %s is so large that parts of it are compared as stored, "+
				"so a Go client's rewriting can count as a change", c.Marker.Name(), c.Subject)
		}
		break
	}
	return onCreate, onUpdate, true
}

// asUpdate returns the check of a hand-written rule that mentions oldSelf. The server runs that where both values are set.
func asUpdate(c *lower.Check) *lower.Check {
	update := new(*c.Check)
	update.Update = func(change rule.Change) rule.Expr {
		old := syntax.NewVariable()
		written := celexpr.TreeOf(celexpr.Written(c.Written.Substitute("oldSelf", old), change.New.Expr))
		allowed := celexpr.ExprOf(written.Substitute(old.Name, celexpr.TreeOf(change.Old.Expr)))
		if !c.Warns {
			// Else the rule could refuse the removal of a finalizer.
			allowed = rule.Or(change.Same(change.New.Known(), change.Old.Known()), allowed)
		}
		return rule.Or(rule.Not(change.Old.Set), rule.Not(change.New.Set), allowed)
	}
	return lower.New(c.Version, update)
}
