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
	old, _ := json.Marshal(f.old)
	updated, _ := json.Marshal(f.new)
	return fmt.Sprintf("%sold: %s\nnew: %s\nthrough /status: %t\nmodel: %s\nserver: %s",
		f.source(), old, updated, f.toStatus, f.model.verdict, f.server)
}

// shrink returns a failure from which no single part can be taken away.
func (b *bench) shrink(t *testing.T, f failure) failure {
	for {
		smaller, found := b.firstFailure(t, f, generate(t, smallerDesigns(f.design)), []write{f.write})
		if !found {
			break
		}
		f = smaller
	}
	for {
		smaller, found := b.firstFailure(t, f, []*product{f.product}, smallerWrites(f.root, f.write))
		if !found {
			return f
		}
		f = smaller
	}
}

func (b *bench) firstFailure(t *testing.T, like failure, products []*product, writes []write) (failure, bool) {
	for _, p := range products {
		if p.errors != nil {
			continue
		}
		fitted := slices.Clone(writes)
		for i, w := range fitted {
			if fitted[i].new = entries(p.root.tidied(w.new, false)); w.old != nil {
				fitted[i].old = entries(p.root.tidied(w.old, false))
			}
		}
		// A candidate that cannot be judged is just no smaller failure.
		results, _ := b.compare(t, p, fitted)
		for _, r := range results {
			if r.disagrees() && r.server.Accepted == like.server.Accepted && r.server.Crashed() == like.server.Crashed() {
				return failure{p, r}, true
			}
		}
	}
	return failure{}, false
}

// smallerDesigns returns designs with something taken away, the smallest first. Generating is slow, so some take big steps.
func smallerDesigns(d design) []design {
	size := func(d design) int { return len(d.source().String()) }
	var smaller []design
	try := func(i int, edit func(*node, design)) {
		c := design{root: d.root.clone(), floor: d.floor}
		edit(c.places()[i].node(), c)
		if c.isWhole() && size(c) < size(d) {
			smaller = append(smaller, c)
		}
	}
	if d.floor != 30 {
		smaller = append(smaller, design{root: d.root, floor: 30})
	}
	try(0, func(_ *node, c design) { c.dropUnusedFields() })
	for i, p := range d.places() {
		for k := range p.node().marks {
			try(i, func(n *node, c design) { c.keepOnly(n.marks[k]); c.dropUnusedFields() })
			try(i, func(n *node, _ design) { n.marks = slices.Delete(n.marks, k, k+1) })
			try(i, func(n *node, _ design) { n.marks[k].when = nil })
			try(i, func(n *node, _ design) { n.marks[k].raised, n.marks[k].message = 0, false })
		}
		for k := range p.node().fields {
			try(i, func(n *node, _ design) { n.fields = slices.Delete(n.fields, k, k+1) })
		}
		try(i, func(n *node, _ design) { n.lifted = false })
		try(i, func(n *node, _ design) { n.inlined, n.nullable, n.defaultValue = false, false, nil })
	}
	slices.SortStableFunc(smaller, func(a, b design) int { return cmp.Compare(size(a), size(b)) })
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
			marked := slices.ContainsFunc(design{root: f}.places(), func(p place) bool { return len(p.node().marks) > 0 })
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
		whole = whole && (n.kind != mapList || n.element.field(listKey) != nil)
		for _, m := range n.marks {
			scope := p.holder()
			if m.readsOwnFields() {
				scope = n
			}
			whole = whole && (m.when == nil || scope.reaches([]string{m.when.field})) && (!m.countsFields() || len(n.counted(m)) > 1)
			if m.is("uniqueBy") {
				scope = n
			}
			for _, path := range slices.Concat(m.probes, slices.Collect(slices.Chunk(m.fields, 1))) {
				whole = whole && scope.reaches(path)
			}
		}
	}
	return whole
}

func (n *node) reaches(path []string) bool {
	switch {
	case n == nil || len(path) == 0:
		return n != nil
	case n.element != nil:
		return n.element.reaches(path)
	}
	return n.field(path[0]).reaches(path[1:])
}

// smallerWrites returns the writes that lack one part of the old object, of the new one, or of both.
func smallerWrites(root *node, w write) []write {
	var both, one []write
	olds, news := root.smallerValues(w.old), root.smallerValues(w.new)
	for _, part := range slices.Sorted(maps.Keys(olds)) {
		one = append(one, write{old: entries(olds[part]), new: w.new, toStatus: w.toStatus, relabeled: w.relabeled})
	}
	for _, part := range slices.Sorted(maps.Keys(news)) {
		smaller := write{old: w.old, new: entries(news[part]), toStatus: w.toStatus, relabeled: w.relabeled}
		one = append(one, smaller)
		if smaller.old = entries(olds[part]); smaller.old != nil {
			both = append(both, smaller)
		}
	}
	return append(both, one...)
}

// smallerValues returns copies of a value that lack one part each, by the path of that part.
func (n *node) smallerValues(v any) object {
	smaller := object{}
	if n.kind < structure {
		return smaller
	}
	for key, value := range entries(v) {
		child := cmp.Or(n.element, n.field(key))
		if without := maps.Clone(entries(v)); !child.required {
			delete(without, key)
			smaller[key] = without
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
