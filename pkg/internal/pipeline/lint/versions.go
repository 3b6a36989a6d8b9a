package lint

import (
	"fmt"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkVersionsAgree warns about a +cel: constraint that another served version lacks. With no conversion webhook, all
// versions write the same stored object, so a client can pick the lax one.
func checkVersionsAgree(crd *schema.CRD, plans []plan.Plan, problems *report.List) {
	if conversion := crd.Definition.Spec.Conversion; len(crd.Versions) < 2 || conversion != nil && conversion.Strategy == apiextensionsv1.WebhookConverter {
		return
	}
	var served []servedVersion
	for i, v := range crd.Versions {
		if v.Served {
			served = append(served, newServedVersion(v, plans[i]))
		}
	}
	for _, v := range served {
		for _, e := range v.Entries {
			var lax []string
			for _, other := range served {
				if e.Check.Marker != nil && !other.enforces(e) {
					lax = append(lax, other.Name)
				}
			}
			if len(lax) == 0 {
				continue
			}
			names, subject := rule.Words(lax, "and"), "version %s is"
			if len(lax) > 1 {
				subject = "versions %s are"
			}
			problems.Warnf(e.Check.Source.Pos, diag.CodeVersionBypass, subject+" served without this constraint on %s, so clients can bypass it there", names, e.Check.Field()).
				Fix = fmt.Sprintf("add the marker to %s too; if a conversion webhook is patched in and checks it, add +cel:ignore=%s", names, diag.CodeVersionBypass)
		}
	}
}

type servedVersion struct {
	*schema.Version
	plan.Plan
	// stated holds the meaning of each check.
	stated map[string]bool
}

func newServedVersion(v *schema.Version, p plan.Plan) servedVersion {
	served := servedVersion{Version: v, Plan: p, stated: map[string]bool{}}
	for _, e := range p.Entries {
		served.stated[meaning(e.Check)] = true
	}
	return served
}

// meaning is equal for checks that accept the same values at the same path, wherever their markers stand.
func meaning(c *resolve.Check) string {
	text := c.Path.Unfiltered().String() + " " + c.Field().String()
	switch {
	case c.CEL != nil && !c.Path.Has(schema.Filter):
		return text + " rule " + c.CEL.Rule
	case c.Marker == nil:
		return text
	}
	use := c.Marker.Use
	text += " " + use.Marker.Name
	names := []string{"when", "is", "isNot"}
	for _, arg := range use.Marker.Args {
		names = append(names, arg.Name)
	}
	for _, name := range names {
		text += fmt.Sprint(slices.Sorted(slices.Values(use.Texts(name))))
	}
	return text
}

// enforces reports whether the version has an entry's check, keywords that say as much, or no such field.
func (v servedVersion) enforces(e plan.Entry) bool {
	if v.stated[meaning(e.Check)] || v.counterpart(e.Check.Field()) == nil {
		return true
	}
	if e.Keywords == nil {
		return false
	}
	has := *v.Keywords.Of(v.counterpart(e.Host))
	return reflect.DeepEqual(schema.Merged(has, *e.Keywords), has)
}

// counterpart returns the node at the path of another version's, or nil.
func (v servedVersion) counterpart(n *rule.Node) *rule.Node {
	found := v.Root
	for _, step := range schema.PathTo(n) {
		if step.Kind == schema.Field {
			found = found.Field(step.Node.Name)
		} else {
			found = found.Elem
		}
		if found == nil {
			return nil
		}
	}
	return found
}
