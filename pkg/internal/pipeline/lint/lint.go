// Package lint warns about CRDs that install, but do not do what their author meant. Each check is silent where it is
// in doubt, because false alarms make people turn a linter off.
package lint

import (
	"strings"

	"github.com/google/cel-go/common/ast"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// CRD checks a CRD, given the plans of its versions and the definition that was emitted from them.
func CRD(crd *schema.CRD, plans []plan.Plan, emitted *apiextensionsv1.CustomResourceDefinition) report.List {
	var problems report.List
	for i, v := range crd.Versions {
		checkVersion(v, plans[i], &problems)
		checkPaths(v, &problems)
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
			checkTransition(w, emitted, problems)
			checkQuantities(w, problems)
		}
	}
}

func isOptional(r apiextensionsv1.ValidationRule) bool {
	return r.OptionalOldSelf != nil && *r.OptionalOldSelf
}

// checkScalarMarkers warns about a keyword that is meant for the items of a list, but stands on the list.
func checkScalarMarkers(v *schema.Version, n *rule.Node, problems *report.List) {
	if n.Elem == nil {
		return
	}
	for _, k := range v.Origin(n).Keywords() {
		var effect string
		switch {
		case k.Name == "enum" && len(n.Schema.Enum) > 0 && !strings.ContainsAny(string(n.Schema.Enum[0].Raw[:1]), "[{"):
			effect = "so every value is refused"
		case k.Name == "format" && n.Schema.Format != "":
			effect = "so it checks nothing"
		default:
			continue
		}
		d := problems.Warnf(k.Pos, diag.CodeScalarMarker, "the %s is on the %s %s itself and not on what that holds, %s", k.Name, n.Kind, n, effect)
		switch {
		case v.Package == nil:
			d.Fix = "move it into the schema of the items or values"
		case n.Kind == rule.List:
			d.Fix = "write " + k.ForItems()
		default:
			d.Fix = "move it to the type of the values, or write +cel:values:" + k.Name
		}
	}
}
