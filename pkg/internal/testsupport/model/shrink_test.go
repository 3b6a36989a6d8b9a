package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
)

// failure is a write on which the server and the model disagree.
type failure struct {
	*product
	result
}

func (f failure) String() string {
	var warnings string
	for _, w := range f.warnings {
		warnings += fmt.Sprintf("warning: %s [%s]\n", w.Message, w.Code)
	}
	return fmt.Sprintf("%s%s%s\nwrite %d: %s", f.design, warnings, f.sequence, f.step, f.summary())
}

func (s sequence) String() string {
	var lines string
	for i, state := range s.states {
		encoded, _ := json.Marshal(state)
		lines += fmt.Sprintf("state %d: %.1000s\n", i, encoded)
	}
	return fmt.Sprintf("%sthrough /status: %t", lines, s.toStatus)
}

// shrink returns failures from which no single part can be taken away. Generating is slow to start, so all go in step.
func (h *harness) shrink(t *testing.T, failures []failure) []failure {
	failures = slices.Clone(failures)
	for _, smaller := range []func(design) []design{designsWithOneMark, smallerDesigns} {
		for done := make([]bool, len(failures)); slices.Contains(done, false); {
			var designs []design
			var sequences [][]sequence
			var owners []int
			for i, f := range failures {
				if done[i] {
					continue
				}
				for _, d := range smallestFirst(f.design, smaller(f.design)) {
					designs, sequences, owners = append(designs, d), append(sequences, fitted(d, f.sequence)), append(owners, i)
				}
				done[i] = true
			}
			if designs == nil {
				break
			}
			clients := startClients(t, designs)
			for k, p := range generate(t, designs) {
				if i := owners[k]; done[i] && p.errors == nil {
					var found bool
					p.client = clients[k]
					failures[i], found = h.firstFailure(t, failures[i], p, sequences[k])
					done[i] = !found
				}
			}
		}
	}
	for i := range failures {
		// A long list has too many parts to try, and what fails on it seldom fails on a shorter one.
		for found := true; found; {
			smaller := smallerSequences(failures[i].root, failures[i].sequence)
			if len(smaller) > longBound*2 {
				break
			}
			failures[i], found = h.firstFailure(t, failures[i], failures[i].product, fitted(failures[i].design, smaller...))
		}
	}
	return failures
}

// firstFailure returns the first of the sequences that has the same fault as a failure, or else that failure.
func (h *harness) firstFailure(t *testing.T, like failure, p *product, sequences []sequence) (failure, bool) {
	// A candidate that cannot be judged is just no smaller failure.
	results, _ := h.compare(t, p, sequences)
	if i := slices.IndexFunc(results, func(r result) bool { return r.fault == like.fault }); i >= 0 {
		return failure{p, results[i]}, true
	}
	return like, false
}

// fitted returns the sequences that a design can hold, without the fields that it lacks.
func fitted(d design, sequences ...sequence) []sequence {
	var fitting []sequence
	for _, s := range sequences {
		s.states = slices.Clone(s.states)
		for i, state := range s.states {
			if state != nil {
				s.states[i] = entries(d.root.pruned(state))
			}
		}
		if s.meetsStockRules(d.root) {
			fitting = append(fitting, s)
		}
	}
	return fitting
}

// smallestFirst returns the candidates that are whole, and smaller than the original.
func smallestFirst(original design, candidates []design) []design {
	size := func(d design) int { return len(d.String()) }
	candidates = slices.DeleteFunc(candidates, func(c design) bool { return !c.isWhole() || size(c) >= size(original) })
	slices.SortStableFunc(candidates, func(a, b design) int { return cmp.Compare(size(a), size(b)) })
	return candidates
}

// edited returns a copy of a design with an edit to the node at an index of its places.
func (d design) edited(index int, edit func(*node, design)) design {
	c := design{root: d.root.clone(), floor: d.floor}
	edit(c.places()[index].node(), c)
	return c
}

// designsWithOneMark takes the big steps, which are few.
func designsWithOneMark(d design) []design {
	smaller := []design{d.edited(0, func(_ *node, c design) { c.dropUnusedFields() })}
	for i, p := range d.places() {
		for k := range p.node().marks {
			smaller = append(smaller,
				d.edited(i, func(n *node, c design) { c.keepOnly(n.marks[k]); c.dropUnusedFields() }),
				d.edited(i, func(n *node, c design) { c.keepOnly(n.marks[k]) }))
		}
	}
	return smaller
}

// smallerDesigns returns designs with one thing taken away.
func smallerDesigns(d design) []design {
	smaller := []design{{root: d.root, floor: 30}}
	for i, p := range d.places() {
		try := func(edit func(*node)) { smaller = append(smaller, d.edited(i, func(n *node, _ design) { edit(n) })) }
		for k := range p.node().marks {
			try(func(n *node) { n.marks = slices.Delete(n.marks, k, k+1) })
			try(func(n *node) { n.marks[k].where, n.marks[k].message = nil, false })
			if m := p.node().marks[k]; !m.relates() {
				try(func(n *node) { n.marks[k].when, n.marks[k].raised = nil, 0 })
			}
		}
		for k := range p.node().fields {
			try(func(n *node) { n.fields = slices.Delete(n.fields, k, k+1) })
		}
		try(func(n *node) { n.ratchetItems, n.keepsUnknown = false, false })
		try(func(n *node) { n.inlined, n.nullable, n.defaultValue = notInlined, false, nil })
	}
	return smaller
}

func (d design) keepOnly(kept *mark) {
	for _, p := range d.places() {
		p.node().marks = slices.DeleteFunc(p.node().marks, func(m *mark) bool { return m != kept && !m.is("discriminator") })
	}
}

func (d design) dropUnusedFields() {
	for _, p := range slices.Backward(d.places()) {
		n := p.node()
		for _, f := range slices.Clone(n.fields) {
			before := n.fields
			marked := f.contains(func(below *node) bool { return len(below.marks) > 0 })
			if n.fields = slices.DeleteFunc(slices.Clone(before), func(other *node) bool { return other == f }); marked || !d.isWhole() {
				n.fields = before
			}
		}
	}
}

// isWhole reports whether all fields that something refers to are there.
func (d design) isWhole() bool {
	whole := len(d.root.fields) == 2
	for _, p := range d.places() {
		n := p.node()
		whole = whole && (n.kind != mapList || slices.ContainsFunc(n.element.fields, func(f *node) bool { return f.isKey }))
		for _, m := range n.marks {
			scope := p.scope(m)
			whole = whole && !slices.ContainsFunc(m.conditions(), func(c *condition) bool { return scope.field(c.field) == nil }) && (!m.countsFields() || len(n.counted(m)) > 1) &&
				(m.part == notInlined || len(n.actsOn(m)) > 0)
			whole = whole && (m.when == nil || len(m.when.probe.route(scope)) == len(m.when.probe))
			if m.when != nil && m.when.isOuter {
				scope = p.holder()
			}
			if m.countsEntries(n) {
				scope, whole = n.element, whole && len(m.where.route(n.element)) == len(m.where)
			}
			whole = whole && !slices.ContainsFunc(m.fields, func(name string) bool { return scope.field(name) == nil }) &&
				!slices.ContainsFunc(m.probes, func(test probe) bool { return len(test.route(n)) < len(test) })
		}
	}
	return whole
}

// smallerSequences returns the sequences that lack one state, or one part of all states, or one part of one.
func smallerSequences(root *node, s sequence) []sequence {
	var shorter, all, one []sequence
	with := func(states []object) sequence { return sequence{states, s.toStatus, s.relabeled, s.walked} }
	smaller, parts := make([]object, len(s.states)), object{}
	for i, state := range s.states {
		if len(s.states) > 2 {
			shorter = append(shorter, with(slices.Delete(slices.Clone(s.states), i, i+1)))
		}
		smaller[i] = root.smallerValues(state)
		maps.Copy(parts, smaller[i])
	}
	for _, part := range keys(parts) {
		without := slices.Clone(s.states)
		for i := range s.states {
			if state := entries(smaller[i][part]); state != nil {
				without[i] = state
				one = append(one, with(slices.Replace(slices.Clone(s.states), i, i+1, state)))
			}
		}
		all = append(all, with(without))
	}
	return slices.Concat(shorter, all, one)
}

// smallerValues returns copies of a value that lack one part each, by the path of that part.
func (n *node) smallerValues(v any) object {
	smaller := object{}
	if n.kind < structure {
		return smaller
	}
	for key, value := range entries(v) {
		without := maps.Clone(entries(v))
		delete(without, key)
		smaller[key] = without
		child := n.child(key)
		if child == nil {
			continue
		}
		for part, replacement := range child.smallerValues(value) {
			with := maps.Clone(entries(v))
			with[key], smaller[key+" "+part] = replacement, with
		}
	}
	for i, item := range items(v) {
		smaller[fmt.Sprint(i)] = slices.Delete(slices.Clone(items(v)), i, i+1)
		for part, replacement := range n.element.smallerValues(item) {
			with := slices.Clone(items(v))
			with[i], smaller[fmt.Sprint(i, " ", part)] = replacement, with
		}
	}
	return smaller
}
