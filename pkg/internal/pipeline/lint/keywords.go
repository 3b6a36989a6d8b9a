package lint

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// sizeKeywords are the ends of the keywords that bound the size of each kind of value.
var sizeKeywords = map[rule.Kind]string{rule.String: "Length", rule.List: "Items", rule.Map: "Properties", rule.Struct: "Properties"}

// checkKeywordTypes warns about a keyword in YAML that is for another type than its node's. In Go that is an error at its marker.
func (v plannedVersion) checkKeywordTypes(n *rule.Node) {
	if v.Package != nil || n.Kind == rule.Opaque || schema.IsUntyped(n) {
		return
	}
	for _, k := range v.Origin(n).Keywords() {
		domain := schema.DomainOf(k.Name)
		if k.Name == "required" {
			domain = schema.DomainOf("minProperties")
		}
		if domain.Type == "" || slices.Contains(domain.Kinds, n.Kind) {
			continue
		}
		d := v.problems.Warnf(k.Pos, diag.CodeIgnoredKeyword, "%s checks nothing on %s, which is of type %s", k.Name, n, n.Kind)
		d.Fix = "correct the type, or remove it"
		if bound := k.Name[:len("min")]; sizeKeywords[n.Kind] != "" && (bound == "min" || bound == "max") && domain.Type != "integer" {
			d.Fix = "for its size, write " + bound + sizeKeywords[n.Kind]
		}
		if n.Elem != nil && slices.Contains(domain.Kinds, n.Elem.Kind) {
			d.Fix += "; or move it into the schema of the items or values"
		}
	}
}
