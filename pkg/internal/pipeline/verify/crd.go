// Package verify asks the API server's own code whether it would take a CRD, and traces each refusal to the marker
// that causes it.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
	"github.com/crdcel/crdcel/pkg/rule"
)

// CRD runs the server's validation of a new CRD on the definition that was emitted for crd. Earlier stages have compiled
// every rule, and that is slow, so only the rules that a default must pass are shown to the server again.
func CRD(ctx context.Context, crd *schema.CRD, emitted *apiextensionsv1.CustomResourceDefinition) report.List {
	var problems report.List
	// Conversion shares memory with its input, and defaulting writes only to these two.
	definition := *emitted
	definition.Status = apiextensionsv1.CustomResourceDefinitionStatus{}
	definition.Spec.Conversion = definition.Spec.Conversion.DeepCopy()
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(&definition)
	var internal apiextensions.CustomResourceDefinition
	if err := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&definition, &internal, nil); err != nil {
		problems.Errorf(crd.Pos, diag.CodeInvalidCRD, "the server cannot read the CRD: %v", err)
		return problems
	}
	for _, version := range internal.Spec.Versions {
		// A schema that all versions share has been moved to the top.
		if s, v := cmp.Or(version.Schema, internal.Spec.Validation), crd.Version(version.Name); v != nil && s != nil && s.OpenAPIV3Schema != nil {
			dropRules(s.OpenAPIV3Schema, v.Root, nil)
		}
	}
	for _, refusal := range refusalsOf(ctx, &internal) {
		if !reportedElsewhere(crd, refusal) {
			trace(crd, refusal, &problems)
		}
	}
	return problems
}

// refusalsOf is the server's validation of a new CRD. That panics on some schemas, such as one with a rule below a value
// with no type, and the server then answers with an error too.
func refusalsOf(ctx context.Context, crd *apiextensions.CustomResourceDefinition) (refusals field.ErrorList) {
	defer func() {
		if cause := recover(); cause != nil {
			refusals = field.ErrorList{field.InternalError(field.NewPath("spec"), fmt.Errorf("its validation fails: %v", cause))}
		}
	}()
	return validation.ValidateCustomResourceDefinition(ctx, crd)
}

// dropRules removes the rules of the tree's nodes that no default can meet. values are what the defaults above hold for n.
func dropRules(s *apiextensions.JSONSchemaProps, n *rule.Node, values []any) {
	if s.Default != nil {
		values = append(values, *s.Default)
	}
	if len(values) == 0 {
		s.XValidations = nil
	}
	entries, fields := schema.SplitJSON(values)
	switch n.Kind {
	case rule.List:
		dropRules(s.Items.Schema, n.Elem, entries)
	case rule.Map:
		dropRules(s.AdditionalProperties.Schema, n.Elem, entries)
	default:
		for _, field := range n.Fields {
			if property, isListed := s.Properties[field.Name]; isListed {
				dropRules(&property, field, fields[field.Name])
				s.Properties[field.Name] = property
			}
		}
	}
}

func reportedElsewhere(crd *schema.CRD, refusal *field.Error) bool {
	// Earlier stages have checked the rules on the tree's nodes, and only those.
	_, n, rest := locate(crd, refusal)
	return n != nil && strings.HasPrefix(rest, "x-kubernetes-validations[") ||
		upstream.IsTotalCost(refusal.Detail) ||
		upstream.IsCompileErrorInDefault(refusal.Detail) ||
		// Versions that differ only in their rules look alike here.
		upstream.IsIdenticalSchemas(refusal.Detail) ||
		// Many projects add this annotation later.
		strings.Contains(refusal.Field, apiextensionsv1.KubeAPIApprovedAnnotation) && refusal.Type == field.ErrorTypeRequired ||
		strings.HasPrefix(refusal.Field, "status.storedVersions")
}
