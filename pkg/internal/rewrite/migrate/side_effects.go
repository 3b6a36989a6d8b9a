package migrate

import (
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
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
	problems = append(problems, newCostWarnings(before, after)...)
	for i, crd := range after.CRDs {
		if n := changedFormat(before.CRDs[i], crd); n != nil {
			problems.Errorf(diag.Position{}, diag.CodeInvalidCRD, "the format of %s would change, and with it what is accepted", n)
		}
		if !reflect.DeepEqual(withoutRules(before.CRDs[i]), withoutRules(crd)) {
			problems.Errorf(diag.Position{}, diag.CodeInvalidCRD, "a description or another marker's effect would change in %s", crd.Definition.Name)
		}
	}
	return problems
}

// newCostWarnings returns the cel-cost warnings of each file that has more than it had, without the old ones. A waiver hides none.
func newCostWarnings(before, after run.Outcome) report.List {
	costly := func(o run.Outcome) report.List {
		return slices.DeleteFunc(o.Unfiltered.Finalize(report.Policy{}), func(d diag.Diagnostic) bool { return d.Code != diag.CodeCELCost })
	}
	old, now, more := costly(before), costly(after), map[string]int{}
	for _, d := range old {
		more[d.File]--
	}
	for _, d := range now {
		more[d.File]++
	}
	return slices.DeleteFunc(now, func(d diag.Diagnostic) bool {
		return more[d.File] <= 0 || slices.ContainsFunc(old, func(was diag.Diagnostic) bool { return was.Message == d.Message })
	})
}

// changedFormat returns a node to which a marker has given another format, as a large bound does to a uint32; or nil. A []byte gets
// a pattern that says the same, which matters only to a hand-written rule that reads it.
func changedFormat(before, after pipeline.Result) *rule.Node {
	for i, v := range after.Versions {
		old := before.Versions[i]
		for n := range v.Nodes() {
			if was := old.Counterpart(n); was == nil || v.Keywords.Of(n).Format == old.Keywords.Of(was).Format {
				continue
			}
			reads := func(e plan.Entry) bool { return e.Check.CEL != nil && e.Check.Inputs().Reach(n, celexpr.Tested) }
			if n.Kind != rule.Bytes || slices.ContainsFunc(v.Entries, reads) {
				return n
			}
		}
	}
	return nil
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
			own := withoutChildren(n)
			own.AllOf = nil
			o.nodes = append(o.nodes, own)
		}
	}
	return o
}

// withoutChildren returns the keywords of a node itself, without its rules.
func withoutChildren(n *rule.Node) rule.Schema {
	own := *n.Schema
	own.XValidations, own.Properties, own.Items, own.AdditionalProperties = nil, nil, nil, nil
	return own
}
