package lint

import (
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkVersionsAgree warns where the versions of a CRD differ in a way that lets clients down. With no conversion
// webhook, all of them write the same stored object.
func checkVersionsAgree(crd *schema.CRD, plans []plan.Plan, problems *report.List) {
	if len(crd.Versions) < 2 || crd.HasWebhook() {
		return
	}
	// Most projects patch their webhook in later. It may then map a field to one of another name.
	converts := slices.ContainsFunc(crd.Versions, func(v *schema.Version) bool { return v.Converts })
	var served []servedVersion
	for i, v := range crd.Versions {
		if v.Served {
			served = append(served, newServedVersion(v, plans[i]))
		}
	}
	for _, v := range served {
		checkBypasses(v, served, converts, problems)
		if storage := crd.Storage(); storage != nil && !converts {
			checkStored(v.Version, storage, problems)
		}
	}
}

// checkStored warns about the fields of a version that the storage version has no place for.
func checkStored(v, storage *schema.Version, problems *report.List) {
	for _, loss := range schema.Losses(v.Root, storage.Root) {
		n := loss.Node
		if loss.Of != schema.WholeField {
			continue
		}
		problems.Warnf(v.Decl(n).Pos, diag.CodeNeverStored,
			"the storage version %s lacks %s, so what clients of %s write there is dropped", storage.Name, n, v.Name).
			Fix = fmt.Sprintf("add the field to %s; if a conversion webhook is patched in and keeps it, add %s",
			storage.Name, report.IgnoreMarker(diag.CodeNeverStored))
	}
}

// checkBypasses warns about the +cel: constraints of a version that a client can get round by picking another.
func checkBypasses(v servedVersion, served []servedVersion, converts bool, problems *report.List) {
	for _, e := range v.Entries {
		c := e.Check
		if c.Marker == nil {
			continue
		}
		var lax []string
		what := "marker"
		for _, other := range served {
			switch {
			case other.Counterpart(c.Field()) != nil:
				if !other.enforces(e) && !other.mayState(c, v) {
					lax = append(lax, other.Name)
				}
			// An update through a version that lacks the field removes it.
			case c.Update != nil && !converts && other.Prunes(c.Field()):
				lax, what = append(lax, other.Name), "field and its marker"
			}
		}
		if len(lax) == 0 {
			continue
		}
		names, subject := rule.Words(lax, "and"), "version %s is"
		if len(lax) > 1 {
			subject = "versions %s are"
		}
		problems.Warnf(c.Source.Pos, diag.CodeVersionBypass,
			subject+" served without this constraint on %s, so clients can bypass it there", names, c.Field()).
			Fix = fmt.Sprintf("add the %s to %s too; if a conversion webhook is patched in and checks it, add %s",
			what, names, report.IgnoreMarker(diag.CodeVersionBypass))
	}
}
