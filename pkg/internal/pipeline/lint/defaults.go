package lint

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkUnreachedDefaults warns about an optional struct with defaults inside. The server applies those only where the struct is set.
func (p prober) checkUnreachedDefaults(n *rule.Node) {
	// Nearly every API leaves spec optional, and nobody leaves it out.
	if n.Kind != rule.Struct || !n.IsField() || n.Parent == p.Root || schema.AlwaysPresent(n) || p.UnderStatus(n) {
		return
	}
	defaulted := slices.DeleteFunc(slices.Clone(n.Fields), func(field *rule.Node) bool { return field.Schema.Default == nil })
	// A struct whose presence some check tests is a choice, and one with a required field cannot be empty.
	isTested := func(e plan.Entry) bool {
		return !schema.Contains(n, e.Check.Subject) && e.Check.Holds != nil && e.Check.Inputs()[n] == celexpr.Tested
	}
	empty := map[string]any{}
	for _, field := range defaulted {
		empty[field.Name] = schema.Default(field)
	}
	isRequired := func(field *rule.Node) bool { return field.Required }
	if len(defaulted) == 0 || slices.ContainsFunc(n.Fields, isRequired) || slices.ContainsFunc(p.Entries, isTested) || !p.accepts(n, empty) {
		return
	}
	d := p.problems.Warnf(p.Decl(n).Pos, diag.CodeUnreachedDefault,
		"%s has no default, so an object that leaves it out does not get that of %s", n, paths(defaulted))
	const marker = "+kubebuilder:default={}"
	if d.Fix = "give it the default {}"; p.Package != nil {
		d.Fix = "add " + marker + ", unless its absence has a meaning"
	}
	// Behind a pointer, absence often means "off".
	if p.client.ReadsAbsentAsZero(n) {
		d.SuggestedFix = report.Addition(p.Decl(n), marker)
	}
}
