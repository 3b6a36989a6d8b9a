package prover

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/rule"
)

// macro evaluates all, exists, map and their like.
func (ev *evaluator) macro(e *syntax.Expr, over value, s scope) value {
	function := e.Function()
	variables, bodies := e.Macro()
	switch {
	case over.optional && (function == "optMap" || function == "optFlatMap"):
		return ev.mapOptional(function, over, variables[0], bodies[0], s)
	case ev.notes != nil && over.choice != nil && (function == "all" || function == "exists"):
		c := *over.choice
		c.then, c.otherwise = ev.macro(e, c.then, s), ev.macro(e, c.otherwise, s)
		return ev.either(callKey(function, over, c.then, c.otherwise), over.defined, c)
	case over.items != nil && len(variables) == 1 && (function == "all" || function == "exists"):
		return ev.unrolled(function, over, variables[0], bodies[0], s)
	case over.items != nil && len(variables) == 1 && (function == "filter" || function == "exists_one"):
		return ev.unrolledCount(function, over, variables[0], bodies[0], s)
	case over.items != nil && len(variables) == 1 && len(bodies) == 1 && function == "map":
		return ev.unrolledMap(over, variables[0], bodies[0], s)
	}

	// The body runs once, on an entry that stands for all.
	position, item := ev.anyEntry(over)
	name := position.key
	ev.nested[over.key]++
	defer func() { ev.nested[over.key]-- }()
	item.old = item.old && ev.example == nil
	inner := s.with(variables[0], position)
	if len(variables) == 2 || over.kind != rule.Map {
		inner[variables[len(variables)-1]] = item
	}
	results, eachDefined := make([]value, len(bodies)), always
	for i, body := range slices.Backward(bodies) {
		results[i] = ev.eval(body, inner)
		if i < len(bodies)-1 { // A filter, which spares the body after it.
			eachDefined = ev.or(eachDefined, ev.isFalse(results[i]))
		}
		eachDefined = ev.and(eachDefined, results[i].defined)
	}

	// An edit inside the entries shows in the body's key, if the body reads what is edited.
	entries := over
	entries.edited = over.edited && (over.node == ev.edit.Entries || function == "filter" || function == "sortBy")
	key := callKey(function, append([]value{entries}, results...)...)
	key = strings.ReplaceAll(key, name, strings.ReplaceAll(name, "\x00", "\x01")) // The result depends on no one entry.
	if ev.example != nil {
		return ev.overOneItem(function, key, ev.and(over.defined, eachDefined), results[0])
	}
	if over.kind == rule.Opaque {
		over.defined = ev.and(over.defined, ev.needs(e, ev.atom("container "+over.id())))
	}
	if ev.notes != nil {
		return ev.byCounting(function, key, loop{over, name, item}, eachDefined, results[len(results)-1])
	}
	defined := ev.or(ev.forAll(name, eachDefined), ev.atom("ok "+key))
	switch body := results[len(results)-1]; function {
	case "all":
		holds := ev.forAll(name, ev.isTrue(body))
		if ev.hasUniqueKeys(over) && len(variables) == 1 {
			// An item with the key of one that is in scope is that one.
			for _, known := range ev.itemsOf(over, s) {
				forOthers := ev.forAll(name, ev.or(ev.isTrue(body), ev.sameKey(over, known, item)))
				forKnown := ev.isTrue(ev.eval(bodies[0], s.with(variables[0], ev.seenIn(over, known))))
				holds = ev.or(holds, ev.and(forOthers, forKnown))
			}
		}
		if over.node != nil && over.node == ev.edit.Entries && !celexpr.AdmitsNewEntries(bodies[0]) {
			holds = never
		}
		return boolean(key, ev.and(over.defined, ev.or(holds, defined)), ev.or(holds, ev.atom(key)))
	case "exists":
		found := never
		for _, known := range ev.itemsOf(over, s) {
			if len(variables) == 1 {
				found = ev.or(found, ev.isTrue(ev.eval(bodies[0], s.with(variables[0], ev.seenIn(over, known)))))
			}
		}
		return boolean(key, ev.and(over.defined, ev.or(found, defined)), ev.or(found, ev.atom(key)))
	case "exists_one", "existsOne":
		return ev.unknown(key, rule.Boolean, ev.and(over.defined, defined))
	case "filter", "sortBy":
		v := value{key: key, kind: rule.List, defined: ev.and(over.defined, defined), irreflexive: over.irreflexive}
		if over.kind == rule.List {
			v.node, v.old = over.node, over.old
		}
		return v
	case "map", "transformList":
		return value{key: key, kind: rule.List, defined: ev.and(over.defined, defined), irreflexive: body.irreflexive}
	default:
		return value{key: key, kind: rule.Opaque, defined: ev.and(over.defined, defined), irreflexive: body.irreflexive}
	}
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
	position = value{key: "\x00" + strconv.Itoa(ev.variables[use]) + "\x00", defined: always, source: &source{container: container, locates: true}}
	if container.kind == rule.Map && container.node != nil {
		position.kind = rule.String
	}
	item = ev.element(container, position, always)
	item.source = &source{container: container}
	ev.noteEntry(item)
	return position, item
}

func (ev *evaluator) mapOptional(function string, over value, variable string, body *syntax.Expr, s scope) value {
	held := over
	held.optional, held.defined = false, always
	result := ev.eval(body, s.with(variable, held))
	v := ev.unknown(function+"("+over.key+","+result.id()+")", result.kind, ev.and(over.defined, ev.implies(over.present, result.defined)))
	v.optional, v.present, v.irreflexive = true, over.present, result.irreflexive
	if function == "optFlatMap" {
		v.present = ev.and(v.present, ev.atom("has "+v.key))
	}
	return v
}

// unrolled evaluates all or exists over a list literal, which rules use to bind a variable.
func (ev *evaluator) unrolled(function string, list value, variable string, body *syntax.Expr, s scope) value {
	decides := ev.isTrue
	if function == "all" {
		decides = ev.isFalse
	}
	results, decided, eachDefined := make([]value, len(list.items)), never, always
	for i, item := range list.items {
		item.defined = always
		results[i] = ev.eval(body, s.with(variable, item))
		decided, eachDefined = ev.or(decided, decides(results[i])), ev.and(eachDefined, results[i].defined)
	}
	v := boolean(callKey("unrolled "+function, results...), ev.and(list.defined, ev.or(decided, eachDefined)), decided)
	if function == "all" {
		v.truth = ev.not(decided)
	}
	return v
}

// unrolledCount evaluates filter or exists_one over a list literal, which rules use to count fields.
func (ev *evaluator) unrolledCount(function string, list value, variable string, body *syntax.Expr, s scope) value {
	results, terms, defined := make([]value, len(list.items)), make([]formula, len(list.items)), list.defined
	for i, item := range list.items {
		item.defined = always
		results[i] = ev.eval(body, s.with(variable, item))
		terms[i], defined = ev.truthOf(results[i]), ev.and(defined, results[i].defined)
	}
	key := callKey("unrolled "+function, append(results, list)...)
	if function == "filter" {
		return value{key: key, kind: rule.List, defined: defined, terms: terms, irreflexive: list.irreflexive}
	}
	return boolean(key, defined, ev.and(ev.atLeast(1, terms), ev.not(ev.atLeast(2, terms))))
}

func (ev *evaluator) unrolledMap(list value, variable string, body *syntax.Expr, s scope) value {
	results := make([]value, len(list.items))
	for i, item := range list.items {
		item.defined = always
		results[i] = ev.eval(body, s.with(variable, item))
	}
	v := ev.computed("list", rule.List, results)
	v.items, v.defined = results, ev.and(v.defined, list.defined)
	return v
}

// itemsOf returns the variables in scope that are items of a list.
func (ev *evaluator) itemsOf(list value, s scope) []value {
	var items []value
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if v := s[name]; ev.cameFrom(v, list) && !v.source.locates && list.kind == rule.List {
			items = append(items, v)
		}
	}
	return items
}

// seenIn returns an item as it is in a list, which may be that of the other side.
func (ev *evaluator) seenIn(list, item value) value {
	if item.node == nil {
		return item
	}
	return ev.place(item.key, item.node, list.old, always)
}

// hasUniqueKeys reports whether the server has seen to it that no two items of a stored list have the same key.
func (ev *evaluator) hasUniqueKeys(list value) bool {
	before := ev.Before[list.node]
	return before != nil && len(before.Schema.XListMapKeys) > 0 && list.node != ev.edit.Entries
}

func (ev *evaluator) sameKey(list, a, b value) formula {
	same := always
	for _, name := range ev.Before[list.node].Schema.XListMapKeys {
		keyA, keyB := ev.member(nil, a, name), ev.member(nil, b, name)
		same = ev.and(same, ev.equal(keyA, keyB))
	}
	return same
}
