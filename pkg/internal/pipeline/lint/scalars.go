package lint

import (
	"bytes"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkScalarMarkers warns about a keyword that is meant for the items of a list, but stands on the list.
func (v plannedVersion) checkScalarMarkers(n *rule.Node) {
	if n.Elem == nil {
		return
	}
	decls := v.Origin(n).Decls
	for decl, k := range v.Origin(n).Keywords() {
		var effect string
		switch {
		case k.Name == "enum" && len(n.Schema.Enum) > 0 && !slices.ContainsFunc(n.Schema.Enum, holdsOthers):
			effect = "so every value is refused"
		case k.Name == "format" && n.Schema.Format != "":
			effect = "so it checks nothing"
		default:
			continue
		}
		d := v.problems.Warnf(k.Pos, diag.CodeScalarMarker,
			"the %s is on the %s %s itself and not on what that holds, %s", k.Name, n.Kind, n, effect)
		if v.Package == nil {
			d.Fix = "move it into the schema of the items or values"
		} else if marker := forEntries(n, k, decl == decls[len(decls)-1]); marker != "" {
			report.Correct(d, k.Span, marker)
		} else {
			d.Fix = "give the entries a named type, and move it there"
		}
	}
}

func holdsOthers(member apiextensionsv1.JSON) bool {
	return bytes.HasPrefix(member.Raw, []byte("[")) || bytes.HasPrefix(member.Raw, []byte("{"))
}

// forEntries returns the marker that does for the items or values of n what a keyword would for a scalar, or "".
// onDefinition says that the keyword stands where the list is spelt out: a stock items: marker reaches no further.
func forEntries(n *rule.Node, k *schema.Keyword, onDefinition bool) string {
	prefix, known := schema.EntryPrefix(n), k.Name == "enum" || knowsFormat(kube.Oldest, n.Schema.Format)
	_, value, _ := strings.Cut(k.Text, "=")
	switch {
	case n.Elem.Elem != nil:
	case n.Kind == rule.List && onDefinition && known:
		return k.ForItems() + "=" + value
	case k.Name == "enum":
		return markers.New("enum", prefix).String() + "=" + value
	case formatSynonyms[plainName(n.Schema.Format)] != "", onDefinition:
		return formatMarker(n.Schema.Format, prefix)
	}
	return ""
}
