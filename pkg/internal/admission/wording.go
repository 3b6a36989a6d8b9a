package admission

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
	"github.com/crdcel/crdcel/pkg/rule"
)

func (r *Resource) statusPath() *field.Path {
	if !r.Wording.Has(kube.StatusInPaths) {
		return nil
	}
	return field.NewPath("status")
}

// goSyntax is a value that field.Error prints as Go would, because it cannot be encoded as JSON.
type goSyntax func() string

func (g goSyntax) String() string { return g() }

// reword puts errors in the words of r.Wording.
func (r *Resource) reword(errs field.ErrorList) field.ErrorList {
	if !r.Wording.Has(kube.NumberFormatErrors) {
		errs = withoutNumberFormatErrors(errs)
	}
	for _, err := range errs {
		if r.Wording.Has(kube.TooFewErrors) {
			rewordTooFew(err)
		}
		if !r.Wording.Has(kube.ValuesAsJSON) {
			switch value := err.BadValue.(type) {
			case nil:
				err.BadValue = "null"
			case map[string]any, []any, []string:
				err.BadValue = goSyntax(func() string { return fmt.Sprintf("%#v", value) })
			}
		}
		if !r.Wording.Has(kube.LengthInBytes) {
			err.Detail = upstream.WithoutLengthInBytes(err.Detail)
		}
		if !r.Wording.Has(kube.SingularUnits) {
			err.Detail = upstream.WithoutSingularUnits(err.Detail)
		}
		if !r.Wording.Has(kube.LabelTerms) && strings.Contains(err.Field, "metadata.") {
			err.Detail = upstream.WithoutLabelTerms(err.Detail)
		}
	}
	return errs
}

// rewordTooFew gives the error of a lower limit on a length its own type.
func rewordTooFew(err *field.Error) {
	least, isLowerLimit := upstream.LeastLength(err.Detail)
	if !isLowerLimit {
		return
	}
	reworded := field.TooFew(nil, 0, least)
	if text, isText := err.BadValue.(string); isText {
		reworded = field.TooShort(nil, text, least)
	}
	err.Type, err.Detail = reworded.Type, reworded.Detail
}

func withoutNumberFormatErrors(errs field.ErrorList) field.ErrorList {
	wrongType := map[string]bool{}
	for _, err := range errs {
		if err.Type != field.ErrorTypeTypeInvalid {
			continue
		}
		// In a status write, the path in a message starts below status.
		wrongType[err.Field], wrongType[strings.TrimPrefix(err.Field, "status.")] = true, true
		if detail := upstream.WithoutNumberFormat(err.Detail); detail != err.Detail {
			err.BadValue, err.Detail = "number", detail
		}
	}
	return slices.DeleteFunc(errs, func(err *field.Error) bool {
		return upstream.IsNumberFormat(err.Detail) && wrongType[upstream.FieldInMessage(err.ErrorBody())]
	})
}

// rewordRules is the part of reword that is only for the errors of CEL rules.
func (r *Resource) rewordRules(errs field.ErrorList) field.ErrorList {
	if r.Wording.Has(kube.ValuesInRuleErrors) {
		return errs
	}
	for _, err := range errs {
		if host := hostOf(r.tree().Root, err); host != nil {
			err.BadValue = host.Schema.Type
		}
	}
	return errs
}

// hostOf returns the innermost node along an error's path that has a rule which could have given the error. A fieldPath
// puts the error below its rule.
func hostOf(root *rule.Node, err *field.Error) *rule.Node {
	for n, rest := range schema.Along(root, strings.TrimPrefix(err.Field, "<nil>")) {
		for _, r := range n.Schema.XValidations {
			// The error for a duplicate has no detail.
			isDuplicate := r.Reason != nil && *r.Reason == apiextensionsv1.FieldValueDuplicate && err.Type == field.ErrorTypeDuplicate
			fits := isDuplicate || r.MessageExpression != "" || upstream.IsMessageOf(err.Detail, r.Rule, r.Message)
			if fits && (r.FieldPath == "") == (rest == "") {
				return n
			}
		}
	}
	return nil
}
