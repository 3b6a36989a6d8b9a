package explain

import (
	"reflect"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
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
			Check: lower.New(v.Version, &resolve.Check{Constraint: rule.Constraint{Subject: subject}, Source: source}),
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
	meaning, isLimit := map[string]string{
		"minimum": atLeast + compact(s.Minimum), "maximum": atMost + compact(s.Maximum),
		"multipleOf":    "must be a multiple of " + compact(s.MultipleOf),
		"minLength":     "length must be at least " + compact(s.MinLength),
		"maxLength":     "length must be at most " + compact(s.MaxLength),
		"minItems":      "number of items must be at least " + compact(s.MinItems),
		"maxItems":      "number of items must be at most " + compact(s.MaxItems),
		"minProperties": "number of entries must be at least " + compact(s.MinProperties),
		"maxProperties": "number of entries must be at most " + compact(s.MaxProperties),
		"pattern":       "must match " + s.Pattern,
		"format":        "must have the format " + s.Format,
		"enum":          "must be one of " + compact(s.Enum),
	}[keyword]
	switch {
	case isLimit:
		return schema.OnlyKeyword(&s, keyword), meaning
	case keyword == "x-kubernetes-list-type" && s.XListType != nil && *s.XListType != "atomic":
		return schema.OnlyKeyword(&s, "listType"), strings.TrimSuffix("items must differ in "+rule.Words(s.XListMapKeys, "or"), " in ")
	case keyword == "anyOf" && !s.XIntOrString, keyword == "oneOf", keyword == "not", keyword == "allOf":
		only := schema.OnlyKeyword(&s, keyword)
		return only, "must satisfy " + compact(only)
	}
	return rule.Schema{}, ""
}

// compact returns a keyword's value as JSON on one line.
func compact[T any](value T) string {
	encoded, _ := report.Marshal(value) // It came from JSON.
	return string(encoded)
}
