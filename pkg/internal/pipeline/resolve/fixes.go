package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// BoundFixes returns a line for each bound: where to add it, and the marker.
func (r Result) BoundFixes(bounds schema.Bounds) []string {
	var lines []string
	for n := range r.Version.Nodes() {
		if bound, needed := bounds[n]; needed {
			lines = append(lines, r.boundFix(n, bound))
		}
	}
	return lines
}

func (r Result) boundFix(n *rule.Node, bound int64) string {
	v := r.Version
	field, target := editableField(v, n), n
	var prefixes []markers.Prefix
	for ; target != field && !target.IsField(); target = target.Parent {
		prefixes = slices.Insert(prefixes, 0, schema.EntryPrefix(target.Parent))
	}
	keyword := cmp.Or(map[rule.Kind]string{rule.List: "MaxItems", rule.Map: "MaxProperties"}[n.Kind], "MaxLength")
	decl := v.Decl(field)
	// A stock items: marker does not reach into a named list type.
	stockReachesItems := slices.Equal(prefixes, []markers.Prefix{markers.Items}) && len(v.Origin(field).Decls) == 1
	var marker string
	switch {
	case decl.Package == nil:
		marker = fmt.Sprintf("%s%s: %d", strings.ToLower(keyword[:1]), keyword[1:], bound)
		decl = v.Decl(n)
	case target == field && prefixes == nil:
		marker = fmt.Sprintf("+kubebuilder:validation:%s=%d", keyword, bound)
	case target == field && stockReachesItems:
		marker = fmt.Sprintf("+kubebuilder:validation:items:%s=%d", keyword, bound)
	default:
		size := markers.New("size", prefixes...).With("max", fmt.Sprint(bound)).With("path", pathBetween(field, target))
		// A guarded size is a rule, and only the keyword counts as a bound. The items of a list or map may need a guard
		// against a Go client's rewriting.
		native := kube.RatchetingOf(v, n, kube.Keyword)
		mayBeRewritten := n.Kind != rule.String && (n.Elem == nil || n.Elem.Kind != rule.String) && !native.InList
		if r.perItemAbove(n) != nil || mayBeRewritten || native.BlocksStatusWrites(r.Floor.Release) {
			size = size.With("ratchet", "false")
		}
		marker = size.String()
	}
	return fmt.Sprintf("%s (%s): %s", n, report.Where(decl.Pos), marker)
}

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
