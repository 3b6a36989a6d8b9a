// Package verify asks the API server's own code whether it would take a CRD, and traces each refusal to the marker
// that causes it.
package verify

import (
	"context"
	"fmt"
	"reflect"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Verifier remembers the server's last answers, since an edit of the sources leaves most CRDs as they were. It is safe for concurrent
// use. A nil one remembers nothing.
type Verifier struct {
	mu sync.Mutex
	// recent holds, by the name of a CRD, up to two answers: feature gates give it two forms.
	recent map[string][]answer
}

type answer struct {
	definition *apiextensions.CustomResourceDefinition
	refusals   field.ErrorList
}

// CRD runs the server's validation of a new CRD on the definition that was emitted for crd.
func (v *Verifier) CRD(ctx context.Context, crd *schema.CRD, emitted *apiextensionsv1.CustomResourceDefinition) report.List {
	var problems report.List
	// Conversion shares memory with its input, and defaulting writes only to these two.
	definition := *emitted
	definition.Status = apiextensionsv1.CustomResourceDefinitionStatus{}
	definition.Spec.Conversion = definition.Spec.Conversion.DeepCopy()
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(&definition)
	var internal apiextensions.CustomResourceDefinition
	err := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&definition, &internal, nil)
	if err != nil {
		problems.Errorf(crd.Pos, diag.CodeInvalidCRD, "the server cannot read the CRD: %v", err)
		return problems
	}
	for _, refusal := range v.refusalsOf(ctx, &internal) {
		if !isFilledInLater(refusal) {
			trace(crd, refusal, &problems)
		}
	}
	return problems
}

func (v *Verifier) refusalsOf(ctx context.Context, crd *apiextensions.CustomResourceDefinition) field.ErrorList {
	if v == nil {
		return validate(ctx, crd)
	}
	v.mu.Lock()
	recent := v.recent[crd.Name]
	v.mu.Unlock()
	for _, known := range recent {
		if reflect.DeepEqual(known.definition, crd) {
			return known.refusals
		}
	}
	refusals := validate(ctx, crd)
	// A cancelled check of a default looks like a refusal.
	if ctx.Err() == nil {
		v.mu.Lock()
		defer v.mu.Unlock()
		if v.recent == nil {
			v.recent = map[string][]answer{}
		}
		v.recent[crd.Name] = append([]answer{{crd, refusals}}, recent[:min(len(recent), 1)]...)
	}
	return refusals
}

// validate is the server's validation of a new CRD. That panics on some schemas, such as one with a rule below a value
// with no type, and the server then answers with an error too.
func validate(ctx context.Context, crd *apiextensions.CustomResourceDefinition) (refusals field.ErrorList) {
	defer func() {
		if cause := recover(); cause != nil {
			refusals = field.ErrorList{field.InternalError(field.NewPath("spec"), fmt.Errorf("its validation fails: %v", cause))}
		}
	}()
	return validation.ValidateCustomResourceDefinition(ctx, crd)
}

var (
	approvalPath       = field.NewPath("metadata", "annotations").Key(apiextensionsv1.KubeAPIApprovedAnnotation).String()
	storedVersionsPath = field.NewPath("status", "storedVersions").String()
)

// isFilledInLater reports whether a refusal is about what a generator does not write. Projects under k8s.io patch their
// approval in, and the server sets the status.
func isFilledInLater(refusal *field.Error) bool {
	return refusal.Field == approvalPath && refusal.Type == field.ErrorTypeRequired || refusal.Field == storedVersionsPath
}
