// Package policy writes the checks that no CRD can state as the validations of ValidatingAdmissionPolicies.
//
// Each is the rule that lower gives for the root of the object. schemaless.go then mends what a policy reads otherwise than a
// CRD does, because it has no schema.
package policy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/equality"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Validation is a check as a policy states it.
type Validation struct {
	Check *lower.Check
	schema.PolicyRule
}

// Plan is the validations of one version.
type Plan []Validation

type planner struct {
	*schema.Version
	bounds   schema.Bounded
	compiler *compile.Compiler
	problems report.List
	// cost is that of all validations on a full object.
	cost uint64
}

// Version returns the validations for those checks of a version that its CRD's plan has left.
func Version(crd *schema.CRD, v *schema.Version, planned plan.Plan, compiler *compile.Compiler) (Plan, report.List) {
	p := &planner{Version: v, bounds: schema.Bounded{Overlay: planned.Keywords}, compiler: compiler}
	var all Plan
	for _, c := range planned.ForPolicies {
		if c.Field() == v.Root.Field("metadata").Field("namespace") && crd.Definition.Spec.Scope == apiextensionsv1.ClusterScoped {
			p.refuse(c, diag.CodeInvalidMarker, "%s is cluster-scoped, and so has no namespace", crd.Definition.Spec.Names.Kind)
		} else if validation, isStated := p.validation(c); isStated {
			all = append(all, Validation{c, validation})
		}
	}
	if p.cost > compile.ObjectBudget && !slices.ContainsFunc(p.problems, func(d diag.Diagnostic) bool { return d.Code == diag.CodeCELCost }) {
		p.problems.Warnf(all[0].Check.Source.Pos, diag.CodeCELCost,
			"on a full object, the validations of the policy together can pass the server's limit").Fix = lowerBounds
	}
	return all, p.problems
}

const lowerBounds = "lower the bounds of the lists, maps and strings that the markers read"

func (p *planner) refuse(c *lower.Check, code diag.Code, format string, args ...any) *diag.Diagnostic {
	return p.problems.Errorf(c.Source.Pos, code, "%s: %s", c.Marker.Name(), fmt.Sprintf(format, args...))
}

func (p *planner) validation(c *lower.Check) (validation schema.PolicyRule, isStated bool) {
	onCreate, onUpdate, isStated := p.rules(c)
	if !isStated {
		return validation, false
	}
	prefix := ""
	if at := c.ReportedAt(p.Root); at != p.Root {
		prefix = at.String() + ": "
	}
	refusal, translation := c.Refusal(p.Root), newTranslation(p.Root)
	if c.OnlyKeywords {
		translation.parses(c.Subject)
	}
	validation = schema.PolicyRule{
		Pos: c.Source.Pos, Expression: translation.expression(p.Version, onCreate, onUpdate), Message: prefix + strings.TrimSpace(refusal.Message),
	}
	cost := p.costOf(c, onUpdate)
	// The server evaluates the message of a validation that passes too.
	if detail, isKnown := detailOf(c, refusal, onCreate, onUpdate); isKnown && 2*cost <= compile.RunBudget {
		validation.MessageExpression, cost = translation.text(rule.Sum(rule.Quote(prefix), detail)), 2*cost
	}
	if p.cost = compile.Add(p.cost, cost); cost > compile.RunBudget {
		p.problems.Warnf(c.Source.Pos, diag.CodeCELCost, "%s: on a full object, the policy's validation of %s can pass the server's limit "+
			"on cost, and then fails for a valid one", c.Marker.Name(), c.Field()).Fix = lowerBounds
	}
	for _, text := range []string{validation.Expression, cmp.Or(validation.MessageExpression, "''")} {
		if err := compile.CheckPolicy(text, c.Release); err != nil && !c.IsBroken() {
			p.refuse(c, diag.CodeCELCompile, "a policy, which has no schema, cannot compile this: %v", err)
		}
	}
	return validation, validation.Expression != rule.True.String()
}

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
		return rule.Or(rule.Not(change.Old.Set), rule.Not(change.New.Set), allowed)
	}
	return lower.New(c.Version, update)
}

// detailOf returns an expression for a message that says more than the plain one.
func detailOf(c *lower.Check, refusal apiextensionsv1.ValidationRule, onCreate, onUpdate rule.Expr) (message rule.Expr, isKnown bool) {
	if refusal.MessageExpression != "" && c.Holds != nil {
		return rule.Term(refusal.MessageExpression), true
	}
	message, isKnown = c.DetailedMessage(c.Version.Root, onUpdate)
	if ofNew, isKnownOfNew := c.DetailedMessage(c.Version.Root, onCreate); isKnown && isKnownOfNew {
		message = byOperation(ofNew, message)
	}
	return message, isKnown
}

// costOf returns the most that a rule costs within the bounds that the author declared. A policy has the same prices as a CRD.
// There are no such bounds on metadata, for which it is 0.
func (p *planner) costOf(c *lower.Check, e rule.Expr) uint64 {
	at := compile.Target{Node: p.Root, Release: max(kube.Libraries, c.Release), Overlay: plan.Modestly(p.bounds)}
	return p.compiler.Compile(at, apiextensionsv1.ValidationRule{Rule: e.String()}).OnceCost
}

// Policies returns the validations as a policy that refuses and one that warns, as far as there are any.
func (p Plan) Policies(crd, version string) []schema.Policy {
	var policies []schema.Policy
	for _, action := range []string{"deny", "warn"} {
		name := nameOf(crd, "."+version+"."+action)
		policy := schema.Policy{Name: name, Binding: name, Version: version, Warns: action == "warn"}
		for _, v := range p {
			if v.Check.Warns == policy.Warns {
				policy.Validations = append(policy.Validations, v.PolicyRule)
			}
		}
		if policy.Validations != nil {
			policies = append(policies, policy)
		}
	}
	return policies
}

// nameOf returns the name of a CRD with a suffix. Where that is too long, a hash stands for the end of the CRD's name.
func nameOf(crd, suffix string) string {
	if len(crd+suffix) <= validation.DNS1123SubdomainMaxLength {
		return crd + suffix
	}
	suffix = fmt.Sprintf("-%.5x%s", sha256.Sum256([]byte(crd)), suffix)
	return strings.TrimRight(crd[:validation.DNS1123SubdomainMaxLength-len(suffix)], ".") + suffix
}
