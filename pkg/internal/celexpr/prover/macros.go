package prover

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/rule"
)

// macro evaluates all, exists, map and their like, given the value that they run over.
func (ev *evaluator) macro(e *syntax.Expr, over value, s scope) value {
	function := e.Function()
	variables, bodies := e.Macro()
	isTest, isOverLiteral := function == "all" || function == "exists", over.items != nil && len(variables) == 1
	switch {
	case over.optional && (function == "optMap" || function == "optFlatMap"):
		return ev.mapOptional(function, over, variables[0], bodies[0], s)
	case isTest && ev.notes != nil && over.choice != nil:
		c := *over.choice
		c.then, c.otherwise = ev.macro(e, c.then, s), ev.macro(e, c.otherwise, s)
		return ev.conditional(callKey(function, over, c.then, c.otherwise), over.succeeds, c)
	case isOverLiteral && isTest:
		return ev.unrolledTest(function, over, ev.evalOnEach(e, over, s))
	case isOverLiteral && (function == "filter" || function == "exists_one"):
		return ev.unrolledCount(function, over, ev.evalOnEach(e, over, s))
	case isOverLiteral && function == "map" && len(bodies) == 1:
		results := ev.evalOnEach(e, over, s)
		v := ev.computed("list", rule.List, results)
		v.items, v.succeeds = results, ev.and(v.succeeds, over.succeeds)
		return v
	}

	position, item := ev.anyEntry(over)
	ev.nested[over.key]++
	defer func() { ev.nested[over.key]-- }()
	item.old = item.old && ev.example == nil
	l := ev.runOnce(e, loop{over: over, variable: position.key, item: item}, position, s)
	if ev.example != nil {
		return ev.macroOverOneItem(function, l.key, ev.and(over.succeeds, l.eachSucceeds), l.results[0])
	}
	if over.kind == rule.Opaque {
		l.over.succeeds = ev.and(over.succeeds, ev.errorUnless(e, ev.unknownTruth("container "+over.id())))
	}
	if ev.notes != nil {
		return ev.macroAsCounts(function, l.key, l.loop, l.eachSucceeds, l.results[len(l.results)-1])
	}
	return ev.macroForAllEntries(e, l, s)
}

// pass is one run of a macro's bodies, on an entry that stands for all.
type pass struct {
	loop
	// key names the macro's result.
	key          string
	results      []value
	eachSucceeds formula
}

// runOnce evaluates the bodies of a macro on the entry of a loop, whose key or index is position.
func (ev *evaluator) runOnce(e *syntax.Expr, l loop, position value, s scope) pass {
	function := e.Function()
	variables, bodies := e.Macro()
	inner := s.with(variables[0], position)
	if len(variables) == 2 || l.over.kind != rule.Map {
		inner[variables[len(variables)-1]] = l.item
	}
	p := pass{loop: l, results: make([]value, len(bodies)), eachSucceeds: always}
	for i, body := range slices.Backward(bodies) {
		p.results[i] = ev.eval(body, inner)
		if i < len(bodies)-1 { // A filter, which spares the body after it.
			p.eachSucceeds = ev.or(p.eachSucceeds, ev.isFalse(p.results[i]))
		}
		p.eachSucceeds = ev.and(p.eachSucceeds, p.results[i].succeeds)
	}
	// An edit inside the entries shows in the body's key, if the body reads what is edited.
	entries := l.over
	entries.edited = entries.edited && (entries.node == ev.edit.Entries || function == "filter" || function == "sortBy")
	// The result depends on no one entry, so its key must not have the variable's name.
	key := callKey(function, append([]value{entries}, p.results...)...)
	p.key = strings.ReplaceAll(key, l.variable, strings.ReplaceAll(l.variable, "\x00", "\x01"))
	return p
}

// macroForAllEntries returns the result of a macro, as far as that follows from what holds for every entry. The rest is
// an unknown truth.
func (ev *evaluator) macroForAllEntries(e *syntax.Expr, p pass, s scope) value {
	over, body := p.over, p.results[len(p.results)-1]
	bodySucceeds := ev.or(ev.forAll(p.variable, p.eachSucceeds), ev.unknownTruth("ok "+p.key))
	// decided is the result of all or exists, given a condition under which that is surely true.
	decided := func(isTrue formula) value {
		return boolean(p.key, ev.and(over.succeeds, ev.or(isTrue, bodySucceeds)), ev.or(isTrue, ev.unknownTruth(p.key)))
	}
	v := value{key: p.key, kind: rule.Opaque, unequalToItself: body.unequalToItself}
	switch e.Function() {
	case "all":
		return decided(ev.surelyAll(e, p, s))
	case "exists":
		found := never
		for _, known := range ev.itemsInScope(e, over, s) {
			found = ev.or(found, ev.holdsForItem(e, over, known, s))
		}
		return decided(found)
	case "exists_one", "existsOne":
		return ev.unknownValue(p.key, rule.Boolean, ev.and(over.succeeds, bodySucceeds))
	case "filter", "sortBy":
		if v.kind, v.unequalToItself = rule.List, over.unequalToItself; over.kind == rule.List {
			v.node, v.old = over.node, over.old
		}
	case "map", "transformList":
		v.kind = rule.List
	}
	v.succeeds = ev.and(over.succeeds, bodySucceeds)
	return v
}

// surelyAll returns a condition under which the body of all is true for every entry.
func (ev *evaluator) surelyAll(e *syntax.Expr, p pass, s scope) formula {
	_, bodies := e.Macro()
	body := p.results[len(p.results)-1]
	holds := ev.forAll(p.variable, ev.isTrue(body))
	if ev.hasUniqueKeys(p.over) {
		// An item with the key of one that is in scope is that one.
		for _, known := range ev.itemsInScope(e, p.over, s) {
			forOthers := ev.forAll(p.variable, ev.or(ev.isTrue(body), ev.sameKey(p.over, known, p.item)))
			holds = ev.or(holds, ev.and(forOthers, ev.holdsForItem(e, p.over, known, s)))
		}
	}
	if p.over.node != nil && p.over.node == ev.edit.Entries && !celexpr.AdmitsNewEntries(bodies[0]) {
		return never
	}
	return holds
}

// holdsForItem is true when the body of a macro over a list is for one of its items.
func (ev *evaluator) holdsForItem(e *syntax.Expr, list, item value, s scope) formula {
	variables, bodies := e.Macro()
	return ev.isTrue(ev.eval(bodies[0], s.with(variables[0], ev.asItemOf(list, item))))
}

// variableName finds the variables in a key. No literal's key has the byte 0.
var variableName = regexp.MustCompile("\x00[0-9]+\x00")

// anyEntry returns the key or index, and the value, of an entry that stands for all. Macros over one container share it,
// unless one is inside the other.
func (ev *evaluator) anyEntry(container value) (position, item value) {
	use := strconv.Itoa(ev.nested[container.key]) + " " + container.key
	if ev.variables[use] == 0 {
		ev.variables[use] = len(ev.variables) + 1
	}
	name := "\x00" + strconv.Itoa(ev.variables[use]) + "\x00"
	position = value{key: name, succeeds: always, source: &source{container: container, isKey: true}}
	if container.kind == rule.Map && container.node != nil {
		position.kind = rule.String
	}
	item = ev.entryAt(container, position, always)
	item.source = &source{container: container}
	ev.noteEntry(item)
	return position, item
}

func (ev *evaluator) mapOptional(function string, over value, variable string, body *syntax.Expr, s scope) value {
	held := over
	held.optional, held.succeeds = false, always
	result := ev.eval(body, s.with(variable, held))
	succeeds := ev.and(over.succeeds, ev.implies(over.present, result.succeeds))
	v := ev.unknownValue(function+"("+over.key+","+result.id()+")", result.kind, succeeds)
	v.optional, v.present, v.unequalToItself = true, over.present, result.unequalToItself
	if function == "optFlatMap" {
		v.present = ev.and(v.present, ev.unknownTruth("has "+v.key))
	}
	return v
}

// evalOnEach evaluates the body of a macro on each item of a list literal.
func (ev *evaluator) evalOnEach(e *syntax.Expr, list value, s scope) []value {
	variables, bodies := e.Macro()
	return lists.Map(list.items, func(item value) value {
		item.succeeds = always // An error there is the list's.
		return ev.eval(bodies[0], s.with(variables[0], item))
	})
}

// unrolledTest returns all or exists over a list literal, which rules use to bind a variable.
func (ev *evaluator) unrolledTest(function string, list value, results []value) value {
	key := callKey("unrolled "+function, results...)
	if function == "all" {
		someFalse, succeeds := ev.shortCircuit(results, ev.isFalse)
		return boolean(key, ev.and(list.succeeds, succeeds), ev.not(someFalse))
	}
	someTrue, succeeds := ev.shortCircuit(results, ev.isTrue)
	return boolean(key, ev.and(list.succeeds, succeeds), someTrue)
}

// unrolledCount returns filter or exists_one over a list literal, which rules use to count fields.
func (ev *evaluator) unrolledCount(function string, list value, results []value) value {
	terms, succeeds := lists.Map(results, ev.truthOf), list.succeeds
	for _, result := range results {
		succeeds = ev.and(succeeds, result.succeeds)
	}
	key := callKey("unrolled "+function, append(results, list)...)
	if function == "filter" {
		return value{key: key, kind: rule.List, succeeds: succeeds, terms: terms, unequalToItself: list.unequalToItself}
	}
	return boolean(key, succeeds, ev.and(ev.atLeast(1, terms), ev.not(ev.atLeast(2, terms))))
}

// itemsInScope returns the variables of outer macros that are items of the list which a macro runs over. It returns none
// for a macro that also takes the index.
func (ev *evaluator) itemsInScope(macro *syntax.Expr, list value, s scope) []value {
	if variables, _ := macro.Macro(); len(variables) > 1 {
		return nil
	}
	var items []value
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if v := s[name]; ev.iteratesOver(v, list) && !v.source.isKey && list.kind == rule.List {
			items = append(items, v)
		}
	}
	return items
}

// asItemOf returns an item as it is in a list. An item of self may be looked for in oldSelf, or the reverse.
func (ev *evaluator) asItemOf(list, item value) value {
	if item.node == nil {
		return item
	}
	return ev.valueAt(item.key, item.node, list.old, always)
}

// hasUniqueKeys reports whether the server has seen to it that no two items of a stored list have the same key.
func (ev *evaluator) hasUniqueKeys(list value) bool {
	before := ev.Before[list.node]
	return before != nil && len(before.Schema.XListMapKeys) > 0 && list.node != ev.edit.Entries
}

func (ev *evaluator) sameKey(list, a, b value) formula {
	same := always
	for _, name := range ev.Before[list.node].Schema.XListMapKeys {
		keyA, keyB := ev.selectField(nil, a, name), ev.selectField(nil, b, name)
		same = ev.and(same, ev.equal(keyA, keyB))
	}
	return same
}
