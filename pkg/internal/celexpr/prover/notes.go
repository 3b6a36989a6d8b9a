package prover

import "slices"

// notes are the values and tests that an evaluation has met. From them follow facts that tie the unknown truths together,
// such as that a string which is 'a' is not 'b'. Each list is in the order of meeting, so that a proof takes the same
// course on each run.
type notes struct {
	values []value
	// exists says, by key, when the object has each of the values.
	exists  map[string]formula
	numbers []*numberTests
	texts   []*textTests
	ordered [][2]value
	counts  []count
	// facts are those that are known as soon as a function is met.
	facts []formula
	// single is set for a quick first try of a proof, on objects whose lists and maps have one entry each. It is true for those.
	single *formula

	comparisonsOf map[string]*numberTests
	testsOf       map[string]*textTests
	isOrdered     map[[2]string]bool
}

func newNotes() *notes {
	return &notes{
		exists: map[string]formula{}, comparisonsOf: map[string]*numberTests{},
		testsOf: map[string]*textTests{}, isOrdered: map[[2]string]bool{},
	}
}

func (n *notes) add(place value, exists formula) {
	if _, known := n.exists[place.key]; !known && place.node != nil {
		place.optional, place.succeeds = false, always
		n.exists[place.key], n.values = exists, append(n.values, place)
	}
}

// noteValue notes a value that its container has where present is true.
func (ev *evaluator) noteValue(container, v value, present formula) {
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

func (ev *evaluator) noteThreshold(v value, c threshold) {
	if ev.notes == nil {
		return
	}
	s := ev.notes.comparisonsOf[v.id()]
	if s == nil {
		s = &numberTests{value: v}
		ev.notes.comparisonsOf[v.id()], ev.notes.numbers = s, append(ev.notes.numbers, s)
	}
	if i, found := slices.BinarySearchFunc(s.thresholds, c, threshold.compare); !found {
		s.thresholds = slices.Insert(slices.Clip(s.thresholds), i, c)
	}
}

func (n *notes) thresholdsOf(v value) []threshold {
	if s := n.comparisonsOf[v.id()]; s != nil {
		return s.thresholds
	}
	return nil
}

// textTestsOf returns the record of the tests of a string. It is nil if the evaluator takes no notes.
func (ev *evaluator) textTestsOf(v value) *textTests {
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

// withImpliedFacts adds to what is known all that holds for the values met so far, whatever the schema.
func (ev *evaluator) withImpliedFacts(known formula) formula {
	for _, fact := range ev.notes.facts {
		known = ev.and(known, fact)
	}
	for _, tests := range ev.notes.texts {
		known = ev.and(known, ev.and(ev.literalFacts(tests), ev.patternFacts(tests)))
	}
	for _, pair := range ev.notes.ordered {
		known = ev.and(known, ev.orderFacts(pair[0], pair[1]))
	}
	for _, s := range ev.notes.numbers {
		known = ev.and(known, ev.thresholdFacts(s))
	}
	return ev.countFacts(known)
}
