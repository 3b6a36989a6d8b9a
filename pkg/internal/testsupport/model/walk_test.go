package model

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// remembered is how many accepted states of a walk are kept, to look for a way round an update marker.
const remembered = 5

// walker takes one stored object through a series of updates.
type walker struct {
	maker
	*product
	// states are the last that the server has accepted.
	states []object
	// focus is a place with a mark. It stays for some steps, because a way round a mark takes several.
	focus place
}

// walk applies random updates to some stored objects, of which about half are valid.
func (h *harness) walk(t *testing.T, r random, p *product) ([]result, error) {
	starts := make([]object, *objects)
	for i := range starts {
		starts[i] = r.start(p, i%2 == 0)
	}
	var results []result
	err := h.server.Walk(t.Context(), h.renamed(p), starts, func(update testkit.Updater) {
		for i, start := range starts {
			w := &walker{maker: maker{random: r}, product: p, states: []object{start}}
			for range *steps {
				s := w.next()
				last := s.writes()[len(s.states)-2]
				outcome := h.resultOf(p, s, 0, len(s.states)-1, update(i, last.trial()))
				if results = append(results, outcome); outcome.server.Accepted {
					w.states = s.states[max(len(s.states)-remembered, 0):]
				}
			}
		}
	})
	return results, err
}

// start returns an object that Go can decode. If it should be valid, it is the most valid of some.
func (r random) start(p *product, shouldBeValid bool) object {
	var best object
	fewest := math.MaxInt
	for tries := 0; best == nil || shouldBeValid && fewest > 0 && tries < 40; tries++ {
		candidate := entries(maker{random: r}.value(p.root))
		rewritten := p.asGoWrites(candidate)
		if rewritten == nil || !(sequence{states: []object{candidate}}).meetsStockRules(p.root) {
			continue
		}
		if count := len(p.violations(nil, rewritten)); count < fewest {
			best, fewest = candidate, count
		}
	}
	return best
}

// next returns the accepted states, and one more to try.
func (w *walker) next() sequence {
	for {
		if w.focus == nil || w.chance(20) {
			w.focus = w.markedPlace(w.design, func(*mark) bool { return true })
		}
		current := w.states[len(w.states)-1]
		half, edited := w.step(current)
		next := maps.Clone(current)
		if next[half] = edited[half]; edited[half] == nil {
			delete(next, half)
		}
		s := sequence{states: append(slices.Clone(w.states), next), walked: true, relabeled: w.chance(10)}
		if (sequence{states: []object{next}}).meetsStockRules(w.root) && (!reflect.DeepEqual(current, next) || w.chance(10)) {
			return s
		}
	}
}

// step returns an edited object, and the half of it to write.
func (w *walker) step(from object) (half string, edited object) {
	half = pick(w.random, "spec", "spec", "status")
	if len(w.focus) > 1 && w.chance(80) {
		half = w.focus[1].name
	}
	switch rewritten := w.client(w.root.defaulted(from)); {
	case rewritten != nil && w.chance(15):
		return half, rewritten
	case w.focus == nil || w.chance(10):
		return half, entries(w.edited(w.root, from))
	}
	at := pick(w.random, w.edges()...)
	return at[1].name, entries(replaced(at, from, w.edgeEdit(at)))
}

// edges returns the places on which the marks at the focus depend: their own, a struct above, and what they read.
func (w *walker) edges() []place {
	p := w.focus
	found := []place{p, p, p[:1+w.IntN(len(p))]}
	below := func(holder *node, names ...string) {
		for _, name := range names {
			if i := slices.Index(p, holder); i >= 0 && holder.field(name) != nil {
				found = append(found, append(slices.Clone(p[:i+1]), holder.field(name)))
			}
		}
	}
	for _, m := range p.node().marks {
		below(p.scope(m), m.fields...)
		for _, when := range m.conditions() {
			below(p.scope(m), when.field, when.field)
		}
	}
	for _, child := range several(w.random, 2, p.node().children()) {
		found = append(found, append(slices.Clone(p), child))
	}
	return slices.DeleteFunc(found, func(at place) bool { return len(at) == 1 })
}

// edgeEdit returns an edit that favours the edges: absent, zero, another spelling, and a value that was there before.
func (w *walker) edgeEdit(at place) func(any) any {
	n := at.node()
	return func(v any) any {
		respelt := slices.DeleteFunc(slices.Clone(pools[n.kind]), func(other any) bool { return !n.same(v, other) })
		switch {
		case v != nil && w.chance(25):
			return nil
		case w.chance(30):
			return n.empty()
		case len(respelt) > 1 && w.chance(30):
			return pick(w.random, respelt...)
		case v == nil && w.chance(40):
			replaced(at, pick(w.random, w.states...), func(earlier any) any { v = earlier; return earlier })
		}
		return w.edited(n, v)
	}
}
