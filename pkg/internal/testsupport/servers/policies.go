//go:build e2e

package servers

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

const (
	policiesPath = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies"
	bindingsPath = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings"
)

// With implements Server.
func (s *APIServer) With(policies []schema.Policy) testkit.Server {
	if !s.hasPolicies {
		return nil
	}
	with := *s
	with.policies = policies
	return &with
}

// listening returns a copy that keeps the warnings of its last request.
func (s *APIServer) listening() *APIServer {
	listening := *s
	listening.warnings = new([]string)
	return &listening
}

func (s *APIServer) policyWarnings() (causes []admission.Cause) {
	warnings, _ := utilnet.ParseWarningHeaders(*s.warnings) // The server writes no other form.
	for _, warning := range warnings {
		if _, message, isOfPolicy := strings.Cut(warning.Text, "': "); isOfPolicy && strings.Contains(warning.Text, "ValidatingAdmissionPolicy") {
			causes = append(causes, admission.CauseIn(message))
		}
	}
	return causes
}

// installPolicies puts the policies in force for a CRD. One more, for the CRD's own definition, shows when they are.
func (s *APIServer) installPolicies(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition) (remove func(), err error) {
	var names []string
	remove = func() {
		for _, name := range names {
			// A policy that stays only slows the server down.
			_ = s.Call(ctx, http.MethodDelete, bindingsPath+"/"+name, nil, nil)
			_ = s.Call(ctx, http.MethodDelete, policiesPath+"/"+name, nil, nil)
		}
	}
	if s.policies == nil {
		return remove, nil
	}
	install := func(p schema.Policy, of *apiextensionsv1.CustomResourceDefinition) {
		policy, binding := p.Objects(of)
		names = append(names, p.Name)
		err = errors.Join(err, s.Call(ctx, http.MethodPost, policiesPath+"?fieldValidation=Strict", policy, nil),
			s.Call(ctx, http.MethodPost, bindingsPath+"?fieldValidation=Strict", binding, nil))
	}
	for _, p := range s.policies {
		install(p, crd)
	}
	definitions, name := &apiextensionsv1.CustomResourceDefinition{}, fmt.Sprintf("probe-%x", sha256.Sum256([]byte(crd.Name)))
	definitions.Spec.Group, definitions.Spec.Names.Plural = apiextensionsv1.GroupName, "customresourcedefinitions"
	install(schema.Policy{Name: name, Binding: name, Version: "v1", Warns: true, Validations: []schema.PolicyRule{
		{Expression: fmt.Sprintf("object.metadata.name != '%s'", crd.Name), Message: "in force"},
	}}, definitions)
	if err != nil {
		return remove, fmt.Errorf("the server refuses a policy: %w", err)
	}
	return remove, until(ctx, func() bool {
		listening := s.listening()
		_ = listening.Call(ctx, http.MethodPatch, CRDsPath+"/"+crd.Name+"?dryRun=All", struct{}{}, nil) // Only its warning matters.
		return listening.policyWarnings() != nil
	})
}
