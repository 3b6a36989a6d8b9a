package lint

import (
	"math"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/roundtrip"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// omitsChoice reports whether the zero that Go leaves out is a value that users choose. Mostly a zero only stands for
// "unset", so a number counts only if its markers name 0 as valid.
func (v plannedVersion) omitsChoice(n *rule.Node) bool {
	if !v.client.OmitsZero(n) {
		return false
	}
	switch s := v.Keywords.Of(n); {
	case n.Kind == rule.Struct:
		return s.MinProperties == nil && len(s.XValidations) == 0 && !slices.ContainsFunc(n.Fields, (*rule.Node).AlwaysSet)
	case n.Kind != rule.Boolean && n.Kind != rule.Integer && n.Kind != rule.Number:
		return false
	case len(s.Enum) > 0:
		return slices.Contains(schema.EnumTexts(s.Enum), roundtrip.ZeroJSON(n))
	default:
		return n.Kind == rule.Boolean || s.Minimum != nil && *s.Minimum == 0 && !s.ExclusiveMinimum && !v.boundedByType(n)
	}
}

// boundedByType reports whether a number's bounds may be only those of an unsigned type, as a port's 0 to 65535 are.
func (v plannedVersion) boundedByType(n *rule.Node) bool {
	most := v.Keywords.Of(n).Maximum
	return most != nil && *most == math.MaxUint16 || slices.ContainsFunc(v.Entries, func(e plan.Entry) bool {
		return e.Check.Subject == n && e.Check.Undecodable && n.Schema.Minimum == nil
	})
}

// checkLostZero warns about a default that takes the place of a zero which Go left out.
func (v plannedVersion) checkLostZero(n *rule.Node) {
	if n.Schema.Default == nil || n.Kind == rule.Struct || string(n.Schema.Default.Raw) == roundtrip.ZeroJSON(n) || !v.omitsChoice(n) {
		return
	}
	v.problems.Warnf(v.KeywordPos(n, "default"), diag.CodeLostZero,
		"Go leaves %s out when it is %s, so each write by a Go client turns %[2]s into the default, %s",
		n, roundtrip.ZeroJSON(n), schema.PlainJSON(n.Schema.Default.Raw)).
		Fix = "make the field a pointer"
}

// checkRequiredZero warns about a required field whose zero Go leaves out.
func (v plannedVersion) checkRequiredZero(n *rule.Node) {
	if n.Required && n.Schema.Default == nil && n.Kind != rule.Struct && v.omitsChoice(n) {
		v.problems.Warnf(v.Decl(n).Pos, diag.CodeNeverWritten,
			"%s is required, but Go leaves it out when it is %s, so the server refuses that from a Go client", n, roundtrip.ZeroJSON(n)).
			Fix = "make the field a pointer, or take omitempty off its tag"
	}
}
