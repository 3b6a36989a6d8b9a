// Package explain lists every constraint of a CRD: where it comes from, what it became, what it costs, how it ratchets.
package explain

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/api"
	"github.com/crdcel/crdcel/pkg/internal/plan"
	"github.com/crdcel/crdcel/pkg/internal/process"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/verify"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Schema is one version of a CRD. The server's budget is for each version.
type Schema struct {
	CRD         string       `json:"crd"`
	Version     string       `json:"version"`
	Cost        uint64       `json:"cost"`
	Budget      uint64       `json:"budget"`
	Constraints []Constraint `json:"constraints"`
	Repairs     []Repair     `json:"repairs"`
}

// Constraint is what one marker, keyword or rule became at one path.
type Constraint struct {
	diag.Position
	Marker string `json:"marker,omitempty"`
	Path   string `json:"path"`
	// Meaning is the constraint in words.
	Meaning string `json:"meaning"`
	// EmittedAt is the path of the node that carries Rules or Keywords.
	EmittedAt string       `json:"emittedAt"`
	Rules     []string     `json:"rules,omitempty"`
	Keywords  *rule.Schema `json:"keywords,omitempty"`
	Cost      uint64       `json:"cost"`
	// MinKubeVersion is the oldest release, from the floor upward, that takes it.
	MinKubeVersion string       `json:"minKubeVersion"`
	Ratchet        plan.Ratchet `json:"ratchet"`
	// Limits are the ways in which it ratchets less than Ratchet says.
	Limits []string `json:"limits,omitempty"`
}

// Repair is a place where the schema differs from controller-gen's although no +cel: marker asks for that.
type Repair struct {
	diag.Position
	Path string `json:"path"`
	What string `json:"what"`
}

// Schemas explains CRDs, with the dearest constraints first.
func Schemas(results []process.Result) []Schema {
	var all []Schema
	for _, result := range results {
		for _, v := range result.Versions {
			s := Schema{CRD: result.CRD.Definition.Name, Version: v.Name, Budget: verify.SchemaBudget, Constraints: []Constraint{}, Repairs: repairs(v)}
			for _, e := range slices.Concat(v.Entries, stockKeywords(v)) {
				if len(e.Rules) > 0 || e.Keywords != nil {
					s.Constraints, s.Cost = append(s.Constraints, describe(v, e)), verify.Add(s.Cost, e.Cost)
				}
			}
			slices.SortStableFunc(s.Constraints, func(a, b Constraint) int { return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(a.Path, b.Path)) })
			all = append(all, s)
		}
	}
	return all
}

func short(at diag.Position) diag.Position {
	at.File = report.ShortPath(at.File)
	return at
}

func path(n *rule.Node) string { return cmp.Or(n.PathFrom(nil), ".") }

func describe(v process.VersionResult, e plan.Entry) Constraint {
	c := Constraint{
		Position: short(e.Marker.Pos), Path: path(e.Subject), EmittedAt: path(e.Host), Meaning: e.Meaning,
		Keywords: e.Keywords, Cost: e.Cost, MinKubeVersion: max(e.Kube, v.Floor.Kube).String(), Ratchet: e.Ratchet,
	}
	if v.Package != nil {
		c.Marker = e.Marker.Text
	}
	for _, r := range e.Rules {
		c.Rules = append(c.Rules, r.Rule)
	}
	native := e.Ratchet == plan.ByValue || e.Ratchet == plan.ByObject || e.Ratchet == plan.ByList
	if native && v.Floor.Kube < api.StatusRatchetKube && v.HasStatus() && (e.Keywords == nil || v.UnderStatus(e.Host)) {
		c.Limits = append(c.Limits, "blocks status writes before "+api.StatusRatchetKube.String())
	}
	if e.Approximate {
		c.Limits = append(c.Limits, "a Go client's rewriting of a value counts as a change")
	}
	return c
}

// stockKeywords returns an entry for each keyword that a stock marker sets, and for each required field.
func stockKeywords(v process.VersionResult) []plan.Entry {
	var entries []plan.Entry
	add := func(m *api.Marker, subject, host *rule.Node, keywords rule.Schema, meaning string) {
		entries = append(entries, plan.Entry{Marker: m, Subject: subject, Host: host, Keywords: &keywords, Meaning: meaning, Ratchet: plan.NativeRatchet(host)})
	}
	for n := range v.Nodes() {
		if n.Required {
			add(&api.Marker{Pos: v.Decl(n).Pos}, n, n.Parent, rule.Schema{Required: []string{n.Name}}, "must be set")
		}
		var seen []string
		for _, m := range v.Markers(n) {
			if slices.Contains(seen, m.Keyword) {
				continue
			}
			seen = append(seen, m.Keyword)
			// A field and its type that set the same keyword both end up in allOf.
			for _, schema := range append([]rule.Schema{*n.Schema}, n.Schema.AllOf...) {
				if keywords, meaning := inWords(schema, m.Keyword); !reflect.ValueOf(keywords).IsZero() {
					add(m, n, n, keywords, meaning)
				}
			}
		}
	}
	return entries
}

// inWords returns one keyword of a schema, and what it means. The keyword is empty if it is absent, or no constraint.
func inWords(s rule.Schema, keyword string) (rule.Schema, string) {
	choose := func(test bool, then, otherwise string) string {
		return map[bool]string{true: then, false: otherwise}[test]
	}
	switch keyword {
	case "minimum":
		return rule.Schema{Minimum: s.Minimum, ExclusiveMinimum: s.ExclusiveMinimum}, choose(s.ExclusiveMinimum, "must be above ", "must be at least ") + compact(s.Minimum)
	case "maximum":
		return rule.Schema{Maximum: s.Maximum, ExclusiveMaximum: s.ExclusiveMaximum}, choose(s.ExclusiveMaximum, "must be below ", "must be at most ") + compact(s.Maximum)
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
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It came from JSON.
	return strings.TrimSpace(out.String())
}

func repairs(v process.VersionResult) []Repair {
	all := []Repair{}
	for _, note := range v.Repairs {
		all = append(all, Repair{short(note.Pos), path(note.Node), note.What})
	}
	for _, e := range v.Entries {
		if e.Repair {
			all = append(all, Repair{short(e.Marker.Pos), path(e.Subject), "refused the integer that the server takes for a one-character member"})
		}
	}
	for n := range v.Nodes() {
		for _, m := range v.Markers(n) {
			if m.Repair != "" {
				all = append(all, Repair{short(m.Pos), path(n), m.Repair})
			}
		}
	}
	return all
}
