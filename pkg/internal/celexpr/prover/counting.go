package prover

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/rule"
)

// loop is a macro's run over a list or map.
type loop struct {
	over     value
	variable string
	item     value
}

// count is the number of a loop's entries for which a test is true.
type count struct {
	loop
	test   formula
	number value
}

// isEntry is true when a variable stands for an entry that its container has.
func (ev *evaluator) isEntry(item value) formula { return ev.unknownTruth("entry " + item.key) }

// count returns the number of entries for which a test is true. Tests that mean the same share it.
func (ev *evaluator) count(l loop, test formula) value {
	if test == never || l.over.key == emptyMap {
		return integer(0)
	}
	number := sizeOf(l.over)
	if single := ev.notes.single; single != nil {
		*single = ev.and(*single, ev.and(ev.isEntry(l.item), ev.equal(number, integer(1))))
		return value{key: fmt.Sprintf("one(%d)", test), kind: rule.Integer, succeeds: always, terms: []formula{test}}
	}
	if test != always {
		outer := slices.DeleteFunc(ev.variablesOf(test), func(name string) bool { return name == l.variable })
		key := fmt.Sprintf("where(%s,%d,%s)", l.over.id(), test, strings.Trim(l.variable, "\x00"))
		number = sizeOf(value{key: key + strings.Join(outer, ",")})
	}
	if !slices.ContainsFunc(ev.notes.counts, func(c count) bool { return c.variable == l.variable && c.test == test }) {
		ev.notes.counts = append(ev.notes.counts, count{l, test, number})
	}
	return number
}

func (ev *evaluator) someEntry(l loop, test formula) formula {
	return ev.less(integer(0), ev.count(l, test))
}

// canCount reports whether a value is a list of the object, about whose items facts are drawn.
func (ev *evaluator) canCount(list value) bool {
	return ev.notes != nil && list.kind == rule.List && list.node != nil && list.size == nil && list.choice == nil
}

// someItem is true when a test is for an item of a list.
func (ev *evaluator) someItem(list value, test func(item value) formula) formula {
	position, item := ev.anyEntry(list)
	l := loop{list, position.key, item}
	ev.count(l, always)
	return ev.someEntry(l, test(item))
}

// macroAsCounts returns the result of a macro in terms of counts, so that a proof can relate it to other macros. For
// example, exists(x, P) is "the count of P is above 0".
func (ev *evaluator) macroAsCounts(function, key string, l loop, eachSucceeds formula, body value) value {
	ev.count(l, always)
	succeeds := ev.not(ev.someEntry(l, ev.not(eachSucceeds)))
	v := value{key: key, kind: rule.Opaque, unequalToItself: body.unequalToItself}
	switch function {
	case "all":
		holds := ev.not(ev.someEntry(l, ev.not(ev.isTrue(body))))
		v, succeeds = boolean(key, always, holds), ev.or(ev.or(holds, succeeds), ev.someEntry(l, ev.isFalse(body)))
	case "exists":
		found := ev.someEntry(l, ev.isTrue(body))
		v, succeeds = boolean(key, always, found), ev.or(found, succeeds)
	case "exists_one", "existsOne":
		v = boolean(key, always, ev.equal(ev.count(l, ev.isTrue(body)), integer(1)))
	case "filter":
		v = value{key: key, kind: rule.List, unequalToItself: l.over.unequalToItself, size: new(ev.count(l, ev.isTrue(body)))}
		if l.over.kind == rule.List {
			v.node, v.old = l.over.node, l.over.old
		}
	case "map", "transformList":
		v.kind = rule.List
	}
	v.succeeds = ev.and(l.over.succeeds, succeeds)
	return v
}

// countFacts adds to what is known three facts about each count: it is above 0 if some entry passes its test, it is 0 if
// none can, and it is at most another count whose test its own implies.
func (ev *evaluator) countFacts(known formula) formula {
	counts := ev.notes.counts
	for _, c := range counts {
		known = ev.and(known, ev.implies(ev.and(ev.isEntry(c.item), c.test), ev.exceeds(c.number, 0)))
	}
	// What is learnt about an inner loop is needed for the one around it, and rules come in no order.
	for _, c := range slices.Concat(counts, counts) {
		given := ev.and(known, ev.and(ev.isEntry(c.item), c.test))
		known = ev.and(known, ev.implies(ev.forAll(c.variable, ev.not(given)), ev.not(ev.exceeds(c.number, 0))))
		for _, other := range counts {
			if other.variable == c.variable && other.test != c.test && !ev.exhausted() {
				isSubset := ev.forAll(c.variable, ev.implies(given, other.test))
				known = ev.and(known, ev.implies(isSubset, ev.noMoreThan(c.number, other.number)))
			}
		}
	}
	return known
}

// noMoreThan says that few <= many, in terms of the thresholds that the two have been compared with: if few > 3, then
// many > 2.
func (ev *evaluator) noMoreThan(few, many value) formula {
	facts := always
	for _, c := range ev.notes.thresholdsOf(few) {
		// The highest of the other's thresholds that is not above this one.
		theirs := ev.notes.thresholdsOf(many)
		if i, found := slices.BinarySearchFunc(theirs, c, threshold.compare); found || i > 0 {
			if !found {
				i--
			}
			facts = ev.and(facts, ev.implies(ev.isAbove(few, c), ev.isAbove(many, theirs[i])))
		}
	}
	return facts
}
