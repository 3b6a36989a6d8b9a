// Package explain lists every constraint of a CRD: where it comes from, what it became, what it costs, how it ratchets.
// It also describes the markers, and its test writes the manual's reference page from that.
package explain

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/policy"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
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

	root *rule.Node
	// total counts the constraints that Cost is for, also those that At has left out.
	total int
}

// Constraint is what one marker, keyword or rule became at one path.
type Constraint struct {
	diag.Position
	Marker string `json:"marker,omitempty"`
	Path   string `json:"path"`
	// Gate says in words which feature gates the constraint needs.
	Gate string `json:"gate,omitempty"`
	// Meaning is the constraint in words.
	Meaning string `json:"meaning"`
	// Policy is "warn" or "deny" for a constraint that an admission policy states. Its Rules are that policy's.
	Policy string `json:"policy,omitempty"`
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
	// PlainMessageWith are the bounds with which a rule that tells Meaning would take the place of Keywords.
	PlainMessageWith []string `json:"plainMessageWith,omitempty"`

	host *rule.Node
}

// Repair is a place where the schema differs from controller-gen's although no +cel: marker asks for that.
type Repair struct {
	diag.Position
	Path string `json:"path"`
	What string `json:"what"`
}

// Report is the result of crdcel explain.
type Report []Schema

// CRDs explains CRDs, with the costliest constraints first.
func CRDs(ctx context.Context, results []pipeline.Result) Report {
	all := Report{}
	for _, result := range results {
		for _, v := range result.Versions {
			s := Schema{CRD: result.Definition.Name, Version: v.Name, Budget: compile.SchemaBudget, Constraints: []Constraint{}, Repairs: repairs(v)}
			bounds := v.BoundsForPlainMessages(ctx)
			for _, e := range slices.Concat(v.Entries, stockKeywords(v, func(*schema.Span) bool { return true })) {
				if len(e.Rules) > 0 || e.Keywords != nil {
					c := describe(v, e)
					c.PlainMessageWith = bounds[e.Check]
					s.Constraints, s.Cost = append(s.Constraints, c), compile.Add(s.Cost, e.Cost)
				}
			}
			for _, validation := range v.Validations {
				s.Constraints = append(s.Constraints, describePolicy(v, validation))
			}
			slices.SortStableFunc(s.Constraints, func(a, b Constraint) int {
				return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(a.Path, b.Path))
			})
			s.root, s.total = v.Root, len(s.Constraints)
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

func describe(v pipeline.VersionResult, e plan.Entry) Constraint {
	c := Constraint{
		Position: short(e.Check.Source.Pos), Path: path(e.Check.Field()), EmittedAt: path(e.Host), Meaning: e.Meaning,
		Keywords: e.Keywords, Cost: e.Cost, MinKubeVersion: e.Release.String(), Ratchet: e.Ratchet, host: e.Host,
	}
	if c.Gate = gateOf(v.Version, e.Check); v.Package != nil {
		c.Marker = e.Check.Source.Text
	}
	for _, r := range e.Rules {
		c.Rules = append(c.Rules, r.Rule)
	}
	if e.BlocksStatusWrites {
		c.Limits = append(c.Limits, "blocks status writes before "+kube.StatusRatcheting.Since.String())
	}
	if written := e.Check.Written; written != nil {
		for _, n := range celexpr.On(e.Check.Subject).Compared(written) {
			for _, flaw := range kube.FlawsOf(n, v.Keywords, v.Floor.Release) {
				c.Limits = append(c.Limits, flaw.String())
			}
		}
	}
	if e.Approximate {
		c.Limits = append(c.Limits, "a Go client's rewriting of a value counts as a change")
	}
	return c
}

// describePolicy is describe for a validation of a policy, which costs the CRD nothing.
func describePolicy(v pipeline.VersionResult, validation policy.Validation) Constraint {
	check := validation.Check
	c := describe(v, plan.Entry{Check: check, Host: v.Root, Meaning: check.Words(), Release: check.Release})
	c.Rules, c.Policy, c.Ratchet, c.Limits = []string{validation.Expression}, "deny", plan.Guarded, nil
	if check.Warns {
		c.Policy, c.Ratchet = "warn", plan.OnlyWarns
	} else if check.Holds == nil {
		c.Ratchet = plan.OnlyUpdates
	}
	return c
}

// gateOf joins the gates of a check's marker, of its field, and of all above that.
func gateOf(v *schema.Version, c *lower.Check) string {
	var all []string
	for _, n := range c.Field().Below(nil) {
		all = append(all, v.Origin(n).Gates...)
	}
	if c.Marker != nil && len(c.Marker.GateTerms()) > 0 {
		all = append(all, schema.GateWords(c.Marker))
	}
	return strings.Join(slices.Compact(all), "; and ")
}

func repairs(v pipeline.VersionResult) []Repair {
	all := []Repair{}
	for _, note := range v.Repairs {
		all = append(all, Repair{short(note.Pos), path(note.Node), note.What})
	}
	for _, e := range v.Entries {
		if e.Check.IsRepair() {
			what := "refused the integer that the server takes for a one-character member"
			all = append(all, Repair{short(e.Check.Source.Pos), path(e.Check.Field()), what})
		}
	}
	for _, note := range v.Notes {
		all = append(all, Repair{short(v.Decl(note.Node).Pos), path(note.Node), note.What})
	}
	return all
}
