package model

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// harness puts writes to a server and to the model.
type harness struct {
	server testkit.Server
	// installs numbers the CRDs, because a real server cannot take a name twice.
	installs atomic.Int64
}

// fault is a way in which the server and the model disagree.
type fault string

const (
	wronglyAccepted fault = "wrongly accepted"
	wronglyRefused  fault = "wrongly refused"
	bypass          fault = "bypassed in several steps"
	becameInvalid   fault = "became invalid for Go"
	lockedOut       fault = "a Go client is locked out"
	overCostLimit   fault = "over the cost limit"
	evaluationError fault = "evaluation error"
)

// result is the two answers to one write of a sequence.
type result struct {
	sequence
	// step counts the writes of the sequence from 1.
	step   int
	model  *judge
	server testkit.Verdict
	// If the answers differ, either a warning excuses that or it is a fault.
	excuse loss
	fault  fault
}

func (h *harness) serverMinor() int { return int(h.server.Kube()) }

// renamed returns a product's CRD under a name that the server has not seen.
func (h *harness) renamed(p *product) *apiextensionsv1.CustomResourceDefinition {
	crd := p.crd.DeepCopy()
	crd.Spec.Group = fmt.Sprintf("run%d.example.com", h.installs.Add(1))
	crd.Name = crd.Spec.Names.Plural + "." + crd.Spec.Group
	return crd
}

func (h *harness) compare(t *testing.T, p *product, sequences []sequence) ([]result, error) {
	var trials []testkit.Trial
	for _, s := range sequences {
		for _, w := range s.writes() {
			trials = append(trials, w.trial())
		}
	}
	verdicts, err := h.server.Judge(t.Context(), h.renamed(p), trials)
	if err != nil {
		return nil, err
	}
	var results []result
	for _, s := range sequences {
		firstAccepted := 0
		for i := range s.writes() {
			r := h.resultOf(p, s, firstAccepted, i+1, verdicts[len(results)])
			if results = append(results, r); !r.server.Accepted {
				firstAccepted = i + 1
			}
		}
	}
	return results, nil
}

// resultOf weighs the verdict on one step of a sequence. The server has accepted the writes before it, from some index on.
func (h *harness) resultOf(p *product, s sequence, firstAccepted, step int, verdict testkit.Verdict) result {
	r, writes := result{sequence: s, step: step, server: verdict}, s.writes()[firstAccepted:step]
	r.weigh(func(excused loss) *judge { return p.judge(writes[len(writes)-1], h.serverMinor(), excused) })
	if broken, m := p.brokenPromise(writes, r); broken != "" {
		r.fault, r.excuse = broken, 0
		if m != nil {
			r.model.broken[m] = refused
		}
	}
	return r
}

// weigh sets the model's answer, and the excuse or fault if the server's is another.
func (r *result) weigh(judged func(excused loss) *judge) {
	r.model = judged(0)
	switch {
	case r.server.Crashed() && !isOnlyCostError(r.server):
		r.fault = evaluationError
	case r.server.Crashed():
		j := judged(costLimited)
		for m, changed := range j.changed {
			if changed && j.lost(m) == costLimited {
				r.excuse = costLimited
			}
		}
		if r.excuse == 0 {
			r.fault = overCostLimit
		}
	case r.server.Accepted == (r.model.verdict != refused):
	case r.model.hangsOnZero:
		r.excuse = zeroIsOpen
	case judged(flawedEquality).undecided:
		r.excuse = flawedEquality
	case r.server.Accepted && judged(unknownNotCompared).verdict != refused:
		r.excuse = unknownNotCompared
	case r.server.Accepted && judged(orderNotChecked).verdict != refused:
		r.excuse = orderNotChecked
	case r.server.Accepted:
		r.fault = wronglyAccepted
	case judged(comparedAsStored).verdict == refused:
		r.excuse = comparedAsStored
	case judged(comparedInOrder).verdict == refused:
		r.excuse = comparedInOrder
	case judged(comparedWhole).verdict == refused:
		r.excuse = comparedWhole
	case judged(itemsTogether).verdict == refused:
		r.excuse = itemsTogether
	case judged(unguarded).verdict == refused:
		r.excuse = unguarded
	default:
		r.fault = wronglyRefused
	}
}

// isOnlyCostError reports whether the only rules that gave no answer are those that passed the cost limit.
func isOnlyCostError(v testkit.Verdict) bool {
	for _, cause := range v.Causes {
		alone := testkit.Verdict{Message: cause.Message, Causes: v.Causes}
		if alone.Crashed() && !strings.Contains(cause.Message, "cost limit") && !strings.Contains(cause.Message, "cost budget") {
			return false
		}
	}
	return len(v.Causes) > 0
}

// judgeAll runs some writes on each product that crdcel did not refuse. Several go at once, because a real server is slow
// to serve a new CRD.
func judgeAll(products []*product, run func(index int) ([]result, error)) ([][]result, []error) {
	results, errs := make([][]result, len(products)), make([]error, len(products))
	var running errgroup.Group
	running.SetLimit(12)
	for i, p := range products {
		if p.errors == nil {
			running.Go(func() error {
				results[i], errs[i] = run(i)
				return nil
			})
		}
	}
	_ = running.Wait() // The errors are in errs.
	return results, errs
}

// summary names a fault, and the markers that decide the model's verdict.
func (r result) summary() string {
	var names []string
	for m, v := range r.model.broken {
		if v == r.model.verdict || (r.fault == bypass || r.fault == becameInvalid) && v == refused {
			names = append(names, m.name)
		}
	}
	slices.Sort(names)
	return fmt.Sprintf("%s; model: %s %v; server: %.300s", r.fault, r.model.verdict, slices.Compact(names), r.server)
}
