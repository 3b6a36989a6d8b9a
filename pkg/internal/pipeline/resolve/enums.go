package resolve

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// place is where a marker stands.
type place struct {
	source *schema.Span
	// decl holds the marker, and start is decl's node. decl is nil for the enum of +k8s:enum.
	decl  *schema.Decl
	start *rule.Node
}

func (s *site) place() place { return place{s.marker.Span, s.decl, s.start} }

// enum is a marker that limits a node's values.
type enum struct {
	place
	values  []apiextensionsv1.JSON
	isGated bool
}

// findEnums returns the stock and +cel: enums by the node that they limit.
func (r *resolver) findEnums(sites []*site) map[*rule.Node][]enum {
	enums := map[*rule.Node][]enum{}
	for n := range r.Version.Nodes() {
		for decl, k := range r.Version.Origin(n).Keywords() {
			if k.Enum != nil {
				enums[n] = append(enums[n], enum{place: place{k.Span, decl, n}, values: k.Enum})
			}
		}
		if enums[n] == nil && n.Schema.Enum != nil {
			enums[n] = []enum{{place: place{start: n}, values: n.Schema.Enum}}
		}
	}
	for _, s := range sites {
		if s.marker.Has(markers.LimitsValues) && !s.marker.Use.Conditional() && !s.marker.Use.Warns() && s.some == nil {
			enums[s.node] = append(enums[s.node], enum{s.place(), r.Version.EnumValues(s.marker, s.node), len(s.marker.GateTerms()) > 0})
		}
	}
	return enums
}

// enumFor returns the values that a site's marker may name for a node. One use of a type may narrow an enum, and that
// must not make the type's own markers wrong, so enums from further out do not count.
func (r *resolver) enumFor(s *site, n *rule.Node) []apiextensionsv1.JSON {
	return r.enumSeenFrom(s.place(), n)
}

// enumSeenFrom is enumFor for any marker.
func (r *resolver) enumSeenFrom(s place, n *rule.Node) []apiextensionsv1.JSON {
	decls := r.Version.Origin(s.start).Decls
	furtherOut := func(e enum) bool {
		switch {
		case e.decl == nil, e.decl == s.decl:
			return false
		case e.start == s.start:
			return slices.Index(decls, e.decl) < slices.Index(decls, s.decl)
		}
		return schema.Contains(e.start, s.start)
	}
	var visible rule.Schema
	for _, e := range r.enums[n] {
		if e.source != s.source && !furtherOut(e) {
			visible = schema.Merged(visible, rule.Schema{Enum: e.values})
		}
	}
	return visible.Enum
}

// checkComparedValues warns about hand-written CEL that compares a field with a string which its enum lacks. It passes over
// the stored value, which may be from an older enum, and "", which is how people test for an unset field.
func (r *resolver) checkComparedValues(at place, written celexpr.Rule) {
	celexpr.On(written.Node).Walk(written.Tree, func(e *syntax.Expr, scope celexpr.Scope) {
		field, literals := comparedLiterals(e)
		if field == nil || celexpr.ReadsOldSelf(field) {
			return
		}
		if field.Function() == "orValue" {
			field = field.Operands[0]
		}
		n := scope.Node(field)
		if n != nil && n.Kind == rule.List && e.Function() == syntax.In {
			n = n.Elem
		}
		if n == nil || n.Kind != rule.String || slices.ContainsFunc(r.enums[n], func(e enum) bool { return e.isGated }) {
			return
		}
		members := schema.EnumWords(r.enumSeenFrom(at, n))
		for _, literal := range literals {
			value, _ := literal.Value.(string)
			if len(members) == 0 || value == "" || slices.Contains(members, value) {
				continue
			}
			// YAML does not show that a rule comes with a type whose other uses have more values. So there it takes a near miss.
			meant := lists.Nearest(value, members)
			isMiscased := strings.EqualFold(meant, value)
			if isNear := isMiscased || meant != "" && len(value) > len("TCP"); r.Version.Package == nil && !isNear {
				continue
			}
			d := r.problems.Warnf(at.source.Pos, diag.CodeOutsideEnum,
				"%s is never %q, which its enum lacks%s", n, value, rule.DidYouMean(value, members))
			d.Caret, d.Fix = at.source.InString(written.Text, literal.Offset), "compare with one of the enum's values, or add this one to it"
			if isMiscased {
				d.SuggestedFix = respell(at.source, written.Text, literal, meant)
			}
		}
	})
}

// comparedLiterals splits x == 'a', x in ['a', 'b'] or 'a' in x into x and what it is compared with. x is nil for anything else.
func comparedLiterals(e *syntax.Expr) (x *syntax.Expr, others []*syntax.Expr) {
	switch name := e.Function(); {
	case name == syntax.In && e.Operands[1].Kind == syntax.List:
		return e.Operands[0], e.Operands[1].Operands
	case name != syntax.Equals && name != syntax.NotEquals && name != syntax.In:
		return nil, nil
	case e.Operands[0].Kind == syntax.Literal:
		return e.Operands[1], e.Operands[:1]
	}
	return e.Operands[0], e.Operands[1:]
}

// respell returns the fix that gives a string in a marker's CEL the right case, or nil.
func respell(source *schema.Span, cel string, literal *syntax.Expr, meant string) *diag.SuggestedFix {
	first := literal.Offset + len("'")
	start, end := source.InString(cel, first), source.InString(cel, first+len(meant))
	hasEscapes := !strings.HasPrefix(string([]rune(cel)[first:]), literal.Value.(string)) || end.Column-start.Column != len(meant)
	if !report.IsEditable(source) || hasEscapes || end.Line != start.Line {
		return nil
	}
	return &diag.SuggestedFix{Edits: []diag.TextEdit{{Start: start, End: end, NewText: meant}}, Tightens: true}
}
