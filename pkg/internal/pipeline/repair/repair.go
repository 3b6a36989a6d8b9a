// Package repair mends the places where controller-gen's schema does not mean what the markers say, or would be
// refused. It changes nothing else, so that all other output stays byte for byte the same.
package repair

import (
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Note records a repair, for crdcel explain.
type Note struct {
	Pos  diag.Position
	Node *rule.Node
	What string
}

// Mender repairs one version.
type Mender struct {
	Version *schema.Version
	Notes   []Note
}

func (m *Mender) note(at diag.Position, n *rule.Node, what string) {
	m.Notes = append(m.Notes, Note{Pos: at, Node: n, What: what})
}

// Enums makes a field's Enum count beside its type's, and returns the constraints that stop an int-or-string enum from
// admitting the code points of its one-character members.
func (m *Mender) Enums(problems *report.List) []plan.Repair {
	var repairs []plan.Repair
	for n := range m.Version.Nodes() {
		var outermost *schema.Marker
		for _, marker := range m.Version.Markers(n) {
			if len(marker.Enum) > 0 && len(n.Schema.Enum) > 0 {
				m.narrow(n, marker, problems)
				if outermost == nil {
					outermost = marker
				}
			}
		}
		if outermost == nil || !n.Schema.XIntOrString {
			continue
		}
		for _, point := range rule.LeakedCodePoints(n.Schema.Enum) {
			repairs = append(repairs, plan.Repair{Marker: outermost, Constraint: rule.Constraint{
				Subject:  n,
				Holds:    func(v rule.Value) rule.Expr { return rule.Compare(v.Expr, "!=", rule.Int(point)) },
				Message:  "must be " + rule.Words(labels(n.Schema.Enum), "or"),
				Keywords: new(rule.ExceptInteger(point)),
			}})
		}
	}
	return repairs
}

// narrow keeps of a node's enum what a marker lists. controller-gen keeps only the innermost type's.
func (m *Mender) narrow(n *rule.Node, marker *schema.Marker, problems *report.List) {
	decls := m.Version.Origin(n).Decls
	// A later Enum on the same declaration replaces this one, which has been reported.
	for _, decl := range decls {
		if i := slices.Index(decl.Markers, marker); i >= 0 && slices.ContainsFunc(decl.Markers[i+1:], func(later *schema.Marker) bool { return later.Keyword == "enum" }) {
			return
		}
	}
	listed := labels(marker.Enum)
	both := slices.DeleteFunc(slices.Clone(n.Schema.Enum), func(member apiextensionsv1.JSON) bool { return !slices.Contains(listed, string(member.Raw)) })
	if len(both) == len(n.Schema.Enum) {
		return
	}
	if len(both) == 0 {
		problems.Errorf(marker.Pos, diag.CodeInvalidMarker, "none of these values is in the enum of the type of %s (%s)", n, strings.Join(labels(n.Schema.Enum), ", "))
		return
	}
	n.Schema.Enum, n.Enum = both, both
	m.note(marker.Pos, n, "kept this Enum, which controller-gen loses to the type's")
}

func labels(enum []apiextensionsv1.JSON) []string {
	texts := make([]string, len(enum))
	for i, member := range enum {
		texts[i] = string(member.Raw)
	}
	return texts
}

// EscapeNames mends the rules that controller-tools composes from JSON names that are not CEL names.
func (m *Mender) EscapeNames(written []schema.Written, floor schema.Kube) {
	for _, w := range written {
		before := w.Rule.Rule
		for _, name := range w.Marker.Names {
			field := w.Node.Field(name)
			if escaped, _ := apiservercel.Escape(name); field == nil || escaped == "__"+name+"__" && floor >= schema.BareKeywordsKube && !isLiteral(name) {
				continue
			}
			// A default must not make the test vanish, as it does from a generated rule.
			optional := *field
			optional.Required, optional.Schema = false, new(*field.Schema)
			optional.Schema.Default = nil
			for _, variable := range []string{"self", "oldSelf"} {
				test := rule.Bind(w.Node, rule.Term(variable)).At(&optional).Set
				w.Rule.Rule = strings.ReplaceAll(w.Rule.Rule, fmt.Sprintf("has(%s.%s)", variable, name), test.String())
			}
		}
		if w.Rule.Rule != before {
			m.note(w.Marker.Pos, w.Node, "escaped the field names in this marker's rule")
		}
	}
}

// isLiteral reports whether a reserved word can never follow a dot.
func isLiteral(name string) bool {
	return slices.Contains([]string{"true", "false", "null", "in"}, name)
}

// HoistBounds copies the bounds that allOf hides from the cost estimator to their nodes, and reports whether it found any.
func (m *Mender) HoistBounds() bool {
	before := len(m.Notes)
	for n := range m.Version.Nodes() {
		s := n.Schema
		had := [...]*int64{s.MaxLength, s.MaxItems, s.MaxProperties}
		for _, part := range s.AllOf {
			plan.Merge(s, rule.Schema{MaxLength: part.MaxLength, MaxItems: part.MaxItems, MaxProperties: part.MaxProperties})
		}
		if had != [...]*int64{s.MaxLength, s.MaxItems, s.MaxProperties} {
			m.note(m.Version.Decl(n).Pos, n, "repeated the bound outside allOf, where the cost estimator sees it")
		}
	}
	return len(m.Notes) > before
}
