package schema

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdcel/crdcel/pkg/diag"
)

// PolicyAnnotation marks a policy as crdcel's. Its value is the name of the CRD that the policy is for.
const PolicyAnnotation = "crdcel/crd"

// Policy is a ValidatingAdmissionPolicy of crdcel's, with its binding. It judges the creates and updates of one version of a
// CRD, and no write to a subresource.
type Policy struct {
	Name, Binding, Version string
	// Warns says that a violation is accepted with a warning. Otherwise it is refused.
	Warns       bool
	Validations []PolicyRule
}

// PolicyRule is one validation of a policy.
type PolicyRule struct {
	Pos                                    diag.Position
	Expression, Message, MessageExpression string
}

// Objects returns the policy and its binding as a cluster holds them.
func (p Policy) Objects(
	crd *apiextensionsv1.CustomResourceDefinition,
) (*admissionv1.ValidatingAdmissionPolicy, *admissionv1.ValidatingAdmissionPolicyBinding) {
	apiVersion, annotations := admissionv1.SchemeGroupVersion.String(), map[string]string{PolicyAnnotation: crd.Name}
	policy := &admissionv1.ValidatingAdmissionPolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: apiVersion, Kind: "ValidatingAdmissionPolicy"},
		ObjectMeta: metav1.ObjectMeta{Name: p.Name, Annotations: annotations},
		Spec: admissionv1.ValidatingAdmissionPolicySpec{
			FailurePolicy: new(admissionv1.Fail),
			MatchConstraints: &admissionv1.MatchResources{
				// By default, the policy would also judge the writes through the other versions.
				MatchPolicy: new(admissionv1.Exact),
				ResourceRules: []admissionv1.NamedRuleWithOperations{{RuleWithOperations: admissionv1.RuleWithOperations{
					Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
					Rule: admissionv1.Rule{
						APIGroups: []string{crd.Spec.Group}, APIVersions: []string{p.Version}, Resources: []string{crd.Spec.Names.Plural},
					},
				}}},
			},
		},
	}
	action, reason := admissionv1.Deny, new(metav1.StatusReasonInvalid)
	if p.Warns {
		action, reason = admissionv1.Warn, nil
	}
	for _, r := range p.Validations {
		policy.Spec.Validations = append(policy.Spec.Validations,
			admissionv1.Validation{Expression: r.Expression, Message: r.Message, MessageExpression: r.MessageExpression, Reason: reason})
	}
	return policy, &admissionv1.ValidatingAdmissionPolicyBinding{
		TypeMeta:   metav1.TypeMeta{APIVersion: apiVersion, Kind: "ValidatingAdmissionPolicyBinding"},
		ObjectMeta: metav1.ObjectMeta{Name: p.Binding, Annotations: annotations},
		Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
			PolicyName: p.Name, ValidationActions: []admissionv1.ValidationAction{action},
		},
	}
}
