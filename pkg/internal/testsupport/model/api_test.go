package model

import "slices"

type kind int

const (
	text kind = iota
	integer
	unsigned
	float
	boolean
	bytes
	intOrString
	quantity
	duration
	timestamp
	rawExtension
	// anyJSON is apiextensionsv1.JSON, whose schema has no type.
	anyJSON
	structure
	atomicList
	setList
	mapList
	dictionary
)

// byteOrder is what as=text reads a string as.
const byteOrder kind = -1

func (k kind) in(kinds ...kind) bool { return slices.Contains(kinds, k) }
func (k kind) isScalar() bool        { return k < rawExtension }
func (k kind) isList() bool          { return k.in(atomicList, setList, mapList) }
func (k kind) isOrdered() bool       { return k.in(integer, unsigned, float, quantity, duration, timestamp) }

// embedding says whether a field is declared in an embedded struct. A struct has at most one of each sort.
type embedding int

const (
	notInlined embedding = iota
	inlinedValue
	inlinedPointer
)

// The stock bounds of lists and maps, which objects always meet.
const (
	shortBound = 4
	longBound  = 150
)

// design is an API. The fields of its root are spec and status.
type design struct {
	root *node
	// floor is the minor number of the oldest Kubernetes.
	floor int
}

// node is a field, or the nameless element of a list or map.
type node struct {
	kind         kind
	name         string
	fields       []*node
	element      *node
	marks        []*mark
	defaultValue any

	pointer, omitempty, omitzero, required, nullable bool
	inlined                                          embedding
	// named gives a scalar a Go type of its own.
	named bool
	// isKey makes the field a key of the listType=map list that it is in.
	isKey bool
	// keepsUnknown is PreserveUnknownFields on a struct.
	keepsUnknown bool
	// unbounded leaves MaxLength, MaxItems or MaxProperties out, and long raises MaxItems.
	unbounded, long bool
	ratchetItems    bool
}

// mark is a constraint. It is kept on the node that it constrains, wherever its comment is written.
type mark struct {
	name string
	// over is "some", "items" or "keys" for a mark about the items or keys of its node.
	over string
	// key makes a mark on a map one about that entry.
	key      string
	values   []any
	min, max any
	// fields are the node's own, its items' or its siblings', as the marker has it.
	fields []string
	// option is the marker's one switch: nonZero, percent, optional, schemes, or an exclusive bound.
	option bool
	edges  map[string][]any
	// shortcut is one more edge, which exists only under a condition.
	shortcut edge
	// probes are the parts of a hand-written rule.
	probes []probe
	when   *condition
	// where picks the entries that a mark counts or ranges over, or else tests the value that it is on.
	where probe
	// as is the kind that a string is read as, and only the argument of immutable.
	as   kind
	only string
	// bare leaves the values of an enum to the constants of the type.
	bare bool
	// readsOwnFields says that the mark, and its condition, are about the fields of the struct that it is on.
	readsOwnFields bool
	// part is the embedded struct that an update marker with readsOwnFields stands on. With none, it is on the kind.
	part embedding

	// raised is the number of fields above its node at which the comment stands, with path= or within=.
	raised int
	// onType puts the comment on the Go type and not on the field.
	onType                                bool
	within, stock, message, noGuard, warn bool
}

type edge struct {
	from, to string
	when     *condition
}

type condition struct {
	// isOuter says that it is about the struct that holds the map list which the mark is in.
	isOuter bool
	field   string
	// test is "", "is" or "isNot" for when=. With a probe of the struct, it is "if" or "where"; or "relates" for a mark
	// that always applies, and reads what the probe does.
	test   string
	values []any
	probe  probe
}

func (m *mark) is(names ...string) bool { return slices.Contains(names, m.name) }

func (m *mark) countsFields() bool {
	return m.is("exactlyOneOf", "atMostOneOf", "atLeastOneOf", "allOrNone")
}

func (m *mark) compares() bool { return m.is("lessThan", "atMost", "greaterThan", "atLeast") }

func (m *mark) relates() bool { return m.when != nil && m.when.test == "relates" }

func (m *mark) countsEntries(n *node) bool {
	return m.is("size", "sum", "unique", "uniqueBy") && n.element != nil && m.over == ""
}

func (m *mark) readsPresence() bool { return m.is("required", "forbidden", "member", "conflictsWith") }

func (m *mark) isUpdate() bool {
	return m.is("immutable", "writeOnce", "noRemove", "monotonic", "appendOnly", "transitions")
}

func (n *node) bound() int {
	if n.long {
		return longBound
	}
	return shortBound
}

// writesZero reports whether Go writes a value for the field even when it is zero. Some types it writes as null.
func (n *node) writesZero() bool {
	if n.name == "" || n.pointer || n.omitzero {
		return false
	}
	return n.kind.in(intOrString, quantity, duration, structure) || !n.omitempty && zeros[n.kind] != nil && n.kind != timestamp
}

// actsOn returns the fields that an update marker on the kind or on an embedded struct stands for.
func (n *node) actsOn(m *mark) []*node {
	return slices.DeleteFunc(slices.Clone(n.fields), func(f *node) bool { return f.inlined != m.part || f.name == "status" })
}

func (n *node) field(name string) *node {
	if i := slices.IndexFunc(n.fields, func(f *node) bool { return f.name == name }); i >= 0 {
		return n.fields[i]
	}
	return nil
}

// entry returns the optional field that a map's entry acts as.
func (n *node) entry(key string) *node {
	e := *n.element
	e.name, e.pointer, e.omitempty, e.marks = key, true, true, nil
	return &e
}

func (n *node) children() []*node {
	if n.element != nil {
		return []*node{n.element}
	}
	return n.fields
}

// counted returns the fields that a OneOf or allOrNone mark counts.
func (n *node) counted(m *mark) []*node {
	return slices.DeleteFunc(slices.Clone(n.fields), func(f *node) bool {
		return m.fields == nil && f.required || m.fields != nil && !slices.Contains(m.fields, f.name)
	})
}

func (n *node) clone() *node {
	c := *n
	c.fields, c.marks = nil, nil
	for _, f := range n.fields {
		c.fields = append(c.fields, f.clone())
	}
	for _, m := range n.marks {
		c.marks = append(c.marks, new(*m))
	}
	if n.element != nil {
		c.element = n.element.clone()
	}
	return &c
}

// place is the nodes from the root down to one of them.
type place []*node

func (d design) places() []place {
	places := []place{{d.root}}
	for i := 0; i < len(places); i++ {
		for _, child := range places[i].node().children() {
			places = append(places, append(slices.Clone(places[i]), child))
		}
	}
	return places
}

func (p place) node() *node { return p[len(p)-1] }

// holder returns the nearest struct above, or nil at the root.
func (p place) holder() *node {
	for _, n := range slices.Backward(p[:len(p)-1]) {
		if n.kind == structure {
			return n
		}
	}
	return nil
}

func (p place) isBelow(kinds ...kind) bool {
	return slices.ContainsFunc(p[:len(p)-1], func(n *node) bool { return n.kind.in(kinds...) })
}

func (p place) isInStatus() bool { return len(p) > 1 && p[1].name == "status" }

// scope returns the struct whose fields a mark's condition names.
func (p place) scope(m *mark) *node {
	switch {
	case m.readsOwnFields:
		return p.node()
	case m.when != nil && m.when.isOuter:
		return p[len(p)-4]
	}
	return p.holder()
}

// contains reports whether a test holds for the node or for one below it.
func (n *node) contains(test func(*node) bool) bool {
	return test(n) || slices.ContainsFunc(n.children(), func(child *node) bool { return child.contains(test) })
}

// child returns the node of a struct's field or of a map's entry, or nil for unknown content.
func (n *node) child(key string) *node {
	if n.element != nil {
		return n.element
	}
	return n.field(key)
}

func (n *node) has(marker string) bool {
	return slices.ContainsFunc(n.marks, func(m *mark) bool { return m.is(marker) })
}

func (n *node) hasAs() bool {
	return slices.ContainsFunc(n.marks, func(m *mark) bool { return m.as != text })
}
