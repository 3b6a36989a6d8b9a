package admission

import (
	"errors"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/crdserverscheme"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	"k8s.io/apiserver/pkg/registry/rest"
)

type strategies struct {
	main   rest.RESTCreateUpdateStrategy
	status rest.RESTUpdateStrategy
}

// prepare does the part of the set-up that can fail, and returns the part that is slow.
func (r *Resource) prepare(v apiextensionsv1.CustomResourceDefinitionVersion) (func() strategies, error) {
	if v.Schema == nil || v.Schema.OpenAPIV3Schema == nil {
		return nil, errors.New("there is no schema")
	}
	var version apiextensions.CustomResourceDefinitionVersion
	if err := apiextensionsv1.Convert_v1_CustomResourceDefinitionVersion_To_apiextensions_CustomResourceDefinitionVersion(v.DeepCopy(), &version, nil); err != nil {
		return nil, err
	}
	schema := version.Schema.OpenAPIV3Schema
	structural, err := structuralschema.NewStructural(schema)
	if err != nil {
		return nil, err
	}
	r.structural = structural.DeepCopy()
	if err := defaulting.PruneDefaults(r.structural); err != nil {
		return nil, err
	}
	validator, _, err := validation.NewSchemaValidator(schema)
	if err != nil {
		return nil, err
	}
	if status, declared := schema.Properties["status"]; declared && r.HasStatus {
		if r.statusValidator, _, err = validation.NewSchemaValidator(&status); err != nil {
			return nil, err
		}
	}
	var subresources apiextensions.CustomResourceSubresources
	if version.Subresources != nil {
		subresources = *version.Subresources
	}
	return func() strategies {
		main := customresource.NewStrategy(crdserverscheme.NewUnstructuredObjectTyper(), r.Namespaced, r.Kind,
			validator, r.statusValidator, r.structural, subresources.Status, subresources.Scale, v.SelectableFields)
		return strategies{main: main, status: customresource.NewStatusStrategy(main)}
	}, nil
}
