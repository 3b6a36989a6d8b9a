package admission

import (
	"context"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Validator holds values to one schema: that of an object, or of any part of one. It is safe for concurrent use.
type Validator struct {
	structural *structuralschema.Structural
	keywords   validation.SchemaValidator
	// rules are compiled on first use. They are nil if the schema has none.
	rules func() *cel.Validator
}

// NewValidator prepares the schema of a part of an object, as a release reads it.
func NewValidator(s *rule.Schema, release kube.Release) (*Validator, error) {
	return newValidator(s, release, s.XEmbeddedResource)
}

func newValidator(s *rule.Schema, release kube.Release, isResource bool) (*Validator, error) {
	props := &apiextensions.JSONSchemaProps{}
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(s.DeepCopy(), props, nil); err != nil {
		return nil, err
	}
	structural, err := structuralschema.NewStructural(props)
	if err != nil {
		return nil, err
	}
	v := &Validator{structural: structural}
	v.rules = sync.OnceValue(func() *cel.Validator { return cel.NewValidator(v.structural, isResource, celconfig.PerCallLimit) })
	v.keywords, err = newKeywordValidator(props, release)
	return v, err
}

// PassesKeywords reports whether a value, given as decoded JSON, is valid but for the rules.
func (v *Validator) PassesKeywords(value any) bool { return v.keywords.Validate(value).IsValid() }

// Refusals returns why a new value at a path is refused: by keywords, or else by rules.
func (v *Validator) Refusals(ctx context.Context, path string, value any) []Cause {
	errs := validation.ValidateCustomResource(field.NewPath(path), value, v.keywords)
	if len(errs) == 0 {
		errs = v.runRules(ctx, field.NewPath(path), value, nil)
	}
	var causes []Cause
	for _, err := range errs {
		causes = append(causes, Cause{err.Field, err.ErrorBody()})
	}
	return sorted(causes)
}

// Fails reports whether a rule, by itself, refuses a new value of its node. The value is decoded JSON.
func Fails(ctx context.Context, r celexpr.Rule, value any) bool {
	inputs := r.Inputs()
	alone := schema.Build(r.Node, func(n *rule.Node) *rule.Schema {
		if n != r.Node && n.IsField() && !inputs.Reach(n, celexpr.Crossed) {
			return nil
		}
		keywords := *n.Schema
		keywords.XValidations = nil
		return &keywords
	})
	alone.XValidations = apiextensionsv1.ValidationRules{{Rule: r.Text}}
	v, err := NewValidator(alone, kube.Libraries)
	return err == nil && schema.HasType(r.Node) && len(v.runRules(ctx, nil, value, nil)) > 0
}

func (v *Validator) runRules(ctx context.Context, path *field.Path, value, old any, options ...cel.Option) field.ErrorList {
	errs, _ := v.rules().Validate(ctx, path, v.structural, value, old, celconfig.RuntimeCELCostBudget, options...)
	return errs
}
