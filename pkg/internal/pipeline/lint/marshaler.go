package lint

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkMarshaler warns about a type that writes its own JSON, while its schema follows its Go definition. One that is a string in
// both is left alone: that is what most such methods write.
func (v plannedVersion) checkMarshaler(n *rule.Node) {
	origin := v.Origin(n)
	i := slices.IndexFunc(origin.Decls, func(decl *schema.Decl) bool { return decl.MarshalsItself })
	if i < 0 || n.Parent == nil || n.Schema.Type == "string" || schema.IsUntyped(n) || n.Schema.XIntOrString || schema.KeepsUnknown(n) ||
		v.keyword(n, "type") != nil {
		return
	}
	encoded, at := origin.Decls[i], origin.Decls[i]
	if encoded.Package.Imported {
		var imported int
		if at, imported = v.ownField(n); at == nil || imported > 0 {
			return
		}
	}
	d := v.problems.Warnf(at.Pos, diag.CodeCustomMarshaler,
		"%s has a MarshalJSON, but its schema follows its Go definition, and takes only the type %s", encoded.Name, n.Schema.Type)
	d.Fix = "state the JSON type that the method writes, as in " + schema.StockMarker("type", false) + "=string"
	if encoded.Package.Imported {
		d.Fix += ", beside " + schema.StockMarker("schemaless", false)
	}
}
