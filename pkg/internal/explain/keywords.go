package explain

import (
	"reflect"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/words"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// stockKeywords returns an entry for each keyword that a stock marker sets, and for each required field, if its source is wanted.
func stockKeywords(v pipeline.VersionResult, isWanted func(*schema.Span) bool) []plan.Entry {
	var entries []plan.Entry
	add := func(source *schema.Span, subject, host *rule.Node, keywords rule.Schema, meaning string) {
		entries = append(entries, plan.Entry{
			Check: lower.New(v.Version, &resolve.Check{Constraint: rule.Constraint{Subject: subject}, Source: source}),
			Host:  host, Keywords: &keywords, Meaning: meaning, Release: v.Floor.Release,
			Promise: plan.WithoutGuard(v.Version, host, kube.Keyword, v.Floor.Release),
		})
	}
	for n := range v.Nodes() {
		if field := (&schema.Span{Pos: v.Decl(n).Pos}); n.Required && isWanted(field) {
			add(field, n, n.Parent, rule.Schema{Required: []string{n.Name}}, "must be set")
		}
		var seen []string
		for _, k := range v.Origin(n).Keywords() {
			if slices.Contains(seen, k.Name) {
				continue
			}
			if seen = append(seen, k.Name); !isWanted(k.Span) {
				continue
			}
			// A field and its type that set the same keyword both end up in allOf.
			for _, part := range append([]rule.Schema{*n.Schema}, n.Schema.AllOf...) {
				if keywords, meaning := inWords(n, part, k.Name); !reflect.ValueOf(keywords).IsZero() {
					add(k.Span, n, n, keywords, meaning)
				}
			}
		}
	}
	return entries
}

// inWords returns one keyword of a schema, and what it means. The keyword is empty if it is absent, or no constraint.
func inWords(n *rule.Node, s rule.Schema, keyword string) (rule.Schema, string) {
	if keyword == "x-kubernetes-list-type" {
		keyword = "listType"
	}
	switch {
	case slices.Contains(schema.RemovableKeywords(), keyword):
		if meaning := words.Keyword(n, &s, keyword); meaning != "" {
			return schema.OnlyKeyword(&s, keyword), meaning
		}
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
