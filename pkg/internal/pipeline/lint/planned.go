package lint

import (
	"context"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/roundtrip"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// plannedVersion is a version with its plan.
type plannedVersion struct {
	*schema.Version
	plan.Plan
	ctx    context.Context
	client roundtrip.Client
	// emitted holds all rules by their host, and written those that a person wrote.
	emitted map[*rule.Node][]apiextensionsv1.ValidationRule
	written map[*rule.Node][]written
	// readers and watched are filled when they are first needed, for each host.
	readers         map[*rule.Node]readers
	watched         map[*rule.Node]celexpr.Inputs
	checkedPatterns map[*schema.Span]bool
	problems        *report.List
}

func newPlannedVersion(ctx context.Context, version *schema.Version, p plan.Plan, problems *report.List) plannedVersion {
	v := plannedVersion{
		ctx: ctx, Version: version, Plan: p, client: roundtrip.ClientOf(version), problems: problems,
		emitted: map[*rule.Node][]apiextensionsv1.ValidationRule{}, written: map[*rule.Node][]written{},
		readers: map[*rule.Node]readers{}, watched: map[*rule.Node]celexpr.Inputs{}, checkedPatterns: map[*schema.Span]bool{},
	}
	for _, e := range p.Entries {
		v.emitted[e.Host] = append(v.emitted[e.Host], e.Rules...)
	}
	for _, c := range p.Checks() {
		// A condition may be the guard that the rule itself lacks.
		if c.Written != nil && !c.Path.Has(schema.Filter) {
			r := celexpr.Rule{Node: c.Subject, Text: c.CEL.Rule, Tree: c.Written, OptionalOldSelf: isOptional(*c.CEL)}
			v.written[c.Subject] = append(v.written[c.Subject], written{Rule: r, source: c.Source})
		}
	}
	return v
}

// keyword returns the stock marker, or the key in YAML, that sets a keyword on a node. It is nil if none does.
func (v plannedVersion) keyword(n *rule.Node, name string) *schema.Keyword {
	for _, k := range v.Origin(n).Keywords() {
		if k.Name == name {
			return k
		}
	}
	return nil
}

// ownField returns the nearest Go field at or above a node that the user can edit, and how many fields of imported
// types lie between. It is nil for a CRD that was read from YAML.
func (v plannedVersion) ownField(n *rule.Node) (decl *schema.Decl, imported int) {
	for ; n != nil; n = n.Parent {
		decls := v.Origin(n).Decls
		if i := slices.IndexFunc(decls, func(d *schema.Decl) bool { return d.Owner != nil && !d.Package.Imported }); i >= 0 {
			return decls[i], imported
		}
		if n.IsField() {
			imported++
		}
	}
	return nil, 0
}

func paths(nodes []*rule.Node) string {
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.String()
	}
	return rule.Words(names, "and")
}
