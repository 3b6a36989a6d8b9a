package verify

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
	"github.com/crdcel/crdcel/pkg/rule"
)

var (
	versionPath = regexp.MustCompile(`^spec\.versions\[(\d+)\]`)
	indexedPart = regexp.MustCompile(`\.(additionalPrinterColumns|selectableFields)\[(\d+)\]`)
)

// locate returns the version that a refusal is about and, if it is about the schema, the node and the path inside that.
func locate(crd *schema.CRD, refusal *field.Error) (v *schema.Version, n *rule.Node, rest string) {
	if len(crd.Versions) == 0 {
		return nil, nil, ""
	}
	// What all versions have in common is reported without a version.
	v = crd.Versions[0]
	if parts := versionPath.FindStringSubmatch(refusal.Field); parts != nil {
		index, _ := strconv.Atoi(parts[1])
		v = cmp.Or(crd.Version(crd.Definition.Spec.Versions[index].Name), v)
	}
	if _, inSchema, isSchema := strings.Cut(refusal.Field, ".openAPIV3Schema"); isSchema {
		n, rest = descend(v.Root, inSchema)
	}
	return v, n, rest
}

// trace reports a refusal at the marker or declaration that causes it.
func trace(crd *schema.CRD, refusal *field.Error, problems *report.List) {
	v, n, rest := locate(crd, refusal)
	if v == nil {
		problems.Errorf(crd.Pos, diag.CodeInvalidCRD, "the server refuses the CRD: %s: %s", refusal.Field, serverWords(refusal))
		return
	}
	if n == nil {
		traceKind(crd, v, refusal, problems)
		return
	}
	keyword := rest[:strings.IndexAny(rest+".", ".[")]
	at := v.KeywordPos(n, keyword)
	switch {
	case keyword == "default" && removedFrom(n, []any{schema.Default(n)}) != nil:
		problems.Errorf(at, diag.CodeInvalidDefault, "the default of %s is not valid: %v", n, removedFrom(n, []any{schema.Default(n)}))
	case keyword == "x-kubernetes-list-map-keys" && removedKey(n) != nil:
		problems.Errorf(at, diag.CodeInvalidCRD, "the server refuses the CRD: the list key %v", removedKey(n))
	case keyword == "default" && n.Schema.Default != nil:
		where := strings.TrimPrefix(strings.TrimPrefix(rest, "default")+": ", ": ")
		problems.Errorf(at, diag.CodeInvalidDefault, "the default of %s is not valid: %s", n, where+serverWords(refusal))
	case keyword == "uniqueItems":
		problems.Errorf(at, diag.CodeInvalidCRD, "the server does not allow uniqueItems").
			Fix = "use +listType=set for scalars; for structs, +listType=map with +listMapKey, or +cel:uniqueBy"
	case keyword == "type" && recursiveType(v, n) != nil:
		holder := n
		for !holder.IsField() {
			holder = holder.Parent
		}
		recursive := recursiveType(v, n)
		problems.Errorf(v.Decl(holder).Pos, diag.CodeInvalidCRD, "%s is recursive, and a CRD's schema must be finite", recursive.Name).
			Fix = fixForRecursion(recursive)
	default:
		problems.Errorf(at, diag.CodeInvalidCRD,
			"the server refuses the CRD: %s: %s", strings.TrimPrefix(rest+" of "+n.String(), " of "), serverWords(refusal)).
			Fix = fixFor(n, keyword, refusal)
	}
}

// removedFrom returns the error for a field that is gated off or omitted, and that some values of a node hold.
func removedFrom(n *rule.Node, values []any) error {
	entries, fields := schema.SplitJSON(values)
	if n.Elem != nil {
		return removedFrom(n.Elem, entries)
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		inner, err := n.Find(name)
		if err == nil {
			err = removedFrom(inner, fields[name])
		}
		if errors.Is(err, rule.ErrRemoved) {
			return err
		}
	}
	return nil
}

func removedKey(list *rule.Node) error {
	for _, key := range list.Schema.XListMapKeys {
		if _, err := list.Find(key); errors.Is(err, rule.ErrRemoved) {
			return err
		}
	}
	return nil
}

func fixFor(n *rule.Node, keyword string, refusal *field.Error) string {
	switch {
	case upstream.IsOptionalListKey(refusal.Detail):
		return "mark the key field +required, or give it a default"
	case upstream.IsGranularSetItem(refusal.Detail):
		return "use +listType=map with +listMapKey, or mark the item type +structType=atomic"
	case keyword == "x-kubernetes-list-map-keys" && n.Elem != nil:
		for _, key := range n.Schema.XListMapKeys {
			if _, err := n.Elem.Member(key); err != nil {
				return err.Error()
			}
		}
		return "name the items' key with +listMapKey=FIELD"
	case keyword == "type" && n.Schema.Type == "":
		return "add +kubebuilder:validation:Type=..., or +kubebuilder:pruning:PreserveUnknownFields"
	case keyword == "allOf":
		return "a field and its type set the same keyword; remove one of the two markers"
	}
	return ""
}

// traceKind reports a refusal that is not about the schema.
func traceKind(crd *schema.CRD, v *schema.Version, refusal *field.Error, problems *report.List) {
	keyword, index := "", 0
	switch parts := indexedPart.FindStringSubmatch(refusal.Field); {
	case parts != nil:
		keyword = map[string]string{"additionalPrinterColumns": "printcolumn", "selectableFields": "selectablefield"}[parts[1]]
		index, _ = strconv.Atoi(parts[2])
	case strings.Contains(refusal.Field, ".scale."):
		keyword = "scale"
	case strings.HasPrefix(refusal.Field, "spec.names"), refusal.Field == "spec.scope":
		keyword = "resource"
	}
	d := problems.Errorf(cmp.Or(v.KindMarkerPos(keyword, index), crd.Pos), diag.CodeInvalidCRD,
		"the server refuses the CRD: %s: %s", refusal.Field, serverWords(refusal))
	if path, isText := refusal.BadValue.(string); isText && keyword == "selectablefield" {
		if _, err := v.Root.Member(strings.TrimPrefix(path, ".")); err != nil {
			d.Message += ": " + err.Error()
		}
	}
	if refusal.Field == "spec.group" {
		d.Fix = "name the group above the package clause: +groupName=things.example.com"
	}
}

// serverWords returns the server's words, without a value that is a whole schema.
func serverWords(refusal *field.Error) string {
	const longest = 300
	if body := refusal.ErrorBody(); len(body) <= longest || refusal.Detail == "" {
		return body
	}
	return refusal.Detail
}

// descend follows a path such as ".properties[spec].items.pattern", and returns the last node and what is left.
func descend(n *rule.Node, path string) (*rule.Node, string) {
	for _, child := range n.Fields {
		if rest, ok := strings.CutPrefix(path, ".properties["+child.Name+"]"); ok {
			return descend(child, rest)
		}
	}
	for _, step := range []string{".items", ".additionalProperties"} {
		if rest, ok := strings.CutPrefix(path, step); ok && n.Elem != nil && rest != "" {
			return descend(n.Elem, rest)
		}
	}
	return n, strings.TrimPrefix(path, ".")
}

// recursiveType returns the type of n if a node above n has it too.
func recursiveType(v *schema.Version, n *rule.Node) *schema.Decl {
	for _, decl := range v.Origin(n).Decls {
		for above := n.Parent; above != nil && decl.Owner == nil; above = above.Parent {
			if slices.Contains(v.Origin(above).Decls, decl) {
				return decl
			}
		}
	}
	return nil
}

func fixForRecursion(t *schema.Decl) string {
	where, field := "the type "+t.Name, "the field"
	if t.Package.Imported {
		where, field = "a copy of "+t.Name+" in your own package", "your field that leads to it"
	}
	return fmt.Sprintf("put %s on %s, which keeps its markers at every level; or mark %s %sSchemaless and "+
		"+kubebuilder:pruning:PreserveUnknownFields, which drops all validation below it",
		markers.New("maxDepth").With("", "3"), where, field, schema.ValidationPrefix)
}
