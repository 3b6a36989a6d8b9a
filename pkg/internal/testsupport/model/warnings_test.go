package model

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// With warn=true on each marker, a create must get a warning exactly if the markers would refuse it without. The same goes
// for an update, where there are only update markers.
func TestPoliciesWarnWhereCRDsRefuse(t *testing.T) {
	server := servers.Start(t)
	if server.With(nil) == nil {
		t.Skip("the server has no admission policies")
	}
	sources, designs := map[string]string{}, map[int]design{}
	hasOnlyUpdateMarks := func(i int) bool { return i%4 == 0 }
	for _, i := range chosenAPIs(t) {
		designs[i] = random{rand.New(rand.NewPCG(*seed, uint64(i)))}.design(int(server.Kube()))
		for _, form := range []string{"refuses", "warns"} {
			for _, p := range designs[i].places() {
				n := p.node()
				n.ratchetItems, n.marks = false, slices.DeleteFunc(n.marks, func(m *mark) bool { return hasOnlyUpdateMarks(i) && !m.isUpdate() })
				for _, m := range n.marks {
					m.stock, m.warn = false, form == "warns" && !m.is("discriminator")
				}
			}
			group := fmt.Sprintf("%s%d.example.com", form, i)
			sources[group+"/v1/types.go"], _ = designs[i].source("").file(group)
		}
	}
	results := map[string]pipeline.Result{}
	for _, result := range testkit.Generate(t, testkit.Module(t, sources)).CRDs {
		results[result.Definition.Spec.Group] = result
	}
	var quiet, warned atomic.Int64
	t.Run("API", func(t *testing.T) {
		for i, d := range designs {
			refuses, warns := results[fmt.Sprintf("refuses%d.example.com", i)], results[fmt.Sprintf("warns%d.example.com", i)]
			if refuses.Problems.HasErrors() || isTooNew(refuses, server) {
				continue
			}
			t.Run(strconv.Itoa(i), func(t *testing.T) {
				t.Parallel()
				if warns.Problems.HasErrors() {
					t.Fatalf("%s\n%v", d, warns.Problems)
				}
				trials := random{rand.New(rand.NewPCG(*seed, uint64(i)))}.trialsOf(d, hasOnlyUpdateMarks(i))
				want, err := server.Judge(t.Context(), refuses.Definition, trials)
				testkit.Must(t, err)
				got, err := testkit.WithPolicies(t, server, warns.Policies()).Judge(t.Context(), warns.Definition, trials)
				testkit.Must(t, err)
				for j, trial := range trials {
					hasFailed := strings.Contains(fmt.Sprint(got[j].Warnings), "resulted in error")
					switch {
					case !got[j].Accepted: // The stock keywords refuse it.
					case hasFailed && hasWarning(warns, diag.CodeCELCost), want[j].Crashed() && hasWarning(refuses, diag.CodeCELCost):
					case trial.Old != nil && hasWarning(refuses, diag.CodeWeakRatchet, diag.CodeBypassableTransition):
					case hasFailed || want[j].Accepted != (got[j].Warnings == nil):
						t.Fatalf("%s\n%v\n=> %v\nthe CRD: %s\nthe policy: %s", d, trial.Old, trial.New, want[j], got[j])
					case want[j].Accepted:
						quiet.Add(1)
					default:
						warned.Add(1)
					}
				}
			})
		}
	})
	if t.Logf("%d writes without a warning, %d with", quiet.Load(), warned.Load()); min(quiet.Load(), warned.Load())*10 < quiet.Load()+warned.Load() {
		t.Error("want a tenth of each")
	}
}

func hasWarning(r pipeline.Result, codes ...diag.Code) bool {
	return slices.ContainsFunc(r.Problems, func(d diag.Diagnostic) bool { return slices.Contains(codes, d.Code) })
}

// trialsOf returns creates, and perhaps updates that do not go through /status.
func (r random) trialsOf(d design, withUpdates bool) (trials []testkit.Trial) {
	for _, s := range r.samples(d, 2**objects) {
		s.rewritten = s.stored
		for _, sequence := range r.sequences(d, s) {
			if w := sequence.writes()[0]; w.old == nil || withUpdates && !w.toStatus {
				trials = append(trials, w.trial())
			}
		}
	}
	return trials
}
