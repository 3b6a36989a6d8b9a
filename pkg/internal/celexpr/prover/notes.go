package prover

import "slices"

// notes are what an evaluation has met. Facts about them rule out the truths of atoms that no object can bring about.
// Each list is in the order of meeting, so that a proof takes the same course on each run.
type notes struct {
	places []value
	// exists says, by key, when the object has a value at a place.
	exists  map[string]formula
	scales  []*scale
	texts   []*textTests
	ordered [][2]value
	counts  []count
	// single, if set, narrows the objects down to those in which each list or map that a macro runs over has one entry. It is
	// true for those.
	single *formula

	scaleOf   map[string]*scale
	testsOf   map[string]*textTests
	isOrdered map[[2]string]bool
}

func newNotes() *notes {
	return &notes{exists: map[string]formula{}, scaleOf: map[string]*scale{}, testsOf: map[string]*textTests{}, isOrdered: map[[2]string]bool{}}
}

func (n *notes) add(place value, exists formula) {
	if _, known := n.exists[place.key]; !known && place.node != nil {
		place.optional, place.defined = false, always
		n.exists[place.key], n.places = exists, append(n.places, place)
	}
}

// notePlace notes a value that its container has where present is true.
func (ev *evaluator) notePlace(container, v value, present formula) {
	if ev.notes == nil {
		return
	}
	if exists, known := ev.notes.exists[container.key]; known {
		ev.notes.add(v, ev.and(exists, present))
	}
}

func (ev *evaluator) noteEntry(item value) {
	if ev.notes != nil {
		ev.notes.add(item, ev.isEntry(item))
	}
}

func (ev *evaluator) noteCut(v value, c cut) {
	if ev.notes == nil {
		return
	}
	s := ev.notes.scaleOf[v.id()]
	if s == nil {
		s = &scale{value: v}
		ev.notes.scaleOf[v.id()], ev.notes.scales = s, append(ev.notes.scales, s)
	}
	if i, found := slices.BinarySearchFunc(s.cuts, c, cut.compare); !found {
		s.cuts = slices.Insert(slices.Clip(s.cuts), i, c)
	}
}

func (n *notes) cutsOf(v value) []cut {
	if s := n.scaleOf[v.id()]; s != nil {
		return s.cuts
	}
	return nil
}

// noteText returns where to note the tests of a string, or nil.
func (ev *evaluator) noteText(v value) *textTests {
	if ev.notes == nil {
		return nil
	}
	tests := ev.notes.testsOf[v.id()]
	if tests == nil {
		tests = &textTests{value: v}
		ev.notes.testsOf[v.id()], ev.notes.texts = tests, append(ev.notes.texts, tests)
	}
	return tests
}

func (ev *evaluator) noteOrdered(a, b value) {
	if pair := [2]string{min(a.id(), b.id()), max(a.id(), b.id())}; ev.notes != nil && !ev.notes.isOrdered[pair] {
		ev.notes.isOrdered[pair], ev.notes.ordered = true, append(ev.notes.ordered, [2]value{a, b})
	}
}

// withFacts adds to what is known all that holds for the values met so far, whatever the schema.
func (ev *evaluator) withFacts(known formula) formula {
	for _, tests := range ev.notes.texts {
		known = ev.and(known, ev.and(ev.literalFacts(tests), ev.patternFacts(tests)))
	}
	for _, pair := range ev.notes.ordered {
		known = ev.and(known, ev.orderFacts(pair[0], pair[1]))
	}
	for _, s := range ev.notes.scales {
		known = ev.and(known, ev.scaleFacts(s))
	}
	return ev.countFacts(known)
}
