// Package lint warns about CRDs that install, but do not do what their author meant. Each check is silent where it is
// in doubt, because false alarms make people turn a linter off.
package lint

import (
	"context"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// CRD checks a CRD, given the plans of its versions and the definition that was emitted from them. enabled are the
// warnings that are off by default, and were asked for.
func CRD(
	ctx context.Context, crd *schema.CRD, plans []plan.Plan, emitted *apiextensionsv1.CustomResourceDefinition, enabled []diag.Code,
) report.List {
	var problems report.List
	for i, v := range crd.Versions {
		planned := newPlannedVersion(ctx, v, plans[i], &problems)
		planned.check()
		newProber(planned, emitted).check(enabled)
	}
	checkVersionsAgree(crd, plans, &problems)
	checkSize(crd, emitted, &problems)
	return problems
}

func (v plannedVersion) check() {
	v.checkColumns()
	v.checkScale()
	v.checkSelectableFields()
	for _, e := range v.Entries {
		v.checkAlwaysWritten(e.Check)
		v.checkNeverWritten(e.Check)
	}
	for _, c := range v.Checks() {
		v.checkPatternMarker(c)
		for _, condition := range c.Conditions {
			w := written{Rule: condition, source: c.Source, isCondition: true}
			v.checkReads(w)
			v.checkQuantities(w)
		}
	}
	for n := range v.Nodes() {
		v.checkScalarMarkers(n)
		v.checkLostZero(n)
		v.checkRequiredZero(n)
		v.checkBounds(n)
		v.checkFormat(n)
		v.checkPruned(n)
		v.checkTags(n)
		v.checkEnum(n)
		v.checkPatternKeywords(n)
		v.checkKeywordTypes(n)
		v.checkMarshaler(n)
		for _, w := range v.written[n] {
			v.checkReads(w)
			v.checkTransition(w)
			v.checkQuantities(w)
			v.checkCreate(w)
		}
	}
}
