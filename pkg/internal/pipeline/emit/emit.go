// Package emit writes a CRD from its trees and their plans. No other package does.
package emit

import (
	"reflect"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// CRD returns the definition with the plans carried out. They are by the index of their version.
func CRD(crd *schema.CRD, plans []plan.Plan) *apiextensionsv1.CustomResourceDefinition {
	return WithoutRules(crd, plans, func(plan.Entry) bool { return false })
}

// WithoutRules is CRD without the rules of some entries.
func WithoutRules(crd *schema.CRD, plans []plan.Plan, leaveOut func(plan.Entry) bool) *apiextensionsv1.CustomResourceDefinition {
	definition := new(*crd.Definition)
	definition.Spec.Versions = slices.Clone(definition.Spec.Versions)
	for i := range definition.Spec.Versions {
		isSame := func(v *schema.Version) bool {
			return v.CustomResourceDefinitionVersion == &crd.Definition.Spec.Versions[i]
		}
		if j := slices.IndexFunc(crd.Versions, isSame); j >= 0 {
			root := schema.Build(crd.Versions[j].Root, newWriter(plans[j], leaveOut).keywordsOf)
			definition.Spec.Versions[i].Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root}
		}
	}
	return definition
}

// Keywords returns what gives a node's own keywords and rules, with a plan carried out. It gives nil for a field that the
// schema does not list.
func Keywords(p plan.Plan) func(*rule.Node) *rule.Schema {
	return newWriter(p, func(plan.Entry) bool { return false }).keywordsOf
}

type celRule = apiextensionsv1.ValidationRule

// writer writes the schema of one version.
type writer struct {
	keywords schema.Overlay
	// added and moved hold the rules that each node gains and loses.
	added, moved map[*rule.Node][]celRule
	// listsName says that some check is about a field of metadata, which the schema must then list.
	listsName bool
}

func newWriter(p plan.Plan, leaveOut func(plan.Entry) bool) writer {
	w := writer{keywords: p.Keywords, added: map[*rule.Node][]celRule{}, moved: map[*rule.Node][]celRule{}}
	for _, e := range p.Entries {
		if e.InPlace && !leaveOut(e) {
			continue
		}
		if !leaveOut(e) {
			w.added[e.Host] = append(w.added[e.Host], e.Rules...)
		}
		if e.Check.InSchema() {
			w.moved[e.Check.Subject] = append(w.moved[e.Check.Subject], *e.Check.CEL)
		}
		w.listsName = w.listsName || isAboutName(e.Check)
	}
	return w
}

func isAboutName(c *lower.Check) bool {
	return c.CEL != nil && c.Subject.Parent == nil && PointsAtName(*c.CEL) || schema.IsMetadata(c.Field().Parent)
}

// PointsAtName reports whether a rule on the root reports its errors at a field of metadata.
func PointsAtName(r celRule) bool { return nameInFieldPath.MatchString(r.FieldPath) }

var nameInFieldPath = regexp.MustCompile(`^(\.metadata|\['metadata'\])[.\[]`)

func (w writer) keywordsOf(n *rule.Node) *rule.Schema {
	// The server honours a bound on the name only if name and generateName are both listed.
	if n.IsField() && !schema.IsListed(n) && !w.listsName {
		return nil
	}
	out := new(*w.keywords.Of(n))
	out.XValidations = w.rules(n)
	return out
}

func (w writer) rules(n *rule.Node) []celRule {
	rules := slices.Clone(n.Schema.XValidations)
	indexOf := func(r celRule) int {
		return slices.IndexFunc(rules, func(other celRule) bool { return reflect.DeepEqual(r, other) })
	}
	for _, r := range w.moved[n] {
		i := indexOf(r)
		rules = slices.Delete(rules, i, i+1)
	}
	for _, r := range w.added[n] {
		if indexOf(r) < 0 {
			rules = append(rules, r)
		}
	}
	return rules
}
