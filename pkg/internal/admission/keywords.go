package admission

import (
	"errors"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/crdcel/crdcel/pkg/internal/kube"
)

// keywordValidator is the server's validator of OpenAPI keywords, in linear time. That one compares each new error with
// all that it has. Here the entries of a list or map hand it theirs as one bundle.
type keywordValidator struct{ validation.SchemaValidator }

func newKeywordValidator(props *apiextensions.JSONSchemaProps, release kube.Release) (validation.SchemaValidator, error) {
	// Each release leaves out the formats that it does not know.
	dropUnknownFormat := func(s *spec.Schema) error {
		if isNumber := s.Type.Contains("integer") || s.Type.Contains("number"); isNumber && !release.Has(kube.NumberFormats) {
			s.Format = ""
		}
		return validation.StripUnsupportedFormatsPostProcessorForVersion(release.Compatibility())(s)
	}
	converted := &spec.Schema{}
	err := validation.ConvertJSONSchemaPropsWithPostProcess(props, converted, dropUnknownFormat)
	return keywordValidator{validation.NewRatchetingSchemaValidator(converted, nil, "", strfmt.Default, bundleErrors)}, err
}

func (v keywordValidator) Validate(value any, options ...validation.ValidationOption) *validate.Result {
	return unbundled(v.SchemaValidator.Validate(value, options...))
}

func (v keywordValidator) ValidateUpdate(value, old any, options ...validation.ValidationOption) *validate.Result {
	return unbundled(v.SchemaValidator.ValidateUpdate(value, old, options...))
}

// bundle holds the errors of one value's entries.
type bundle struct{ errs []error }

func (*bundle) Error() string { return "errors of entries" }

// bundleErrors is an option for the validator of one value, which passes it on to those of the entries.
func bundleErrors(o *validate.SchemaValidatorOptions) {
	shared := &bundle{}
	o.NewValidatorForField = bundling(o.NewValidatorForField, shared)
	o.NewValidatorForIndex = bundling(o.NewValidatorForIndex, shared)
}

type newEntryValidator[Key any] = func(Key, *spec.Schema, any, string, strfmt.Registry, ...validate.Option) validate.ValueValidator

// bundling wraps the validators that ratcheting makes for entries, or else the plain ones.
func bundling[Key any](ratcheting newEntryValidator[Key], shared *bundle) newEntryValidator[Key] {
	return func(key Key, s *spec.Schema, root any, path string, formats strfmt.Registry, _ ...validate.Option) validate.ValueValidator {
		if ratcheting != nil {
			return entryValidator{ratcheting(key, s, root, path, formats, bundleErrors), shared}
		}
		return entryValidator{validate.NewSchemaValidator(s, root, path, formats, bundleErrors), shared}
	}
}

type entryValidator struct {
	validate.ValueValidator
	shared *bundle
}

// Validate leaves out the warnings, which are the errors that ratcheting has forgiven.
func (v entryValidator) Validate(value any) *validate.Result {
	result := v.ValueValidator.Validate(value)
	if result.IsValid() {
		return &validate.Result{}
	}
	v.shared.errs = append(v.shared.errs, result.Errors...)
	return &validate.Result{Errors: []error{v.shared}}
}

// unbundled returns the errors of a result with those in its bundles, each once.
func unbundled(result *validate.Result) *validate.Result {
	flat, seen := &validate.Result{}, map[string]bool{}
	var add func(errs []error)
	add = func(errs []error) {
		for _, err := range errs {
			if b, isBundle := errors.AsType[*bundle](err); isBundle {
				add(b.errs)
			} else if !seen[err.Error()] {
				flat.Errors, seen[err.Error()] = append(flat.Errors, err), true
			}
		}
	}
	add(result.Errors)
	return flat
}
