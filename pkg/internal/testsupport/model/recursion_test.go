package model

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// Each random spec gets a field of its own type. A new object is then valid if it nests at most twice, and the spec at each
// level is one that the same API accepts without that field.
func TestRecursionKeepsEveryMarker(t *testing.T) {
	server, r := servers.Start(t), random{rand.New(rand.NewPCG(*seed, 0))}
	sources, designs := map[string]string{}, map[string]design{}
	for i := range testkit.Rounds(*apis / 4) {
		d := random{rand.New(rand.NewPCG(*seed, uint64(i)))}.design(int(server.Kube()))
		keepOwnMarks(d)
		flat, nested := fmt.Sprintf("flat%d.example.com", i), fmt.Sprintf("nested%d.example.com", i)
		sources[flat+"/v1/types.go"], _ = d.source("").file(flat)
		text, _ := d.source("").file(nested)
		designs[nested], sources[nested+"/v1/types.go"] = d,
			strings.Replace(text, "type Spec struct {", "// +cel:maxDepth=2\ntype Spec struct {\n\tInner *Spec `json:\"inner,omitempty\"`", 1)
	}
	module := testkit.Module(t, sources)
	removeAPIs(t, module, testkit.Generate(t, module).Problems)
	crds := map[string]*apiextensionsv1.CustomResourceDefinition{}
	for _, crd := range testkit.Generate(t, module).CRDs {
		if !isTooNew(crd, server) {
			crds[crd.Definition.Spec.Group] = crd.Definition
		}
	}
	counts := map[bool]int{}
	for _, group := range slices.Sorted(maps.Keys(designs)) {
		flat := crds[strings.Replace(group, "nested", "flat", 1)]
		if flat == nil || crds[group] == nil {
			continue
		}
		var alone []testkit.Trial
		for _, s := range r.samples(designs[group], *objects) {
			if s.stored["spec"] != nil {
				alone = append(alone, testkit.Trial{New: object{"spec": s.stored["spec"]}})
			}
		}
		ofFlat, err := server.Judge(t.Context(), flat, alone)
		if err != nil {
			t.Fatalf("%s\n%v", designs[group], err)
		}
		var nested []testkit.Trial
		var want []bool
		for range 4 * len(alone) {
			var spec any
			isValid, depth := true, pick(r, 2, 2, 2, 3)
			for range depth {
				i := r.IntN(len(alone))
				outer := maps.Clone(entries(alone[i].New["spec"]))
				if spec != nil {
					outer["inner"] = spec
				}
				spec, isValid = outer, isValid && ofFlat[i].Accepted
			}
			nested, want = append(nested, testkit.Trial{New: object{"spec": spec}}), append(want, isValid && depth == 2)
		}
		verdicts, err := server.Judge(t.Context(), crds[group], nested)
		testkit.Must(t, err)
		for i, verdict := range verdicts {
			if counts[want[i]]++; verdict.Accepted != want[i] {
				t.Fatalf("%s\n%v\nwant accepted: %t; the server: %s", designs[group], nested[i].New, want[i], verdict)
			}
		}
	}
	if t.Log(counts); counts[true] == 0 || counts[false] == 0 {
		t.Error("want some of each verdict")
	}
}

// keepOwnMarks leaves a design with the marks that are written in the types of its spec, and do not count all its fields.
func keepOwnMarks(d design) {
	for _, p := range d.places() {
		p.node().marks = slices.DeleteFunc(p.node().marks, func(m *mark) bool {
			return len(p) == 1 || len(p) == 2 && (!m.readsOwnFields || m.countsFields() && m.fields == nil) || m.isUpdate() ||
				m.raised > 0 && (m.when != nil || m.where != nil)
		})
		for _, m := range p.node().marks {
			m.raised = 0
		}
	}
}
