package explain

import (
	"reflect"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// stockKeywords returns an entry for each keyword that a stock marker sets, and for each required field.
func stockKeywords(v pipeline.VersionResult) []plan.Entry {
	var entries []plan.Entry
	add := func(source *schema.Span, subject, host *rule.Node, keywords rule.Schema, meaning string) {
		entries = append(entries, plan.Entry{
			Check: &resolve.Check{Constraint: rule.Constraint{Subject: subject}, Source: source},
			Host:  host, Keywords: &keywords, Meaning: meaning, Release: v.Floor.Release,
			Promise: plan.WithoutGuard(v.Version, host, kube.Keyword, v.Floor.Release),
		})
	}
	for n := range v.Nodes() {
		if n.Required {
			add(&schema.Span{Pos: v.Decl(n).Pos}, n, n.Parent, rule.Schema{Required: []string{n.Name}}, "must be set")
		}
		var seen []string
		for _, k := range v.Origin(n).Keywords() {
			if slices.Contains(seen, k.Name) {
				continue
			}
			seen = append(seen, k.Name)
			// A field and its type that set the same keyword both end up in allOf.
			for _, part := range append([]rule.Schema{*n.Schema}, n.Schema.AllOf...) {
				if keywords, meaning := inWords(part, k.Name); !reflect.ValueOf(keywords).IsZero() {
					add(k.Span, n, n, keywords, meaning)
				}
			}
		}
	}
	return entries
}

// inWords returns one keyword of a schema, and what it means. The keyword is empty if it is absent, or no constraint.
func inWords(s rule.Schema, keyword string) (rule.Schema, string) {
	atLeast, atMost := "must be at least ", "must be at most "
	if s.ExclusiveMinimum {
		atLeast = "must be above "
	}
	if s.ExclusiveMaximum {
		atMost = "must be below "
	}
	switch keyword {
	case "minimum":
		return rule.Schema{Minimum: s.Minimum, ExclusiveMinimum: s.ExclusiveMinimum}, atLeast + compact(s.Minimum)
	case "maximum":
		return rule.Schema{Maximum: s.Maximum, ExclusiveMaximum: s.ExclusiveMaximum}, atMost + compact(s.Maximum)
	case "multipleOf":
		return rule.Schema{MultipleOf: s.MultipleOf}, "must be a multiple of " + compact(s.MultipleOf)
	case "minLength":
		return rule.Schema{MinLength: s.MinLength}, "length must be at least " + compact(s.MinLength)
	case "maxLength":
		return rule.Schema{MaxLength: s.MaxLength}, "length must be at most " + compact(s.MaxLength)
	case "minItems":
		return rule.Schema{MinItems: s.MinItems}, "number of items must be at least " + compact(s.MinItems)
	case "maxItems":
		return rule.Schema{MaxItems: s.MaxItems}, "number of items must be at most " + compact(s.MaxItems)
	case "minProperties":
		return rule.Schema{MinProperties: s.MinProperties}, "number of entries must be at least " + compact(s.MinProperties)
	case "maxProperties":
		return rule.Schema{MaxProperties: s.MaxProperties}, "number of entries must be at most " + compact(s.MaxProperties)
	case "pattern":
		return rule.Schema{Pattern: s.Pattern}, "must match " + s.Pattern
	case "format":
		return rule.Schema{Format: s.Format}, "must have the format " + s.Format
	case "enum":
		return rule.Schema{Enum: s.Enum}, "must be one of " + compact(s.Enum)
	case "x-kubernetes-list-type":
		if s.XListType != nil && *s.XListType != "atomic" {
			return rule.Schema{XListType: s.XListType, XListMapKeys: s.XListMapKeys}, strings.TrimSuffix("items must differ in "+rule.Words(s.XListMapKeys, "or"), " in ")
		}
	case "anyOf", "oneOf", "not", "allOf":
		return inJunctor(s, keyword)
	}
	return rule.Schema{}, ""
}

func inJunctor(s rule.Schema, keyword string) (rule.Schema, string) {
	if keyword == "anyOf" && s.XIntOrString {
		return rule.Schema{}, ""
	}
	only := map[string]rule.Schema{"anyOf": {AnyOf: s.AnyOf}, "oneOf": {OneOf: s.OneOf}, "not": {Not: s.Not}, "allOf": {AllOf: s.AllOf}}[keyword]
	return only, "must satisfy " + compact(only)
}

// compact returns a keyword's value as JSON on one line.
func compact[T any](value T) string {
	encoded, _ := report.Marshal(value) // It came from JSON.
	return string(encoded)
}
