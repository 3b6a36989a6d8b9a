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
func (ev *evaluator) isEntry(item value) formula { return ev.atom("entry " + item.key) }

// count returns the number of entries for which a test is true. Tests that mean the same share it.
func (ev *evaluator) count(l loop, test formula) value {
	if test == never || l.over.key == emptyMap {
		return integer(0)
	}
	number := sizeOf(l.over)
	if single := ev.notes.single; single != nil {
		*single = ev.and(*single, ev.and(ev.isEntry(l.item), ev.equal(number, integer(1))))
		return value{key: fmt.Sprintf("one(%d)", test), kind: rule.Integer, defined: always, terms: []formula{test}}
	}
	if test != always {
		outer := slices.DeleteFunc(ev.variablesOf(test), func(name string) bool { return name == l.variable })
		number = sizeOf(value{key: fmt.Sprintf("where(%s,%d,%s)", l.over.id(), test, strings.Trim(l.variable, "\x00")) + strings.Join(outer, ",")})
	}
	if !slices.ContainsFunc(ev.notes.counts, func(c count) bool { return c.variable == l.variable && c.test == test }) {
		ev.notes.counts = append(ev.notes.counts, count{l, test, number})
	}
	return number
}

func (ev *evaluator) some(l loop, test formula) formula {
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
	return ev.some(l, test(item))
}

// byCounting returns the result of a macro in terms of counts, so that facts can relate it to other macros.
func (ev *evaluator) byCounting(function, key string, l loop, eachDefined formula, body value) value {
	ev.count(l, always)
	defined := ev.not(ev.some(l, ev.not(eachDefined)))
	v := value{key: key, kind: rule.Opaque, irreflexive: body.irreflexive}
	switch function {
	case "all":
		holds := ev.not(ev.some(l, ev.not(ev.isTrue(body))))
		v, defined = boolean(key, always, holds), ev.or(ev.or(holds, defined), ev.some(l, ev.isFalse(body)))
	case "exists":
		found := ev.some(l, ev.isTrue(body))
		v, defined = boolean(key, always, found), ev.or(found, defined)
	case "exists_one", "existsOne":
		v = boolean(key, always, ev.equal(ev.count(l, ev.isTrue(body)), integer(1)))
	case "filter":
		v = value{key: key, kind: rule.List, irreflexive: l.over.irreflexive, size: new(ev.count(l, ev.isTrue(body)))}
		if l.over.kind == rule.List {
			v.node, v.old = l.over.node, l.over.old
		}
	case "map", "transformList":
		v.kind = rule.List
	}
	v.defined = ev.and(l.over.defined, defined)
	return v
}

// countFacts relates the counts to the entry that stands for all, and to each other, given what else is known.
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
				known = ev.and(known, ev.implies(ev.forAll(c.variable, ev.implies(given, other.test)), ev.noMoreThan(c.number, other.number)))
			}
		}
	}
	return known
}

// noMoreThan says that a count lies above no cut that another does not.
func (ev *evaluator) noMoreThan(few, many value) formula {
	facts := always
	for _, c := range ev.notes.cutsOf(few) {
		// The highest of the other's cuts that is not above this one.
		theirs := ev.notes.cutsOf(many)
		if i, found := slices.BinarySearchFunc(theirs, c, cut.compare); found || i > 0 {
			if !found {
				i--
			}
			facts = ev.and(facts, ev.implies(ev.above(few, c), ev.above(many, theirs[i])))
		}
	}
	return facts
}
