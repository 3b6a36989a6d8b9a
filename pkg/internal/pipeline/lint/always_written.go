package lint

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// alwaysWrites reports whether Go writes a field that YAML may leave out.
func (v plannedVersion) alwaysWrites(n *rule.Node) bool {
	return v.client.AlwaysWrites(n) && !schema.AlwaysPresent(n) && (n.Parent != v.Root || !v.UnderStatus(n))
}

// checkAlwaysWritten warns about a check that asks whether a field is set, where Go always sets it.
func (v plannedVersion) checkAlwaysWritten(c *lower.Check) {
	if v.Package == nil {
		return
	}
	isTransition := c.Written != nil && c.Written.Mentions("oldSelf")
	var fields []*rule.Node
	outcome := "a Go client passes this check without setting it"
	for _, test := range presenceTests(c, v.alwaysWrites) {
		refuses := test.fails && !test.old || test.passes && test.old
		// A rule against removal, or one that only requires the field, is no worse off than the keyword required.
		if !refuses && (isTransition || readsOnly(c, test.field)) {
			continue
		}
		if refuses {
			outcome = "this check can refuse a Go client that never set it"
		}
		if !slices.Contains(fields, test.field) {
			fields = append(fields, test.field)
		}
	}
	if len(fields) == 0 {
		return
	}
	option := "omitempty"
	if slices.ContainsFunc(fields, func(f *rule.Node) bool {
		return !slices.Contains([]rule.Kind{rule.String, rule.Integer, rule.Number, rule.Boolean}, f.Kind)
	}) {
		option = "omitzero"
	}
	v.problems.Warnf(c.Source.Pos, diag.CodeAlwaysWritten, "Go always writes %s, so to the server it is set: %s", paths(fields), outcome).
		Fix = "make it a pointer with omitempty, or add " + option + " to its tag if the zero means unset"
}
