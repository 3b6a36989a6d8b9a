// Package lint warns about CRDs that install, but do not do what their author meant. Each check is silent where it is
// in doubt, because false alarms make people turn a linter off.
package lint

import (
	"context"
	"slices"

	"github.com/google/cel-go/common/ast"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Options say what to check.
type Options struct {
	// MinKube overrides the packages' version floor, unless it is 0.
	MinKube kube.Release
	// Enabled are the warnings that are off by default, and were asked for.
	Enabled []diag.Code
}

// CRD checks a CRD, given the plans of its versions and the definition that was emitted from them.
func CRD(ctx context.Context, crd *schema.CRD, plans []plan.Plan, emitted *apiextensionsv1.CustomResourceDefinition, options Options) report.List {
	var problems report.List
	for i, v := range crd.Versions {
		checkVersion(v, plans[i], &problems)
		planned := plannedVersion{Version: v, Plan: plans[i], floor: resolve.Floor(v, options.MinKube), problems: &problems}
		planned.check()
		if len(options.Enabled) > 0 {
			newProber(ctx, planned, emitted).check(options.Enabled)
		}
	}
	checkVersionsAgree(crd, plans, &problems)
	checkSize(crd, emitted, &problems)
	return problems
}

// written is a rule that compiles, as a person wrote it.
type written struct {
	celexpr.Rule
	source *schema.Span
	// isCondition says that it is no rule, but an if= or where=.
	isCondition bool
}

// caret returns where an expression of the rule stands in its source.
func (w written) caret(e ast.Expr) diag.Position { return w.source.InString(w.Text, w.Tree.Offset(e)) }

// among returns the rule with its message, as it is among those of its node.
func (w written) among(rules []apiextensionsv1.ValidationRule) apiextensionsv1.ValidationRule {
	if i := slices.IndexFunc(rules, func(r apiextensionsv1.ValidationRule) bool { return r.Rule == w.Text }); i >= 0 {
		return rules[i]
	}
	return apiextensionsv1.ValidationRule{}
}

func (w written) walk(visit func(ast.Expr, celexpr.Scope)) {
	celexpr.On(w.Node).Walk(w.Tree.Root(), visit)
}

func checkVersion(v *schema.Version, p plan.Plan, problems *report.List) {
	byNode := map[*rule.Node][]written{}
	emitted := map[*rule.Node][]apiextensionsv1.ValidationRule{}
	for _, e := range p.Entries {
		emitted[e.Host] = append(emitted[e.Host], e.Rules...)
		// A condition may be the guard that the rule itself lacks.
		if c := e.Check; c.Written != nil && !c.Path.Has(schema.Filter) {
			r := celexpr.Rule{Node: c.Subject, Text: c.CEL.Rule, Tree: c.Written, OptionalOldSelf: isOptional(*c.CEL)}
			byNode[c.Subject] = append(byNode[c.Subject], written{Rule: r, source: c.Source})
		}
		for _, condition := range e.Check.Conditions {
			w := written{Rule: condition, source: e.Check.Source, isCondition: true}
			checkReads(w, nil, problems)
			checkQuantities(w, problems)
		}
	}
	for n := range v.Nodes() {
		checkScalarMarkers(v, n, problems)
		for _, w := range byNode[n] {
			checkReads(w, byNode[n], problems)
			checkTransition(v, w, emitted, problems)
			checkQuantities(w, problems)
			checkCreate(w, emitted[n], problems)
		}
	}
}

func isOptional(r apiextensionsv1.ValidationRule) bool {
	return r.OptionalOldSelf != nil && *r.OptionalOldSelf
}
