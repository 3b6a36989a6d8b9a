package lint

import (
	"context"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// prober runs the checks that are off by default. They try values on the server's own validators, which is slow.
type prober struct {
	plannedVersion
	ctx     context.Context
	emitted *rule.Schema
	// undecodable holds the fields that have that warning. One of an imported type may hold hundreds of values.
	undecodable map[*schema.Decl]bool
}

func newProber(ctx context.Context, v plannedVersion, emitted *apiextensionsv1.CustomResourceDefinition) prober {
	i := slices.IndexFunc(emitted.Spec.Versions, func(other apiextensionsv1.CustomResourceDefinitionVersion) bool { return other.Name == v.Name })
	return prober{v, ctx, emitted.Spec.Versions[i].Schema.OpenAPIV3Schema, map[*schema.Decl]bool{}}
}

func (p prober) check(enabled []diag.Code) {
	for code, check := range map[diag.Code]func(*rule.Node){
		diag.CodeUndecodable: p.checkDecodable, diag.CodeZeroRefused: p.checkZero, diag.CodeUncheckedIntegers: p.checkIntegers,
	} {
		if slices.Contains(enabled, code) {
			for n := range p.Nodes() {
				check(n)
			}
		}
	}
	if slices.Contains(enabled, diag.CodeRoundTrip) {
		for _, e := range p.Entries {
			p.checkComparisons(e.Check)
			p.checkItemPresence(e)
		}
	}
}

// schemaOf returns what was emitted for a node.
func (p prober) schemaOf(n *rule.Node) rule.Schema {
	s := *p.emitted
	for _, step := range schema.PathTo(n) {
		switch step.Kind {
		case schema.Field:
			s = s.Properties[step.Node.Name]
		case schema.Items:
			s = *s.Items.Schema
		default:
			s = *s.AdditionalProperties.Schema
		}
	}
	return s
}

// refusals returns why the floor refuses a new value of a node, given as decoded JSON. It does not run the rules above
// the node. A schema that the server cannot read refuses nothing; that has been reported.
func (p prober) refusals(n *rule.Node, value any) field.ErrorList {
	emitted := p.schemaOf(n)
	if emitted.Type == "integer" && !p.Floor.Has(kube.NumberFormats) {
		emitted.Format = ""
	}
	var internal apiextensions.JSONSchemaProps
	if apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&emitted, &internal, nil) != nil {
		return nil
	}
	validator, _, err := validation.NewSchemaValidator(&internal)
	if err != nil {
		return nil
	}
	path := field.NewPath(n.String())
	if refusals := validation.ValidateCustomResource(path, value, validator); len(refusals) > 0 {
		return refusals
	}
	structural, err := structuralschema.NewStructural(&internal)
	if err != nil {
		return nil
	}
	refusals, _ := cel.NewValidator(structural, false, celconfig.PerCallLimit).Validate(p.ctx, path, structural, value, nil, celconfig.RuntimeCELCostBudget)
	return refusals
}

func (p prober) accepts(n *rule.Node, value any) bool { return len(p.refusals(n, value)) == 0 }
