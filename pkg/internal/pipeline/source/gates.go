package source

import (
	"slices"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// noteGates records the gates that a marker declares or names.
func (r *Reader) noteGates(m *schema.Marker) error {
	if len(m.GateTerms()) > 0 {
		r.gated = append(r.gated, m)
	}
	if !m.Has(markers.DeclaresGates) {
		return nil
	}
	for _, name := range m.Use.Texts("") {
		if err := schema.CheckGateName(name); err != nil {
			return err
		}
		if !slices.Contains(r.gates, name) {
			r.gates = append(r.gates, name)
		}
	}
	return nil
}

// HasGates reports whether any package that was read declares a gate.
func (r *Reader) HasGates() bool { return len(r.gates) > 0 }

// CheckGates reports the gates that no package declares: among those that the user set, and in the markers that were
// read since the last call.
func (r *Reader) CheckGates(set schema.Gates) report.List {
	var problems report.List
	check := func(name string, at diag.Position, who string) {
		if slices.Contains(r.gates, name) {
			return
		}
		d := problems.Errorf(at, diag.CodeUnknownGate,
			"%s names the gate %s, which no package declares%s", who, name, rule.DidYouMean(name, r.gates))
		d.Fix = "declare it above the package clause: " + markers.New("gates").With("", name).String()
		if r.HasGates() {
			d.Fix = "name one of " + strings.Join(r.gates, ", ") + ", or add it to +cel:gates"
		}
	}
	for _, name := range set.Names() {
		check(name, diag.Position{}, "--feature-gates")
	}
	for _, m := range r.gated {
		for _, term := range m.GateTerms() {
			check(strings.TrimPrefix(term, "!"), m.Pos, m.Name())
		}
	}
	r.gated = nil
	return problems
}
