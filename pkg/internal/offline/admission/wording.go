package admission

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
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
		if host := hostOf(r.structural, strings.TrimPrefix(err.Field, "<nil>"), err); host != nil {
			err.BadValue = host.Type
		}
	}
	return errs
}

// hostOf returns the innermost schema along a path that has a rule which could have given an error. A fieldPath puts
// the error below its rule.
func hostOf(s *structuralschema.Structural, path string, err *field.Error) *structuralschema.Structural {
	for inner, rest := range steps(s, path) {
		if host := hostOf(inner, rest, err); host != nil {
			return host
		}
	}
	for _, rule := range s.XValidations {
		// The error for a duplicate has no detail.
		fits := rule.MessageExpression != "" || upstream.IsMessageOf(err.Detail, rule.Rule, rule.Message) ||
			rule.Reason != nil && string(*rule.Reason) == string(field.ErrorTypeDuplicate) && err.Type == field.ErrorTypeDuplicate
		if fits && (rule.FieldPath == "") == (path == "") {
			return s
		}
	}
	return nil
}

// steps visits the ways to read the first step of a path, of which there are several when a key holds dots or brackets.
func steps(s *structuralschema.Structural, path string) iter.Seq2[*structuralschema.Structural, string] {
	return func(yield func(*structuralschema.Structural, string) bool) {
		elem := s.Items
		if s.AdditionalProperties != nil {
			elem = s.AdditionalProperties.Structural
		}
		path := strings.TrimPrefix(path, ".")
		for end := 1; end <= len(path); end++ {
			step, rest := path[:end], path[end:]
			if rest != "" && rest[0] != '.' && rest[0] != '[' {
				continue
			}
			if property, declared := s.Properties[step]; declared && !yield(&property, rest) {
				return
			}
			if elem != nil && step[0] == '[' && step[end-1] == ']' && !yield(elem, rest) {
				return
			}
		}
	}
}
