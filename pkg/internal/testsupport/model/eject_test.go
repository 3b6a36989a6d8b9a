package model

import (
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"math/rand/v2"

	"github.com/crdcel/crdcel/pkg/internal/rewrite/eject"
	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

var ejections = flag.Int("ejections", 80, "how many APIs to eject")

// After eject, controller-gen's CRD must judge each write as crdcel's does. As the manual says, ratchet=false may forgive more.
func TestEjectionKeepsVerdicts(t *testing.T) {
	server, r := servers.Start(t), random{rand.New(rand.NewPCG(*seed, 0))}
	module, designs := randomModule(t, server, *ejections)
	request := run.Request{Args: []string{"crd:allowDangerousTypes=true", "paths=" + filepath.Join(module, "..."), "output:none"}}
	var result eject.Result
	for isFirst := true; isFirst || removeAPIs(t, module, result.Problems); isFirst = false {
		var err error
		result, err = eject.Packages(t.Context(), request, false)
		testkit.Must(t, err)
	}
	workspace := run.NewWorkspace(request)
	ours := workspace.Generate(t.Context(), nil).CRDs
	theirs, problems := workspace.Stock(t.Context(), run.Overlay(result.Sources))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	counts, h := map[bool]int{}, &harness{}
	for _, own := range ours {
		d := designs[own.Definition.Spec.Group]
		if isTooNew(own, server) {
			continue
		}
		var trials []testkit.Trial
		for _, s := range r.samples(d, *objects) {
			s.rewritten = s.stored
			for _, sequence := range r.sequences(d, s) {
				trials = append(trials, sequence.writes()[0].trial())
			}
		}
		stock := theirs[slices.IndexFunc(theirs, func(crd *schema.CRD) bool { return crd.Definition.Name == own.Definition.Name })]
		want, err := server.Judge(t.Context(), h.renamed(&product{crd: own.Definition}), trials)
		testkit.Must(t, err)
		got, err := server.Judge(t.Context(), stock.Definition, trials)
		testkit.Must(t, err)
		for i, trial := range trials {
			forgivesMore := got[i].Accepted && trial.Old != nil && strings.Contains(d.String(), "ratchet=false")
			if counts[want[i].Accepted]++; got[i].Accepted != want[i].Accepted && !forgivesMore {
				source := result.Sources[own.Versions[0].Decl(own.Versions[0].Root).Pos.File]
				t.Errorf("%s\n%s\n%v => %v\ncrdcel: %s\ncontroller-gen: %s", d, source, trial.Old, trial.New, want[i], got[i])
				break
			}
		}
	}
	t.Logf("%d of %d APIs ejected whole; %d writes accepted, %d refused", len(ours), len(designs), counts[true], counts[false])
	if len(ours)*4 < len(designs) || min(counts[true], counts[false])*10 < counts[true]+counts[false] {
		t.Error("want a quarter of the APIs ejected, and a tenth of each verdict")
	}
}
