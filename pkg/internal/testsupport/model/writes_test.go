package model

import (
	"maps"
	"reflect"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// write is a create, if old is nil, or an update.
type write struct {
	old, new  object
	toStatus  bool
	relabeled bool
}

// sequence is the states that an object goes through. The first is nil for a create.
type sequence struct {
	states    []object
	toStatus  bool
	relabeled bool
	// walked says that each write changes either spec or status, and goes to the endpoint for that.
	walked bool
}

func (s sequence) writes() []write {
	var writes []write
	for i, state := range s.states[1:] {
		toStatus := s.toStatus || s.walked && !reflect.DeepEqual(s.states[i]["status"], state["status"])
		writes = append(writes, write{s.states[i], state, toStatus, s.relabeled})
	}
	return writes
}

func (s sequence) meetsStockRules(root *node) bool {
	return !slices.ContainsFunc(s.states, func(state object) bool {
		return state != nil && !root.everywhere(root.defaulted(state), (*node).meetsStockRules)
	})
}

// sample is a stored object.
type sample struct {
	stored object
	// rewritten is what a Go client writes back, or nil if it cannot decode the object.
	rewritten object
}

func (r random) samples(api design, count int) []sample {
	samples := make([]sample, count)
	for i := range samples {
		k := maker{random: r, undecodable: r.chance(25), long: i%50 == 0}
		stored := k.value(api.root)
		// What a mark is about should often be absent, so that Go has something to add.
		if p := r.markedPlace(api, func(*mark) bool { return true }); len(p) > 1 && !k.long && r.chance(30) {
			if p = p[:2+r.IntN(len(p)-1)]; !p.node().required {
				stored = replaced(p, stored, func(any) any { return nil })
			}
		}
		samples[i].stored = entries(stored)
	}
	return samples
}

// markedPlace returns a place with a mark that passes a test, or nil.
func (r random) markedPlace(api design, test func(*mark) bool) place {
	places := slices.DeleteFunc(api.places(), func(p place) bool { return !slices.ContainsFunc(p.node().marks, test) })
	if len(places) == 0 {
		return nil
	}
	return pick(r, places...)
}

// sequences returns a create of a sample, and updates of it.
func (r random) sequences(api design, s sample) []sequence {
	k, old := maker{random: r, undecodable: r.chance(25)}, s.stored
	edit := func(from object, half string) object {
		changed := maps.Clone(from)
		if changed[half] = k.edited(api.root.field(half), from[half]); r.chance(4) {
			delete(changed, half)
		}
		return changed
	}
	update := func(to object) sequence { return sequence{states: []object{old, to}} }
	status := func(to object) sequence { return sequence{states: []object{old, to}, toStatus: true} }
	sequences := []sequence{
		{states: []object{nil, old}},
		{states: []object{old, old}, relabeled: true},
		update(edit(old, "spec")),
		update(edit(edit(old, "spec"), "spec")),
		update(entries(k.value(api.root))),
		status(edit(old, "status")),
	}
	if s.rewritten != nil {
		sequences = append(sequences, update(s.rewritten), update(edit(s.rewritten, "spec")), status(edit(s.rewritten, "status")))
	}
	if reordered := k.reordered(api.root, old); !(comparison{asStored: true}).equal(api.root, old, reordered) {
		sequences = append(sequences, update(entries(reordered)), status(entries(reordered)))
	}
	for range 2 {
		if p := r.markedPlace(api, func(*mark) bool { return true }); p != nil {
			sequences = append(sequences, sequence{states: []object{old, k.editedAt(p, old)}, toStatus: p.isInStatus()})
		}
	}
	if p := r.markedPlace(api, (*mark).isUpdate); p != nil {
		sequences = append(sequences, k.detour(p, old))
	}
	// Writes to a long list are slow to judge, so it gets only single updates of spec.
	isLong := length(entries(old["spec"])["long"]) > shortBound
	return slices.DeleteFunc(sequences, func(s sequence) bool {
		return isLong && (s.toStatus || len(s.states) > 2) || !s.meetsStockRules(api.root)
	})
}

func (k maker) editedAt(p place, from object) object {
	return entries(replaced(p, from, func(v any) any { return k.edited(p.node(), v) }))
}

// detour tries to get past an update marker: it takes away what the marker would compare, and then writes another value.
func (k maker) detour(p place, from object) sequence {
	if n := p.node(); len(p) == 1 {
		p = place{n, n.field("spec")}
	}
	from = entries(replaced(p, from, func(v any) any {
		if p.node().isZero(v) {
			return k.value(p.node())
		}
		return v
	}))
	s := sequence{states: []object{from}, toStatus: p.isInStatus()}
	at, state := p, from
	if k.chance(25) {
		at = p[:2+k.IntN(len(p)-1)]
	}
	empty := func(any) any { return at.node().empty() }
	remove := func(any) any { return nil }
	other := func(any) any { return k.value(at.node()) }
	routes := [][]func(any) any{{remove}, {other}, {empty}, {empty, remove}, {empty, remove}, {empty, remove}}
	for _, step := range pick(k.random, routes...) {
		state = entries(replaced(at, state, step))
		s.states = append(s.states, state)
	}
	s.states = append(s.states, k.editedAt(p, from))
	return s
}

func (w write) trial() testkit.Trial {
	trial := testkit.Trial{Old: w.old, New: maps.Clone(w.new), Status: w.toStatus}
	if w.relabeled {
		trial.New["metadata"] = object{"labels": object{"edited": "yes"}, "finalizers": []any{"example.com/hold"}}
	}
	return trial
}
