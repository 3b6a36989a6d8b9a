package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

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

func (h *harness) compare(t *testing.T, p *product, sequences []sequence) ([]result, error) {
	crd := p.crd.DeepCopy()
	crd.Spec.Group = fmt.Sprintf("run%d.example.com", h.installs.Add(1))
	crd.Name = crd.Spec.Names.Plural + "." + crd.Spec.Group
	var trials []testkit.Trial
	for _, s := range sequences {
		for _, w := range s.writes() {
			trial := testkit.Trial{Old: w.old, New: maps.Clone(w.new), Status: w.toStatus}
			if w.relabeled {
				trial.New["metadata"] = object{"labels": object{"edited": "yes"}, "finalizers": []any{"example.com/hold"}}
			}
			trials = append(trials, trial)
		}
	}
	verdicts, err := h.server.Judge(t.Context(), crd, trials)
	if err != nil {
		return nil, err
	}
	var results []result
	for _, s := range sequences {
		allAccepted := true
		for i, w := range s.writes() {
			r := result{sequence: s, step: i + 1, server: verdicts[len(results)]}
			r.weigh(func(excused loss) *judge { return p.judge(w, h.serverMinor(), excused) })
			if allAccepted = allAccepted && r.server.Accepted; allAccepted && i > 0 {
				if m := p.bypassed(s.writes()[:r.step]); m != nil {
					r.fault, r.excuse, r.model.broken[m] = bypass, 0, refused
				}
			}
			results = append(results, r)
		}
	}
	return results, nil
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

// compareAll judges each product that crdcel did not refuse. Several go at once, because a real server is slow to
// serve a new CRD.
func (h *harness) compareAll(t *testing.T, products []*product, sequences [][]sequence) ([][]result, []error) {
	results, errs := make([][]result, len(products)), make([]error, len(products))
	var running sync.WaitGroup
	slots := make(chan struct{}, 6)
	for i, p := range products {
		if p.errors != nil {
			continue
		}
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			results[i], errs[i] = h.compare(t, p, sequences[i])
		})
	}
	running.Wait()
	return results, errs
}

// summary names a fault, and the markers that decide the model's verdict.
func (r result) summary() string {
	var names []string
	for m, v := range r.model.broken {
		if v == r.model.verdict || r.fault == bypass && v == refused {
			names = append(names, m.name)
		}
	}
	slices.Sort(names)
	return fmt.Sprintf("%s; model: %s %v; server: %.300s", r.fault, r.model.verdict, slices.Compact(names), r.server)
}
