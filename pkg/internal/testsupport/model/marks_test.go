package model

import (
	"maps"
	"slices"

	"github.com/crdcel/crdcel/markers"
)

// markerNames are those of all registered markers that accept or refuse objects. One that the model cannot place, or cannot
// judge, fails the check of what a run covers. The markers that have many forms are there more than once.
var markerNames = func() []string {
	names := []string{
		"rule", "rule", "rule", "rule", "size", "size", "intOrString", "enum", "range", "uniqueBy", "required", "sum", "refersTo",
		"immutable", "immutable", "noRemove", "appendOnly", "transitions",
		"range", "required", "atMost", "noRemove", "transitions",
	}
	for _, m := range markers.All() {
		// deprecated refuses nothing. The designs are finite trees, so TestRecursionKeepsEveryMarker has maxDepth.
		if m.Role != markers.Setting && m.Name != "maxDepth" && m.Name != "deprecated" {
			names = append(names, m.Name)
		}
	}
	return names
}()

// literals are the values that markers name.
var literals = map[kind][]any{
	text: {"a", "b", "ab", "A"}, integer: {-1, 0, 1, 2, 3}, unsigned: {0, 1, 2, 3}, float: {-0.5, 0.5, 1.0, 2.5}, boolean: {true},
	intOrString: {0, 1, "1", "A", "auto"}, quantity: {"500m", "1", "2Gi"}, duration: {"90s", "1h", "2h"},
	byteOrder: {"2", "90s", "a", "b"},
}

// addMark puts a marker with random arguments and modifiers on a place, if it fits there.
func (r random) addMark(name string, p place) bool {
	n, m := p.node(), &mark{name: name}
	// The states of a graph must be in the enum.
	if n.isKey || n.has(name) || m.is("enum", "transitions") && (n.has("enum") || n.has("transitions")) {
		return false
	}
	// So must the values that are ruled out.
	if m.is("enum", "notIn") && (n.has("enum") || n.has("notIn")) {
		return false
	}
	// The server refuses a CRD whose default is invalid. Only that of a scalar is checked below.
	if !m.isUpdate() && slices.ContainsFunc(p, func(n *node) bool { return n.defaultValue != nil && !n.kind.isScalar() }) {
		return false
	}
	switch {
	case n.kind == dictionary && n.element.kind.isScalar() && n.name != "" && !p.isBelow(atomicList, setList) && r.chance(50):
		if !r.fillEntry(m, p) {
			return false
		}
	case m.isUpdate():
		if !r.fillUpdate(m, p) {
			return false
		}
	case m.readsPresence() || m.compares():
		if len(p) < 3 || n.name == "" || !r.fillSiblings(m, n, p.holder()) {
			return false
		}
	case m.is("refersTo"), m.is("size") && r.chance(30):
		if len(p) < 3 || n.defaultValue != nil || !r.fillRelation(m, p) {
			return false
		}
	case n.kind == structure:
		if !r.fillStruct(m, p) {
			return false
		}
	default:
		subject := n
		if whole := m.is("size", "sum", "unique", "uniqueBy") || m.is("rule") && r.chance(75); n.kind == dictionary && !whole {
			m.over, subject = "keys", &node{kind: text}
		} else if n.kind.isList() && n.element.kind.isScalar() && !whole {
			m.over, subject = "some", n.element
		}
		if !r.fillValue(m, subject) {
			return false
		}
		if r.addWhere(m, n, subject); n.defaultValue != nil && !m.admits(n, n.defaultValue) {
			return false
		}
	}
	r.addModifiers(m, p)
	n.marks = append(n.marks, m)
	return true
}

// fillEntry makes a mark one about a map's entry.
func (r random) fillEntry(m *mark, p place) bool {
	n := p.node()
	m.key = pick(r, keyPool...)
	switch {
	case m.is("required", "forbidden", "writeOnce", "noRemove"):
		return true
	case m.is("immutable"):
		return !p.isInStatus()
	case m.is("monotonic"):
		return n.element.kind.isOrdered()
	case m.compares():
		m.fields = several(r, 1, namesOf(p.holder(), func(f *node) bool { return f != n && f.kind == dictionary && f.element.kind == n.element.kind }))
		return m.fields != nil && n.element.kind.isOrdered()
	}
	return !m.is("decodable", "rule", "sum", "unique", "uniqueBy") && n.element.kind != unsigned && r.fillValue(m, n.entry(m.key))
}

func (r random) fillValue(m *mark, n *node) bool {
	bounds := func(ascending []any) {
		low := r.IntN(len(ascending) - 1)
		m.min, m.max = ascending[low], ascending[low+1]
		if r.chance(60) {
			*pick(r, &m.min, &m.max) = nil
		}
	}
	switch m.name {
	case "enum", "notIn":
		m.values = several(r, 1+r.IntN(3), literals[n.kind])
		m.bare = m.is("enum") && m.over == "" && n.named && n.kind <= unsigned && n.marks == nil && r.chance(70)
		return m.values != nil
	case "decodable":
		return m.over == "" && n.kind.in(intOrString, quantity, duration)
	case "sum":
		bounds([]any{1, 2, 4})
		isTerm := func(f *node) bool { return f.kind.in(integer, unsigned, float) || f.element != nil }
		if n.element == nil || n.unbounded {
			return false
		}
		m.fields = several(r, 1, namesOf(n.element, isTerm))
		return m.fields != nil || isTerm(n.element)
	case "unique":
		isUncomparable := func(f *node) bool { return f.keepsUnknown || f.kind > quantity && f != n.element }
		return n.kind == atomicList && !n.unbounded && !n.long && (n.element.kind <= quantity || n.element.kind == structure && !n.element.contains(isUncomparable))
	case "range":
		if m.option = r.chance(35); n.kind == text && !n.unbounded && r.chance(30) {
			m.as = pick(r, integer, quantity, duration, byteOrder)
			bounds(literals[m.as])
			return true
		}
		if !n.kind.in(integer, unsigned, float, quantity, duration) {
			return false
		}
		if bounds(literals[n.kind]); n.kind == unsigned && m.over == "" && r.chance(40) {
			m.max = wideMax
		}
		return true
	case "size":
		bounds([]any{1, 2, 3})
		return n.kind == text || n.element != nil
	case "intOrString":
		bounds([]any{1, 7, 10})
		m.values, m.option = several(r, r.IntN(3), []any{"auto", "A"}), r.chance(50)
		return n.kind == intOrString
	case "uniqueBy":
		if !n.kind.isList() || n.unbounded {
			return false
		}
		// Durations have no bound here, and so cost too much; testdata/cases has them.
		m.fields = several(r, 1+r.IntN(2), namesOf(n.element, func(f *node) bool { return f.kind <= quantity && !f.isKey }))
		return m.fields != nil
	case "rule":
		m.stock = m.over == "" && n.name != "" && r.chance(30)
		m.probes = []probe{r.probe(n)}
		return m.probes[0] != nil
	case "format":
		m.values = []any{pick(r, slices.Sorted(maps.Keys(formats))...)}
		m.option = m.values[0] == "url" && r.chance(50)
	case "pattern", "notPattern":
		m.values = []any{pick(r, `^a`, `^[a-z]+$`, `b|'`, `^\w?$`)}
	case "prefix", "suffix", "contains", "notPrefix", "notSuffix", "notContains":
		m.values = several(r, 1+r.IntN(2), []any{"a", "b", ".", "é"})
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

func (r random) fillStruct(m *mark, p place) bool {
	n := p.node()
	if m.readsOwnFields = true; m.is("rule") {
		m.probes, m.stock = []probe{r.probe(n), r.probe(n)}, r.chance(30)
		// A rule about nothing but fields with defaults may refuse those.
		if !slices.ContainsFunc(m.probes, func(p probe) bool { return p != nil && n.field(p[0].field).defaultValue == nil }) {
			return false
		}
		// No object could be created if a rule on the kind demanded a status.
		return m.probes[0] != nil && !slices.Equal(m.probes[0], m.probes[1]) && (len(p) > 1 || m.probes[0][0].field == "spec")
	}
	m.option = r.chance(25)
	fits := func(f *node) bool {
		return f.canBeUnset() && (!m.option || f.kind.in(text, integer, unsigned, boolean) || f.element != nil)
	}
	m.fields = several(r, 2+r.IntN(2), namesOf(n, fits))
	if len(m.fields) < 2 || !m.countsFields() || len(p) == 1 {
		return false
	}
	if len(m.fields) == len(n.fields) && r.chance(50) {
		m.fields = nil
	} else {
		m.stock = !m.option && !m.is("allOrNone") && r.chance(40) && !slices.ContainsFunc(n.counted(m), func(f *node) bool {
			return !f.omitempty || f.inlined != notInlined || f.kind == anyJSON || escaped(f.name) != f.name
		})
	}
	return true
}

func (r random) fillSiblings(m *mark, n, holder *node) bool {
	if m.compares() {
		m.fields = several(r, 1, namesOf(holder, func(f *node) bool { return f != n && f.kind == n.kind }))
		if n.kind == text && m.fields != nil && !n.unbounded && !holder.field(m.fields[0]).unbounded && n.defaultValue == nil {
			m.as = pick(r, integer, quantity, duration, byteOrder)
		}
		return m.fields != nil && (n.kind.isOrdered() || m.as != text)
	}
	if m.is("conflictsWith") {
		m.fields = several(r, 1, namesOf(holder, func(f *node) bool { return f != n && f.canBeUnset() }))
		return m.fields != nil && n.canBeUnset()
	}
	m.option = m.is("required") && (n.kind.in(text, integer, unsigned, boolean) || n.element != nil) && r.chance(40)
	if !n.canBeUnset() || !m.is("member") {
		return n.canBeUnset()
	}
	isTag := func(f *node) bool { return f.has("discriminator") }
	// A member's values must be in the discriminator's enum.
	fits := func(f *node) bool { return f.kind.in(text, integer) && f.marks == nil && !f.isKey }
	if m.fields = namesOf(holder, isTag); m.fields == nil {
		m.fields = several(r, 1, namesOf(holder, fits))
	}
	if m.fields == nil || m.fields[0] == n.name {
		return false
	}
	tag := holder.field(m.fields[0])
	if !isTag(tag) {
		tag.marks = append(tag.marks, &mark{name: "discriminator"})
	}
	m.values, m.option = several(r, 1+r.IntN(2), literals[tag.kind]), r.chance(30)
	return true
}

func (r random) fillUpdate(m *mark, p place) bool {
	n := p.node()
	if len(p) == 2 && p.isInStatus() || p.isBelow(atomicList, setList) {
		return false
	}
	if n.kind == structure && m.is("immutable", "writeOnce", "noRemove") {
		// It stands on the kind, or on an embedded struct.
		m.part = pick(r, n.fields...).inlined
		m.readsOwnFields = len(p) == 1 || m.part != notInlined
	}
	if n.name == "" && !m.readsOwnFields && m.is("noRemove") {
		return false
	}
	switch m.name {
	case "noRemove":
		if n.kind == dictionary || n.kind == mapList && r.chance(70) {
			m.over = map[kind]string{mapList: "items", dictionary: "keys"}[n.kind]
		}
	case "immutable":
		if !m.readsOwnFields && n.name != "" {
			m.only = pick(r, "", "", "presence", "value")
		}
		return !p.isInStatus()
	case "monotonic":
		return n.kind.isOrdered()
	case "appendOnly":
		return n.element != nil && !n.unbounded
	case "transitions":
		m.edges = map[string][]any{"a": several(r, 1+r.IntN(2), []any{"b", "ab"})}
		if r.chance(50) {
			m.edges["b"] = []any{pick(r, "a", "A")}
		}
		if r.chance(30) {
			m.edges["a"], m.edges[""] = append(m.edges["a"], ""), []any{pick(r, "a", "b")}
		}
		return n.kind == text
	}
	return true
}

func (r random) addModifiers(m *mark, p place) {
	if m.stock {
		return
	}
	m.message, m.noGuard = r.chance(15), !m.isUpdate() && r.chance(6)
	if m.is("member") || m.relates() {
		return
	}
	if r.chance(40) && r.addOuterCondition(m, p) {
		return
	}
	onPart := m.isUpdate() && m.readsOwnFields
	scope := p.scope(m)
	names := namesOf(scope, func(f *node) bool {
		return !slices.Contains(p, f) && f.isVisible() && (!onPart || f.inlined != m.part)
	})
	if len(p) > 1 && names != nil && r.chance(40) {
		f := scope.field(pick(r, names...))
		if r.chance(40) {
			r.addWrittenCondition(m, p, f)
			return
		}
		m.when = &condition{field: f.name}
		if f.kind.in(text, integer, intOrString, quantity, duration) && !f.has("enum") && r.chance(75) {
			m.when.test, m.when.values = pick(r, "is", "isNot"), several(r, 1+r.IntN(2), literals[f.kind])
		}
	}
	if m.is("transitions") && m.when != nil && r.chance(60) {
		m.shortcut, m.when = edge{pick(r, "a", "b", "ab"), pick(r, "A", "b"), m.when}, nil
		return
	}
	switch {
	case onPart:
		m.onType = m.when == nil && r.chance(50)
	case p.node().named && m.when == nil && m.where == nil && !m.readsPresence() && !m.compares() && r.chance(50):
		m.onType = true
	// On a field, the condition of a rule would be about the field's siblings.
	case r.chance(35) && (m.when == nil || !m.is("rule") || !m.readsOwnFields):
		m.raised, m.within = 1+r.IntN(2), m.where == nil && r.chance(50)
	}
}
