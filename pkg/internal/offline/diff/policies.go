package diff

import (
	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// comparePolicies reports the validations by which a policy of crdcel's can refuse a write to a version that OLD had, and that
// no such policy had there. One that only warns refuses nothing.
func (c *crdComparison) comparePolicies() {
	type validation struct{ version, expression string }
	refused := map[validation]bool{}
	for _, p := range c.before.Policies {
		for _, r := range p.Validations {
			if !p.Warns {
				refused[validation{p.Version, r.Expression}] = true
			}
		}
	}
	for _, p := range c.after.Policies {
		for _, r := range p.Validations {
			if p.Warns || refused[validation{p.Version, r.Expression}] || specOf(c.before, p.Version) == nil {
				continue
			}
			cause := admission.CauseIn(r.Message)
			c.findings = append(c.findings, judgePolicyRule(r).on(Finding{
				Position: r.Pos, Code: NewPolicyRule, CRD: c.after.Definition.Name, Version: p.Version, Path: cause.Field,
				Change: "a policy now refuses: " + cause.Message, New: r.Expression,
			}))
		}
	}
}

// judgePolicyRule tells a validation that compares with the stored object from one that was written to warn, and has been bound
// to deny.
func judgePolicyRule(r schema.PolicyRule) judgement {
	if tree, err := syntax.Parse(r.Expression); err == nil && tree.Mentions("oldObject") {
		return judgement{reason: "it passes while what it reads is unchanged"}
	}
	return judgement{
		blocks: []Block{{Update: Siblings}, {Update: Metadata}},
		reason: "it does not look at the stored object", fix: "bind it to Warn again, and enforce it by taking warn=true off its marker",
	}
}
