package testkit

import (
	"context"
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
)

// Install runs the server's whole validation of a new CRD, without the short cuts that crdcel takes.
func Install(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the server panics: %v", cause)
		}
	}()
	defaulted := crd.DeepCopy()
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(defaulted)
	var internal apiextensions.CustomResourceDefinition
	if err := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(defaulted, &internal, nil); err != nil {
		return err
	}
	return validation.ValidateCustomResourceDefinition(ctx, &internal).ToAggregate()
}
