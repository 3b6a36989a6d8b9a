// Package verify asks the API server's own code whether it would take a CRD, and traces each refusal to the marker
// that causes it.
package verify

import (
	"context"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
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
	schemas := []*apiextensions.CustomResourceValidation{internal.Spec.Validation}
	for _, version := range internal.Spec.Versions {
		schemas = append(schemas, version.Schema)
	}
	for _, s := range schemas {
		if s != nil && s.OpenAPIV3Schema != nil {
			dropRules(s.OpenAPIV3Schema, nil)
		}
	}
	for _, refusal := range validation.ValidateCustomResourceDefinition(ctx, &internal) {
		if !reportedElsewhere(refusal) {
			trace(crd, refusal, &problems)
		}
	}
	return problems
}

// dropRules removes the rules that no default can meet. values are what the defaults above hold for this node.
func dropRules(s *apiextensions.JSONSchemaProps, values []any) {
	if s.Default != nil {
		values = append(values, *s.Default)
	}
	if len(values) == 0 {
		s.XValidations = nil
	}
	entries, fields := schema.SplitJSON(values)
	if s.Items != nil && s.Items.Schema != nil {
		dropRules(s.Items.Schema, entries)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		dropRules(s.AdditionalProperties.Schema, entries)
	}
	for name, property := range s.Properties {
		dropRules(&property, fields[name])
		s.Properties[name] = property
	}
}

func reportedElsewhere(refusal *field.Error) bool {
	return strings.Contains(refusal.Field, "x-kubernetes-validations") && !strings.Contains(refusal.Field, "Of[") ||
		upstream.IsTotalCost(refusal.Detail) ||
		upstream.IsCompileErrorInDefault(refusal.Detail) ||
		// Versions that differ only in their rules look alike here.
		upstream.IsIdenticalSchemas(refusal.Detail) ||
		// Many projects add this annotation later.
		strings.Contains(refusal.Field, apiextensionsv1.KubeAPIApprovedAnnotation) && refusal.Type == field.ErrorTypeRequired ||
		strings.HasPrefix(refusal.Field, "status.storedVersions")
}
