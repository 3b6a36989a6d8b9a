package model

import "slices"

var (
	fieldNames = []string{"a", "b", "c", "size", "value", "namespace", "in", "a-b", "x.y", "a/b", "a__b"}
	keyNames   = []string{"key", "name", "namespace", "k-1"}
	leafKinds  = []kind{
		text, text, text, text, text, integer, integer, integer, unsigned, float, boolean, bytes,
		intOrString, intOrString, quantity, quantity, duration, timestamp, rawExtension,
	}
)

func (r random) design(serverMinor int) design {
	half := func(name string, depth, width int) *node {
		return &node{kind: structure, name: name, omitempty: true, fields: r.fields(depth, width), keepsUnknown: r.chance(3)}
	}
	api := design{floor: 30, root: &node{kind: structure, fields: []*node{half("spec", 2, 2+r.IntN(3)), half("status", 1, 1+r.IntN(2))}}}
	if r.chance(30) && serverMinor >= 33 {
		api.floor = 33
	}
	var long *node
	if r.chance(4) {
		long = r.longList()
		api.root.field("spec").fields = append(api.root.field("spec").fields, long)
	}
	places := api.places()
	for _, p := range places {
		n := p.node()
		n.ratchetItems = n.kind.in(atomicList, setList) && !n.unbounded && !p.isBelow(atomicList, setList) && r.chance(50)
	}
	if long != nil {
		// The first marker compares each item with each stored one.
		long.ratchetItems = long.kind == atomicList
		inside := slices.DeleteFunc(slices.Clone(places), func(p place) bool { return !slices.Contains(p[:len(p)-1], long) })
		if at := (place{api.root, api.root.field("spec"), long}); long.ratchetItems {
			r.addMarks(1, []string{"required"}, inside)
		} else {
			r.addMarks(1, []string{"appendOnly", "appendOnly", "immutable"}, []place{at})
		}
	}
	// Most places are scalars, but most faults are in lists and maps.
	r.addMarks(1, markerNames, slices.DeleteFunc(slices.Clone(places), func(p place) bool { return p.node().element == nil }))
	r.addMarks(2+r.IntN(2), markerNames, places)
	// Two markers on one field can undo each other.
	r.addMarks(1, markerNames, slices.DeleteFunc(slices.Clone(places), func(p place) bool { return p.node().marks == nil }))
	if r.chance(30) {
		// These fit few designs at all.
		r.addMarks(1, []string{"lessThan", "atMost", "greaterThan", "atLeast", "unique"}, places)
		r.addMarks(1, []string{"enum"}, slices.DeleteFunc(slices.Clone(places), func(p place) bool { return !p.node().named }))
		r.addMarks(1, markerNames, slices.DeleteFunc(slices.Clone(places), func(p place) bool {
			return len(p) < 3 || p.node().name != "" || p[len(p)-2].name != ""
		}))
	}
	if r.chance(25) {
		// Only a hand-written rule can depend on an order that the server's == ignores.
		r.addMarks(1, []string{"rule"}, slices.DeleteFunc(places, func(p place) bool { return !p.node().kind.in(setList, mapList) }))
	}
	return api
}

// addMarks chooses each marker before its place, so that those that fit few places are not rare.
func (r random) addMarks(wanted int, names []string, places []place) {
	for tries := 0; wanted > 0 && tries < 50; tries++ {
		name := pick(r, names...)
		if slices.ContainsFunc(several(r, len(places), places), func(p place) bool { return r.addMark(name, p) }) {
			wanted--
		}
	}
}

func (r random) fields(depth, count int) []*node {
	var fields []*node
	part := pick(r, inlinedValue, inlinedPointer)
	inlinedShare := pick(r, 0, 0, 0, 0, 60)
	for _, name := range several(r, count, fieldNames) {
		f := r.node(depth)
		if f.kind == rawExtension && r.chance(20) {
			f.kind = anyJSON
		}
		// Comparisons need siblings of one kind.
		if len(fields) > 0 && fields[0].kind.isScalar() && f.kind.isScalar() && r.chance(30) {
			f.kind, f.named = fields[0].kind, false
		}
		if f.name = name; r.chance(inlinedShare) {
			f.inlined = part
		}
		r.declare(f)
		fields = append(fields, f)
	}
	return fields
}

// declare chooses a field's tags and stock markers.
func (r random) declare(f *node) {
	f.pointer, f.omitempty = f.element == nil && f.kind != bytes && r.chance(45), true
	switch {
	case !f.pointer && f.element == nil && f.kind != bytes && r.chance(20):
		f.omitzero, f.omitempty = true, r.chance(50)
	case r.chance(map[bool]int{true: 8, false: 25}[f.pointer]):
		f.omitempty = false
		f.required = f.kind.in(text, integer, unsigned, boolean) && !f.pointer && f.inlined != inlinedPointer && r.chance(50)
	}
	switch {
	case f.required:
	case r.chance(15):
		f.defaultValue = defaultFor(f)
	case (f.pointer || f.element != nil) && f.kind != anyJSON && r.chance(15):
		f.nullable = true
	}
}

// defaultFor returns a default that is no zero, or nil if the field can have none.
func defaultFor(f *node) any {
	switch {
	case f.kind.isScalar():
		return defaults[f.kind]
	case f.kind.in(atomicList, setList) && f.element.kind.in(text, integer):
		return []any{defaults[f.element.kind]}
	case f.kind == structure && !f.contains(func(n *node) bool { return n.required }):
		return object{}
	}
	return nil
}

var defaults = map[kind]any{text: "a", integer: 1, unsigned: 1, float: 0.5, boolean: true, intOrString: 1, quantity: "2048Mi", duration: "2h"}

func (r random) leaf(kinds ...kind) *node {
	n := &node{kind: pick(r, kinds...), unbounded: r.chance(4)}
	// controller-tools gives a named []byte a schema that conflicts with itself.
	n.named = n.kind < bytes && r.chance(20)
	return n
}

func (r random) structure(depth, width int) *node {
	return &node{kind: structure, fields: r.fields(depth, width), keepsUnknown: r.chance(10)}
}

func (r random) node(depth int) *node {
	switch {
	case depth == 0 || r.chance(50):
		return r.leaf(leafKinds...)
	case r.chance(35):
		return r.structure(depth-1, 2+r.IntN(2))
	}
	return r.container(depth)
}

func (r random) container(depth int) *node {
	n := &node{kind: pick(r, atomicList, atomicList, setList, setList, mapList, mapList, dictionary, dictionary), unbounded: r.chance(4)}
	switch {
	case n.kind == mapList:
		n.element = r.keyed(r.structure(depth-1, 1+r.IntN(3)))
	case r.chance(45):
		n.element = r.structure(depth-1, 2+r.IntN(2))
	case n.kind == setList:
		n.element = r.leaf(text, text, integer, integer, unsigned, bytes)
	case depth > 1 && r.chance(40):
		n.element = r.container(1)
	default:
		n.element = r.leaf(append([]kind{rawExtension, rawExtension}, leafKinds...)...)
	}
	return n
}

// keyed adds keys to the item of a listType=map list.
func (r random) keyed(item *node) *node {
	for i, name := range several(r, pick(r, 1, 2, 2, 3), keyNames) {
		item.fields = slices.DeleteFunc(item.fields, func(f *node) bool { return f.name == name })
		key := &node{kind: text, name: name, required: true, isKey: true}
		if i > 0 && r.chance(30) {
			key.kind = integer
		}
		item.fields = append(item.fields, key)
	}
	return item
}

// longList returns a field that is long enough for a rule to pass the server's cost limit at run time.
func (r random) longList() *node {
	item := &node{kind: structure}
	for _, name := range several(r, 5, []string{"a", "b", "c", "size", "value", "a-b"}) {
		f := r.leaf(text, text, integer, boolean, timestamp)
		f.name, f.omitempty, f.pointer = name, true, f.kind == timestamp || r.chance(20)
		item.fields = append(item.fields, f)
	}
	n := &node{kind: pick(r, atomicList, mapList, mapList), name: "long", omitempty: true, long: true, element: r.keyed(item)}
	if n.kind == atomicList {
		for _, f := range item.fields {
			f.isKey = false
		}
	}
	return n
}
