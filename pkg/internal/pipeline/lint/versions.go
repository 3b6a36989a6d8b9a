package lint

import (
	"fmt"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Versions warns about a +cel: constraint that another served version lacks. With no conversion webhook, all versions
// write the same stored object, so a client can pick the lax one. entries are by the index of their version.
func Versions(crd *schema.CRD, entries [][]plan.Entry, problems *report.List) {
	if conversion := crd.Definition.Spec.Conversion; len(crd.Versions) < 2 || conversion != nil && conversion.Strategy == apiextensionsv1.WebhookConverter {
		return
	}
	for j, other := range crd.Versions {
		stated := map[string]bool{}
		for _, e := range entries[j] {
			stated[meaning(e)] = true
		}
		for i, v := range crd.Versions {
			for _, e := range entries[i] {
				if i == j || !v.Served || !other.Served || e.Marker.Use == nil || stated[meaning(e)] || enforcedOtherwise(e, other) {
					continue
				}
				problems.Warnf(e.Marker.Pos, diag.CodeVersionBypass, "version %s is served without this constraint on %s, so clients can bypass it there", other.Name, e.Subject).
					Fix = fmt.Sprintf("add the marker to %s too; if a conversion webhook is patched in and checks it, add +cel:ignore=%s", other.Name, diag.CodeVersionBypass)
			}
		}
	}
}

// meaning is equal for constraints that accept the same values at the same path, wherever their markers stand.
func meaning(e plan.Entry) string {
	use := e.Marker.Use
	if use == nil {
		return e.Subject.String() + " rule" + fmt.Sprint(e.Marker.Rules[:min(len(e.Marker.Rules), 1)])
	}
	if e.Marker.Is("rule") && !use.Has("when") && len(use.Prefixes) == 0 {
		return e.Subject.String() + " rule" + fmt.Sprint(use.Texts(""))
	}
	text := e.Subject.String() + " " + use.Marker.Name
	names := []string{"when", "is", "isNot"}
	for _, arg := range use.Marker.Args {
		names = append(names, arg.Name)
	}
	for _, name := range names {
		text += fmt.Sprint(slices.Sorted(slices.Values(use.Texts(name))))
	}
	return text
}

// enforcedOtherwise reports whether a version has no such field, or stock markers that say as much.
func enforcedOtherwise(e plan.Entry, v *schema.Version) bool {
	if counterpart(e.Subject, v) == nil {
		return true
	}
	host := counterpart(e.Host, v)
	if e.Keywords == nil {
		return false
	}
	merged := *host.Schema
	plan.Merge(&merged, *e.Keywords)
	return reflect.DeepEqual(&merged, host.Schema)
}

func counterpart(n *rule.Node, v *schema.Version) *rule.Node {
	found := v.Root
	for _, step := range n.Below(nil)[1:] {
		if step.IsField() {
			found = found.Field(step.Name)
		} else {
			found = found.Elem
		}
		if found == nil {
			return nil
		}
	}
	return found
}
