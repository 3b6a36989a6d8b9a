package model

import (
	"maps"
	"slices"
)

var fieldNames = []string{"a", "b", "c", "size", "value", "namespace", "in", "a-b", "x.y", "a/b", "a__b"}

func (d dice) design(serverMinor int) design {
	half := func(name string, depth, width int) *node {
		return &node{kind: structure, name: name, omitempty: true, fields: d.fields(depth, width)}
	}
	api := design{floor: 30, root: &node{kind: structure, fields: []*node{half("spec", 2, 2+d.IntN(3)), half("status", 1, 1+d.IntN(2))}}}
	if d.chance(30) && serverMinor >= 33 {
		api.floor = 33
	}
	if spec := api.root.field("spec"); d.chance(20) {
		spec.fields = append(spec.fields, &node{kind: unknownContent, name: "raw", pointer: true, omitempty: true})
	}
	places := api.places()
	for _, p := range places {
		p.node().lifted = p.node().kind.in(atomicList, setList) && !p.node().unbounded && !p.isBelow(atomicList) && d.chance(50)
	}
	// The marker is chosen before its place, so that those that fit few places are not rare.
	for wanted, tries := 2+d.IntN(3), 0; wanted > 0 && tries < 50; tries++ {
		name := pick(d, markerNames...)
		if slices.ContainsFunc(several(d, len(places), places), func(p place) bool { return d.addMark(name, p) }) {
			wanted--
		}
	}
	return api
}

func (d dice) fields(depth, count int) []*node {
	var fields []*node
	for _, name := range several(d, count, fieldNames) {
		f := d.node(depth)
		// Comparisons need siblings of one kind.
		if len(fields) > 0 && fields[0].kind.isScalar() && f.kind.isScalar() && d.chance(35) {
			f.kind = fields[0].kind
		}
		f.name, f.omitempty, f.inlined = name, true, d.chance(8)
		f.pointer = f.element == nil && d.chance(50)
		switch plain := f.kind.in(text, integer, boolean); {
		case plain && !f.pointer && d.chance(30):
			f.omitempty, f.required = false, d.chance(50)
		case plain && d.chance(15):
			f.defaultValue = pools[f.kind][1]
		case f.pointer && d.chance(15):
			f.nullable = true
		}
		fields = append(fields, f)
	}
	return fields
}

func (d dice) node(depth int) *node {
	n := &node{kind: pick(d, text, text, text, integer, integer, float, boolean, intOrString, quantity, duration, timestamp), unbounded: d.chance(8)}
	if depth == 0 || d.chance(55) {
		return n
	}
	inner := &node{kind: structure, fields: d.fields(depth-1, 2+d.IntN(2))}
	switch n.kind = pick(d, structure, structure, structure, atomicList, atomicList, setList, mapList, dictionary, dictionary); n.kind {
	case structure:
		n.fields = inner.fields
	case setList:
		n.element = &node{kind: pick(d, text, integer)}
	case mapList:
		inner.fields = append(inner.fields, &node{kind: text, name: listKey, required: true})
		n.element = inner
	default:
		if n.element = inner; d.chance(45) {
			n.element = d.node(0)
		}
	}
	return n
}

// markerNames has some names twice, for the markers that have many forms.
var markerNames = []string{
	"rule", "rule", "rule", "intOrString", "enum", "enum", "notIn", "range", "range", "size", "format", "pattern", "notPattern",
	"prefix", "suffix", "notPrefix", "notSuffix", "uniqueBy", "uniqueBy", "required", "required", "forbidden",
	"exactlyOneOf", "atMostOneOf", "atLeastOneOf", "allOrNone", "member", "lessThan", "atMost", "greaterThan", "atLeast",
	"immutable", "immutable", "writeOnce", "noRemove", "monotonic", "appendOnly", "transitions",
}

// literals are the values that markers name.
var literals = map[kind][]any{
	text: {"a", "b", "ab", "A"}, integer: {0, 1, 2, 3}, float: {0.5, 1.0, 2.5}, boolean: {true},
	intOrString: {0, 1, "1", "A", "auto"}, quantity: {"500m", "1", "2Gi"}, duration: {"90s", "1h", "2h"},
}

// addMark puts a marker with random arguments and modifiers on a place, if it fits there.
func (d dice) addMark(name string, p place) bool {
	n, m := p.node(), &mark{name: name}
	if n.name == listKey || n.kind == unknownContent || slices.ContainsFunc(n.marks, func(other *mark) bool { return other.is(name) }) {
		return false
	}
	switch {
	case m.isUpdate():
		if !d.fillUpdate(m, p) {
			return false
		}
	case m.readsPresence() || m.compares():
		if len(p) < 3 || n.name == "" || !d.fillSiblings(m, n, p.holder()) {
			return false
		}
	case n.kind == structure:
		if !d.fillStruct(m, p) {
			return false
		}
	default:
		subject := n
		if n.kind == dictionary && !m.is("size") {
			m.over, subject = "keys", &node{kind: text}
		} else if n.kind.isList() && n.element.kind.isScalar() && !m.is("size") {
			m.over, subject = "some", n.element
		}
		// The server refuses a CRD whose default is invalid.
		if !d.fillValue(m, subject) || n.defaultValue != nil && !m.admits(n, n.defaultValue) {
			return false
		}
	}
	d.addModifiers(m, p)
	n.marks = append(n.marks, m)
	return true
}

func (d dice) fillValue(m *mark, n *node) bool {
	bounds := func(ascending []any) {
		low := d.IntN(len(ascending) - 1)
		m.min, m.max = ascending[low], ascending[low+1]
		if d.chance(60) {
			*pick(d, &m.min, &m.max) = nil
		}
	}
	switch m.name {
	case "enum", "notIn":
		m.values = several(d, 1+d.IntN(3), literals[n.kind])
		return m.values != nil
	case "range":
		if !n.kind.in(integer, float, quantity, duration) {
			return false
		}
		bounds(literals[n.kind])
		return true
	case "size":
		bounds([]any{1, 2, 3})
		return n.kind == text || n.element != nil
	case "intOrString":
		bounds([]any{1, 7, 10})
		m.values, m.option = several(d, d.IntN(3), []any{"auto", "A"}), d.chance(50)
		return n.kind == intOrString
	case "uniqueBy":
		if !n.kind.in(atomicList, mapList) || n.unbounded {
			return false
		}
		// Keys that are compared by value cost too much for these bounds; testdata/cases has them.
		m.fields = several(d, 1+d.IntN(2), namesOf(n.element, func(f *node) bool { return f.kind <= intOrString && f.name != listKey }))
		return m.fields != nil
	case "rule":
		m.stock = m.over == "" && n.name != "" && d.chance(30)
		return n.kind.in(integer, text)
	case "format":
		m.values = []any{pick(d, slices.Sorted(maps.Keys(formats))...)}
		m.option = m.values[0] == "url" && d.chance(50)
	case "pattern", "notPattern":
		m.values = []any{pick(d, `^a`, `^[a-z]+$`, `b|'`, `^\w?$`)}
	case "prefix", "suffix", "notPrefix", "notSuffix":
		m.values = several(d, 1+d.IntN(2), []any{"a", "b", ".", "é"})
	default:
		return false
	}
	return n.kind == text
}

func namesOf(n *node, fits func(*node) bool) []string {
	var names []string
	for _, f := range n.fields {
		if fits(f) {
			names = append(names, f.name)
		}
	}
	return names
}

func (f *node) canBeUnset() bool { return !f.required && f.defaultValue == nil }

func (d dice) fillStruct(m *mark, p place) bool {
	n := p.node()
	if m.is("rule") {
		m.probes, m.stock = [][]string{d.probe(n), d.probe(n)}, d.chance(30)
		return !slices.Equal(m.probes[0], m.probes[1])
	}
	m.option = d.chance(25)
	fits := func(f *node) bool {
		return f.canBeUnset() && (!m.option || f.kind.in(text, integer, boolean) || f.element != nil)
	}
	m.fields = several(d, 2+d.IntN(2), namesOf(n, fits))
	if len(m.fields) < 2 || !m.countsFields() || len(p) == 1 {
		return false
	}
	if len(m.fields) == len(n.fields) && d.chance(50) {
		m.fields = nil
	} else {
		m.stock = !m.option && !m.is("allOrNone") && d.chance(40) && !slices.ContainsFunc(n.counted(m), func(f *node) bool {
			return !f.omitempty || f.inlined || escaped(f.name) != f.name
		})
	}
	return true
}

func (d dice) probe(n *node) []string {
	if n.kind.isList() {
		n = n.element
	}
	if n.kind != structure {
		return nil
	}
	f := pick(d, n.fields...)
	return append([]string{f.name}, d.probe(f)...)
}

func (d dice) fillSiblings(m *mark, n, holder *node) bool {
	if m.compares() {
		m.fields = several(d, 1, namesOf(holder, func(f *node) bool { return f != n && f.kind == n.kind }))
		return m.fields != nil && n.kind.in(integer, float, quantity, duration, timestamp)
	}
	if !n.canBeUnset() || !m.is("member") {
		return n.canBeUnset()
	}
	isTag := func(f *node) bool {
		return slices.ContainsFunc(f.marks, func(m *mark) bool { return m.is("discriminator") })
	}
	// A member's values must be in the discriminator's enum.
	fits := func(f *node) bool { return f.kind.in(text, integer) && f.marks == nil && f.name != listKey }
	if m.fields = namesOf(holder, isTag); m.fields == nil {
		m.fields = several(d, 1, namesOf(holder, fits))
	}
	if m.fields == nil || m.fields[0] == n.name {
		return false
	}
	tag := holder.field(m.fields[0])
	if !isTag(tag) {
		tag.marks = append(tag.marks, &mark{name: "discriminator"})
	}
	m.values, m.option = several(d, 1+d.IntN(2), literals[tag.kind]), d.chance(30)
	return true
}

func (d dice) fillUpdate(m *mark, p place) bool {
	n := p.node()
	if len(p) < 3 || p.isBelow(atomicList, setList) || n.name == "" && m.is("noRemove") {
		return false
	}
	switch m.name {
	case "immutable":
		return !p.isInStatus()
	case "monotonic":
		return n.kind.in(integer, float, quantity, duration, timestamp)
	case "appendOnly":
		return n.element != nil && !n.unbounded
	case "transitions":
		m.edges = map[string][]any{"a": several(d, 1+d.IntN(2), []any{"b", "ab"})}
		if d.chance(50) {
			m.edges["b"] = []any{pick(d, "a", "A")}
		}
		return n.kind == text
	}
	return true
}

func (d dice) addModifiers(m *mark, p place) {
	if m.stock {
		return
	}
	m.message, m.noGuard = d.chance(15), !m.isUpdate() && d.chance(2)
	if m.is("member") {
		return
	}
	scope := p.holder()
	if m.readsOwnFields() {
		scope = p.node()
	}
	names := namesOf(scope, func(f *node) bool { return !slices.Contains(p, f) && f.kind != unknownContent })
	if len(p) > 1 && names != nil && d.chance(30) {
		f := scope.field(pick(d, names...))
		m.when = &condition{field: f.name}
		if f.kind.in(text, integer, intOrString, quantity, duration) && d.chance(75) {
			m.when.test, m.when.values = pick(d, "is", "isNot"), several(d, 1+d.IntN(2), literals[f.kind])
		}
	}
	// On a field, the condition of a rule would be about the field's siblings.
	if d.chance(30) && (m.when == nil || m.probes == nil) {
		m.raised, m.within = 1+d.IntN(2), d.chance(30)
	}
}
