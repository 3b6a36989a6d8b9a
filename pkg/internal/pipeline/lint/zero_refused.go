package lint

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkZero warns about an optional field for which Go writes a zero that is not valid.
func (p prober) checkZero(n *rule.Node) {
	refusals := p.refusalsOfZero(n)
	// An inner field has the warning, and mending that one may be enough.
	if len(refusals) > 0 && !slices.ContainsFunc(n.Fields, func(inner *rule.Node) bool { return len(p.refusalsOfZero(inner)) > 0 }) {
		p.problems.Warnf(p.Decl(n).Pos, diag.CodeZeroRefused,
			"%s is optional, but a Go client that leaves it unset writes its zero, which is refused: %v", n, refusals[0]).
			Fix = "make it a pointer with omitempty, or add omitzero to its tag; if it must be set, mark it +required"
	}
}

func (p prober) refusalsOfZero(n *rule.Node) []admission.Cause {
	// What a type with an encoder of its own writes is out of sight.
	encodesItself := n.Kind == rule.String && n.GoType == ""
	isWrittenByServer := schema.IsMetadata(n) || n.Parent == p.Root && p.UnderStatus(n)
	if encodesItself || !p.client.WritesZero(n) || n.Required || isWrittenByServer || p.Decl(n).Package.Imported {
		return nil
	}
	return p.refusals(n, p.client.StoredZero(n))
}
