package model

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// The JSON Schema must refuse no new object that the server accepts, also where a manifest has null for a value.
func TestJSONSchemaRefusesOnlyWhatTheServerDoes(t *testing.T) {
	server, r := servers.Start(t), random{rand.New(rand.NewPCG(*seed, 0))}
	module, designs := randomModule(t, server, *apis)
	removeAPIs(t, module, testkit.Generate(t, module).Problems)
	var accepted, refused, caught int
	for _, crd := range testkit.Generate(t, module).CRDs {
		if isTooNew(crd, server) {
			continue
		}
		d, validate := designs[crd.Definition.Spec.Group], testkit.JSONSchemaOf(t, crd)
		var trials []testkit.Trial
		for _, s := range r.samples(d, 3**objects) {
			trials = append(trials, testkit.Trial{New: s.stored}, testkit.Trial{New: r.withNulls(s.stored).(map[string]any)})
		}
		verdicts, err := server.Judge(t.Context(), crd.Definition, trials)
		testkit.Must(t, err)
		for i, trial := range trials {
			switch err := validate(trial.New); {
			case verdicts[i].Accepted && err != nil:
				t.Fatalf("%s\n%v\nthe server accepts that, but: %v", d, trial.New, err)
			case verdicts[i].Accepted:
				accepted++
			case err != nil:
				refused, caught = refused+1, caught+1
			default:
				refused++
			}
		}
	}
	t.Logf("%d objects accepted; the JSON Schema catches %d of %d refusals (%d%%)", accepted, caught, refused, 100*caught/refused)
	if min(accepted, refused)*10 < accepted+refused || caught*3 < refused {
		t.Error("want a tenth of each verdict, and a third of the refusals caught")
	}
}

// withNulls returns a copy of a value in which some fields and entries are null.
func (r random) withNulls(v any) any {
	entry := func(inner any) any {
		if r.IntN(8) == 0 {
			return nil
		}
		return r.withNulls(inner)
	}
	switch v := v.(type) {
	case map[string]any:
		changed := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(v)) {
			changed[name] = entry(v[name])
		}
		return changed
	case []any:
		changed := make([]any, len(v))
		for i, item := range v {
			changed[i] = r.withNulls(item)
		}
		return changed
	}
	return v
}
