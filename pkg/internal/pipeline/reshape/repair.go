package reshape

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// RepairNote records a repair, for crdcel explain.
type RepairNote struct {
	schema.Repair
	Node *rule.Node
}

type repairer struct {
	version  *schema.Version
	floor    kube.Release
	notes    []RepairNote
	problems report.List
}

// Repair mends the places where controller-gen's schema does not mean what the markers say, or would be refused. It
// changes nothing else, so that all other output stays byte for byte the same. Its notes also tell what was mended while
// the sources were read.
func Repair(v *schema.Version, floor kube.Release) ([]RepairNote, report.List) {
	r := &repairer{version: v, floor: floor}
	for n := range v.Nodes() {
		r.escapeNames(n)
		r.narrowEnum(n)
		n.Enum = r.enumOfType(n)
		for _, decl := range v.Origin(n).Decls {
			for _, repair := range decl.Repairs {
				repair.Pos = cmp.Or(repair.Pos, v.Decl(n).Pos)
				r.notes = append(r.notes, RepairNote{repair, n})
			}
		}
	}
	return r.notes, r.problems
}

func (r *repairer) note(at *schema.Span, n *rule.Node, kind schema.RepairKind, what string) {
	r.notes = append(r.notes, RepairNote{schema.Repair{Pos: at.Pos, Kind: kind, What: what}, n})
}

// narrowEnum makes a field's Enum count beside its type's. controller-gen keeps only the innermost type's.
func (r *repairer) narrowEnum(n *rule.Node) {
	for _, decl := range r.version.Origin(n).Decls {
		marker := lastEnum(decl)
		if marker == nil || len(n.Schema.Enum) == 0 {
			continue
		}
		switch both := schema.Common(n.Schema.Enum, marker.Enum); len(both) {
		case len(n.Schema.Enum):
		case 0:
			r.problems.Errorf(marker.Pos, diag.CodeInvalidMarker,
				"none of these values is in the enum of the type of %s (%s)", n, strings.Join(schema.EnumTexts(n.Schema.Enum), ", "))
		default:
			n.Schema.Enum = both
			r.note(marker.Span, n, schema.BesideEnum, "took the values that this Enum shares with the type's; controller-gen keeps only the type's")
		}
	}
}

// lastEnum returns the Enum marker that counts on a declaration, or nil. It replaces any before it.
func lastEnum(decl *schema.Decl) *schema.Keyword {
	for _, k := range slices.Backward(decl.Keywords) {
		if len(k.Enum) > 0 {
			return k
		}
	}
	return nil
}

// enumOfType returns the values of a node that all markers can rely on: those of the innermost declaration that has an
// enum, unless a marker stands further in.
func (r *repairer) enumOfType(n *rule.Node) []apiextensionsv1.JSON {
	decls := r.version.Origin(n).Decls
	hasStockEnum := slices.ContainsFunc(decls, func(decl *schema.Decl) bool { return lastEnum(decl) != nil })
	if !hasStockEnum && n.Schema.Enum != nil {
		return n.Schema.Enum // From +k8s:enum, or from YAML.
	}
	for _, decl := range slices.Backward(decls) {
		if stock := lastEnum(decl); stock != nil {
			return stock.Enum
		}
		if m := decl.Setting(markers.LimitsValues); m != nil && len(m.Use.Prefixes) == 0 && !m.Use.Conditional() {
			return r.version.EnumValues(m, n)
		}
		if len(decl.Markers) > 0 {
			break
		}
	}
	return nil
}

// escapeNames mends the rules that controller-tools composes from JSON names that are not CEL names.
func (r *repairer) escapeNames(n *rule.Node) {
	rules := r.version.StockRules(n)
	for i, written := range rules {
		for _, name := range written.Source.Fields {
			if field := n.Field(name); field != nil && !r.isBareName(name) {
				rules[i].Rule = escaped(rules[i].Rule, field)
			}
		}
		if rules[i].Rule != written.Rule {
			r.version.SetStockRules(n, rules)
			r.note(written.Source.Span, n, schema.Unescaped, "escaped the field names in this marker's rule")
		}
	}
}

// isBareName reports whether a name is a reserved word that all servers from the floor upward take after a dot.
func (r *repairer) isBareName(name string) bool {
	celName, _ := apiservercel.Escape(name)
	return celName == "__"+name+"__" && r.floor.Has(kube.BareReservedWords) && !slices.Contains([]string{"true", "false", "null", "in"}, name)
}

// escaped rewrites the has() tests of a field in a rule.
func escaped(text string, field *rule.Node) string {
	// A default must not make the test vanish, as it does from a generated rule.
	optional := *field
	optional.Required, optional.Schema = false, new(*field.Schema)
	optional.Schema.Default = nil
	for _, variable := range []string{"self", "oldSelf"} {
		test := rule.Bind(field.Parent, rule.Term(variable)).At(&optional).Set
		text = strings.ReplaceAll(text, fmt.Sprintf("has(%s.%s)", variable, field.Name), test.String())
	}
	return text
}
