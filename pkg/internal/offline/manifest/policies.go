package manifest

import (
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// policyDocument is a ValidatingAdmissionPolicy with the place that it was read from.
type policyDocument struct {
	admissionv1.ValidatingAdmissionPolicy
	document Document
}

// addPolicy keeps a document that is a policy or a binding.
func (c *Collection) addPolicy(d Document, problems *report.List) {
	own := headerOf(d.Object)
	if !strings.HasPrefix(own.apiVersion, admissionv1.GroupName+"/") {
		return
	}
	var err error
	switch own.kind {
	case "ValidatingAdmissionPolicy":
		c.policies = append(c.policies, policyDocument{document: d})
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(d.Object, &c.policies[len(c.policies)-1].ValidatingAdmissionPolicy)
	case "ValidatingAdmissionPolicyBinding":
		c.bindings = append(c.bindings, admissionv1.ValidatingAdmissionPolicyBinding{})
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(d.Object, &c.bindings[len(c.bindings)-1])
	}
	// Only crdcel's own matter, and another may be a template.
	annotations := (&unstructured.Unstructured{Object: d.Object}).GetAnnotations()
	if err != nil && annotations[schema.PolicyAnnotation] != "" {
		problems.Errorf(d.Pos(""), diag.CodeLoad, "cannot read the %s: %v", own.kind, err)
	}
}

// Finish returns the CRDs, each with crdcel's policies for it. passedOver says why each other policy is not applied.
func (c *Collection) Finish() (crds []*schema.CRD, passedOver []string) {
	for _, p := range c.policies {
		if why := c.bind(p); why != "" {
			where := report.Where(p.document.Pos(""))
			passedOver = append(passedOver, fmt.Sprintf("%s: the policy %s is not applied, because %s", where, p.Name, why))
		}
	}
	return c.crds, passedOver
}

// bind gives a policy to its CRD, once for each of its bindings. Otherwise it says why it cannot.
func (c *Collection) bind(p policyDocument) (why string) {
	name := p.Annotations[schema.PolicyAnnotation]
	i := slices.IndexFunc(c.crds, func(crd *schema.CRD) bool { return crd.Definition.Name == name })
	switch {
	case name == "":
		return "crdcel did not generate it"
	case i < 0:
		return "its CRD " + name + " is not there"
	}
	crd := c.crds[i]
	read := schema.Policy{Name: p.Name, Version: p.versionOf(crd)}
	if read.Version == "" {
		return "what it matches has been edited"
	}
	for i, v := range p.Spec.Validations {
		read.Validations = append(read.Validations, schema.PolicyRule{
			Pos:        p.document.Pos(fmt.Sprintf("spec.validations[%d]", i)),
			Expression: v.Expression, Message: v.Message, MessageExpression: v.MessageExpression,
		})
	}
	why = "it has no binding that warns or denies for all objects"
	for _, binding := range c.bindings {
		actions := binding.Spec.ValidationActions
		read.Binding, read.Warns = binding.Name, slices.Contains(actions, admissionv1.Warn)
		acts := read.Warns || slices.Contains(actions, admissionv1.Deny)
		if acts && binding.Spec.PolicyName == p.Name && matchesAll(binding.Spec.MatchResources) {
			crd.Policies, why = append(crd.Policies, read), ""
		}
	}
	return why
}

// versionOf returns the version of a CRD whose writes the policy matches as crdcel's policies do, or "".
func (p policyDocument) versionOf(crd *schema.CRD) string {
	matching := p.Spec.MatchConstraints.DeepCopy()
	hasOtherInputs := len(p.Spec.MatchConditions)+len(p.Spec.Variables) > 0 || p.Spec.ParamKind != nil
	if matching == nil || len(matching.ResourceRules) != 1 || hasOtherInputs {
		return ""
	}
	got := matching.ResourceRules[0]
	got.Scope, matching.ResourceRules = nil, nil // A cluster fills in the scope.
	for _, v := range crd.Definition.Spec.Versions {
		generated, _ := schema.Policy{Version: v.Name}.Objects(crd.Definition)
		want := generated.Spec.MatchConstraints
		if equality.Semantic.DeepEqual(got, want.ResourceRules[0]) && ptr.Equal(matching.MatchPolicy, want.MatchPolicy) && matchesAll(matching) {
			return v.Name
		}
	}
	return ""
}

// matchesAll reports whether no selector or rule narrows what is matched.
func matchesAll(m *admissionv1.MatchResources) bool {
	return m == nil || m.NamespaceSelector.Size()+m.ObjectSelector.Size()+len(m.ResourceRules)+len(m.ExcludeResourceRules) == 0
}
