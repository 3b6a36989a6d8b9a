package admission

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// policy is a schema.Policy that is ready to run.
type policy struct {
	schema.Policy
	validations []policyValidation
}

type policyValidation struct {
	schema.PolicyRule
	holds compile.PolicyProgram[bool]
	// message is nil if there is no messageExpression.
	message compile.PolicyProgram[string]
}

// PolicyError is the refusal of a policy.
type PolicyError struct {
	Policy, Binding, Message string
}

func (e *PolicyError) Error() string {
	return fmt.Sprintf("ValidatingAdmissionPolicy '%s' with binding '%s' denied request: %s", e.Policy, e.Binding, e.Message)
}

// Bind puts some policies in force, as far as they are for the resource's version.
func (r *Resource) Bind(policies []schema.Policy) error {
	for _, p := range policies {
		if p.Version != r.Kind.Version {
			continue
		}
		bound := policy{Policy: p}
		for _, validation := range p.Validations {
			v, err := newPolicyValidation(validation)
			if err != nil {
				return fmt.Errorf("%s: the policy %s does not compile: %w", report.Where(validation.Pos), p.Name, err)
			}
			bound.validations = append(bound.validations, v)
		}
		r.policies = append(r.policies, bound)
	}
	return nil
}

// WithWarnings returns a copy of the resource that hands the warnings of policies to a function.
func (r *Resource) WithWarnings(warn func(Cause)) *Resource {
	copied := *r
	copied.warn = warn
	return &copied
}

func newPolicyValidation(of schema.PolicyRule) (v policyValidation, err error) {
	v.PolicyRule = of
	if v.holds, err = compile.NewPolicyProgram[bool](of.Expression); err == nil && of.MessageExpression != "" {
		v.message, err = compile.NewPolicyProgram[string](of.MessageExpression)
	}
	return v, err
}

// applyPolicies reports all warnings about a write, and returns its first refusal. old is nil for a create.
func (r *Resource) applyPolicies(ctx context.Context, obj, old map[string]any) error {
	var refusal error
	for _, p := range r.policies {
		for _, v := range p.validations {
			switch message := v.violation(ctx, obj, old); {
			case message == "":
			case p.Warns && r.warn != nil:
				r.warn(CauseIn(message))
			case !p.Warns && refusal == nil:
				refusal = &PolicyError{p.Name, p.Binding, message}
			}
		}
	}
	return refusal
}

// violation returns the message for a write that fails the validation, or "".
func (v policyValidation) violation(ctx context.Context, obj, old map[string]any) string {
	switch holds, err := v.holds(ctx, obj, old); {
	case err != nil:
		return fmt.Sprintf("expression '%s' resulted in error: %v", v.Expression, err)
	case holds:
		return ""
	}
	var detailed string
	if v.message != nil {
		detailed, _ = v.message(ctx, obj, old) // The server too falls back to the plain message.
	}
	detailed = strings.TrimSpace(detailed)
	if len(detailed) > celconfig.MaxEvaluatedMessageExpressionSizeBytes || strings.Contains(detailed, "\n") {
		detailed = ""
	}
	return cmp.Or(detailed, v.Message, "failed expression: "+v.Expression)
}

var startsWithField = regexp.MustCompile(`(?s)^((?:[^\s\[]|\[[^\]]*\])+): (.*)`)

// CauseIn splits a policy's message, which starts with its field unless it is about the whole object.
func CauseIn(message string) Cause {
	if parts := startsWithField.FindStringSubmatch(message); parts != nil {
		return Cause{parts[1], parts[2]}
	}
	return Cause{Message: message}
}
