package schema

import (
	"encoding/json"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/rule"
)

// Merged returns a schema that a value satisfies if it satisfies both. What has no free place goes into allOf.
func Merged(into, k rule.Schema) rule.Schema {
	switch {
	case into.Minimum == nil && k.Minimum != nil:
		into.Minimum, into.ExclusiveMinimum, k.Minimum, k.ExclusiveMinimum = k.Minimum, k.ExclusiveMinimum, nil, false
	case !into.ExclusiveMinimum && !k.ExclusiveMinimum:
		tighten(&into.Minimum, &k.Minimum, 1)
	}
	switch {
	case into.Maximum == nil && k.Maximum != nil:
		into.Maximum, into.ExclusiveMaximum, k.Maximum, k.ExclusiveMaximum = k.Maximum, k.ExclusiveMaximum, nil, false
	case !into.ExclusiveMaximum && !k.ExclusiveMaximum:
		tighten(&into.Maximum, &k.Maximum, -1)
	}
	tighten(&into.MinLength, &k.MinLength, 1)
	tighten(&into.MaxLength, &k.MaxLength, -1)
	tighten(&into.MinItems, &k.MinItems, 1)
	tighten(&into.MaxItems, &k.MaxItems, -1)
	tighten(&into.MinProperties, &k.MinProperties, 1)
	tighten(&into.MaxProperties, &k.MaxProperties, -1)
	if k.Properties == nil && k.Required != nil {
		into.Required, k.Required = slices.Compact(slices.Sorted(slices.Values(slices.Concat(into.Required, k.Required)))), nil
	}
	if both := Common(into.Enum, k.Enum); len(both) > 0 {
		into.Enum, k.Enum = both, nil
	}
	fill(&into.Enum, &k.Enum)
	fill(&into.Pattern, &k.Pattern)
	fill(&into.Format, &k.Format)
	fill(&into.AnyOf, &k.AnyOf)
	fill(&into.OneOf, &k.OneOf)
	fill(&into.Not, &k.Not)

	rest := k.AllOf
	if k.AllOf = nil; !reflect.ValueOf(k).IsZero() {
		rest = append(slices.Clip(rest), k)
	}
	for _, part := range rest {
		if !slices.ContainsFunc(into.AllOf, func(other rule.Schema) bool { return reflect.DeepEqual(part, other) }) {
			into.AllOf = append(slices.Clip(into.AllOf), part)
		}
	}
	return into
}

// tighten moves a bound into a schema if it is stricter. direction is 1 for a lower bound, -1 for an upper one.
func tighten[T int64 | float64](into, bound **T, direction T) {
	if *bound != nil && (*into == nil || **bound*direction > **into*direction) {
		*into = *bound
	}
	*bound = nil
}

// fill moves a keyword into a schema if its place is free, or holds the same.
func fill[T string | []apiextensionsv1.JSON | []rule.Schema | *rule.Schema](into, keyword *T) {
	var zero T
	if reflect.DeepEqual(*into, zero) || reflect.DeepEqual(*into, *keyword) {
		*into, *keyword = *keyword, zero
	}
}

// Common returns the members of a that b has too.
func Common(a, b []apiextensionsv1.JSON) []apiextensionsv1.JSON {
	return slices.DeleteFunc(slices.Clone(a), func(member apiextensionsv1.JSON) bool {
		return !slices.ContainsFunc(b, func(other apiextensionsv1.JSON) bool { return string(other.Raw) == string(member.Raw) })
	})
}

// EnumString returns the member of an enum that is a string. An enum can have hundreds, and few need decoding.
func EnumString(member apiextensionsv1.JSON) (text string, isString bool) {
	if raw := member.Raw; len(raw) >= 2 && raw[0] == '"' && !slices.Contains(raw, '\\') {
		return string(raw[1 : len(raw)-1]), true
	}
	return text, json.Unmarshal(member.Raw, &text) == nil
}

// EnumTexts returns the members of an enum as JSON.
func EnumTexts(enum []apiextensionsv1.JSON) []string {
	texts := make([]string, len(enum))
	for i, member := range enum {
		texts[i] = PlainJSON(member.Raw)
	}
	return texts
}

// EnumWords is EnumTexts with no quotes around a string.
func EnumWords(enum []apiextensionsv1.JSON) []string {
	texts := EnumTexts(enum)
	for i, member := range enum {
		_ = json.Unmarshal(member.Raw, &texts[i]) // Any other value stays as it is.
	}
	return texts
}
