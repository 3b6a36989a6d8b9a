package migrate

import (
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/rule"
)

// sideEffects reports what the edits have changed beside rules. Taking a marker out can make gofmt lay a description out
// anew.
func sideEffects(before, after run.Outcome) (problems report.List) {
	if len(before.CRDs) != len(after.CRDs) {
		problems.Errorf(diag.Position{}, diag.CodeInvalidCRD, "other kinds would be generated")
		return problems
	}
	known := map[string]int{}
	for _, l := range before.NotImported {
		known[l.Source.Text]++
	}
	for _, l := range after.NotImported {
		if known[l.Source.Text]--; known[l.Source.Text] < 0 {
			problems.Errorf(l.Source.Pos, diag.CodeNoStockMarker, "%s", l.Reason)
		}
	}
	for i, crd := range after.CRDs {
		if !reflect.DeepEqual(withoutRules(before.CRDs[i]), withoutRules(crd)) {
			problems.Errorf(diag.Position{}, diag.CodeInvalidCRD, "a description or another marker's effect would change in %s", crd.Definition.Name)
		}
	}
	return problems
}

// outline is all that stock markers and comments put into a CRD, but for rules.
type outline struct {
	spec  *apiextensionsv1.CustomResourceDefinitionSpec
	nodes []rule.Schema
}

func withoutRules(crd pipeline.Result) outline {
	o := outline{spec: new(crd.Definition.Spec)}
	o.spec.Versions = slices.Clone(o.spec.Versions)
	for i := range o.spec.Versions {
		o.spec.Versions[i].Schema = nil
	}
	for _, v := range crd.Versions {
		for n := range v.Nodes() {
			own := *n.Schema
			own.XValidations, own.Properties, own.Items, own.AdditionalProperties, own.AllOf = nil, nil, nil, nil, nil
			o.nodes = append(o.nodes, own)
		}
	}
	return o
}
