// Package policy writes the checks that no CRD can state as the validations of ValidatingAdmissionPolicies.
//
// Each is the rule that lower gives for the root of the object. schemaless.go then mends what a policy reads otherwise than a
// CRD does, because it has no schema.
package policy

import (
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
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
		isNamespace := c.Field().Name == "namespace" && schema.IsMetadata(c.Field().Parent)
		if isNamespace && crd.Definition.Spec.Scope == apiextensionsv1.ClusterScoped {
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

const lowerBounds = "give the lists, maps and strings that it reads a lower MaxItems, MaxProperties or MaxLength"

func (p *planner) refuse(c *lower.Check, code diag.Code, format string, args ...any) *diag.Diagnostic {
	return p.problems.Errorf(c.Source.Pos, code, "%s: %s", c.Marker.Name(), fmt.Sprintf(format, args...))
}

func (p *planner) validation(c *lower.Check) (validation schema.PolicyRule, isStated bool) {
	onCreate, onUpdate, isStated := p.rules(c)
	if !isStated {
		return validation, false
	}
	prefix, refusal, translation := p.prefixOf(c), c.Refusal(p.Root), &translation{root: p.Root}
	if c.OnlyKeywords {
		translation.parses(c.Subject)
	}
	validation = schema.PolicyRule{
		Pos: c.Source.Pos, Expression: translation.expression(p.Version, onCreate, onUpdate),
		Message: prefix + strings.TrimSpace(refusal.Message),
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
	if c.IsHandWritten() && translation.unknown != nil {
		p.refuse(c, diag.CodeCELCompile, "a policy has no schema, and crdcel cannot tell which field %s is", translation.unknown[0]).
			Fix = "reach it from self by names and macros alone; for a list that may be absent, write !has(self.list) || self.list.all(...)"
	}
	if c.Holds == nil && p.UnderStatus(c.Field()) {
		p.problems.Warnf(c.Source.Pos, diag.CodePointlessMarker, "%s: only a write to /status can change %s, and no policy sees that",
			c.Marker.Name(), c.Field())
	}
	for _, text := range []string{validation.Expression, validation.MessageExpression} {
		if text == "" {
			continue
		}
		if err := compile.CheckPolicy(text, c.Release); err != nil {
			p.refuse(c, diag.CodeCELCompile, "a policy, which has no schema, cannot compile this: %v", err)
		}
	}
	return validation, validation.Expression != rule.True.String()
}

// prefixOf returns the start of a check's messages, which names the field: "spec.size: ".
func (p *planner) prefixOf(c *lower.Check) string {
	at := c.ReportedAt(p.Root)
	path := at.PathFrom(nil)
	if c.CEL != nil && at == c.Field() {
		path = strings.TrimPrefix(path+c.CEL.FieldPath, ".")
	}
	if path == "" {
		return ""
	}
	return path + ": "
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
	if c.Pairwise {
		at.Overlay = p.bounds // Comparing every two items soon does reach the estimate.
	}
	return p.compiler.Compile(at, apiextensionsv1.ValidationRule{Rule: e.String()}).OnceCost
}
