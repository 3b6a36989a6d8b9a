package resolve

import (
	"fmt"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// loosenFix returns the marker that takes something off a node, and where to put it.
func (r Result) loosenFix(n *rule.Node, what string) string {
	for !n.IsField() && n.Parent != nil {
		n = n.Parent
	}
	field := editableField(r.Version, n)
	marker := markers.New("loosen").With("", what).With("path", pathBetween(field, n))
	return fmt.Sprintf("%s (%s): %s", field, report.Where(r.Version.Decl(field).Pos), marker)
}

// pathBetween returns the path= that leads from a field to another below it. It is "" for the same.
func pathBetween(from, to *rule.Node) string {
	return strings.TrimPrefix(strings.ReplaceAll(to.PathFrom(from), "[*]", ""), ".")
}

// editableField returns the nearest field at or above a node on which the user can put a marker, or else the root.
func editableField(v *schema.Version, n *rule.Node) *rule.Node {
	for n.Parent != nil && !isEditable(v, n) {
		n = n.Parent
	}
	return n
}

// isEditable reports whether a node is a field that is declared in a package that the user named, or in YAML.
func isEditable(v *schema.Version, n *rule.Node) bool {
	decls := v.Origin(n).Decls
	if !n.IsField() || len(decls) == 0 || schema.IsMetadata(n.Parent) {
		return false
	}
	return decls[0].Package == nil || !decls[0].Package.Imported && !schema.IsMetadata(n)
}

// structWith returns the nearest struct at or above a node that has a field at some path, or nil.
func structWith(n *rule.Node, path string) *rule.Node {
	for ; n != nil; n = n.Parent {
		if _, err := n.Find(path); err == nil && n.Kind == rule.Struct {
			return n
		}
	}
	return nil
}
