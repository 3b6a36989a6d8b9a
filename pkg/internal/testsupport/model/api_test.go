package model

import "slices"

type kind int

const (
	text kind = iota
	integer
	float
	boolean
	intOrString
	quantity
	duration
	timestamp
	unknownContent
	structure
	atomicList
	setList
	mapList
	dictionary
)

func (k kind) in(kinds ...kind) bool { return slices.Contains(kinds, k) }
func (k kind) isScalar() bool        { return k < unknownContent }
func (k kind) isList() bool          { return k.in(atomicList, setList, mapList) }

// listKey is the key field of every listType=map list.
const listKey = "key"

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

	pointer, omitempty, required, nullable bool
	// inlined puts the field into an embedded struct.
	inlined bool
	// unbounded leaves MaxLength, MaxItems or MaxProperties out.
	unbounded bool
	// lifted is +cel:ratchetItems.
	lifted bool
}

// mark is a constraint. It is kept on the node that it constrains, wherever its comment is written.
type mark struct {
	name string
	// over is "some" or "keys" for a mark about the items or keys of its node.
	over     string
	values   []any
	min, max any
	// fields are the node's own, its items' or its siblings', as the marker has it.
	fields []string
	// option is the marker's one switch: nonZero, percent, optional, or schemes.
	option bool
	edges  map[string][]any
	// probes are the field paths that a rule on a struct reads.
	probes [][]string
	when   *condition

	// raised is the number of fields above its node at which the comment stands, with path= or within=.
	raised                          int
	within, stock, message, noGuard bool
}

type condition struct {
	field string
	// test is "", "is" or "isNot".
	test   string
	values []any
}

func (m *mark) is(names ...string) bool { return slices.Contains(names, m.name) }

func (m *mark) countsFields() bool {
	return m.is("exactlyOneOf", "atMostOneOf", "atLeastOneOf", "allOrNone")
}

func (m *mark) compares() bool { return m.is("lessThan", "atMost", "greaterThan", "atLeast") }

func (m *mark) readsPresence() bool { return m.is("required", "forbidden", "member") }

func (m *mark) isUpdate() bool {
	return m.is("immutable", "writeOnce", "noRemove", "monotonic", "appendOnly", "transitions")
}

// readsOwnFields reports whether the mark, and its condition, are about the fields of the struct that it is on.
func (m *mark) readsOwnFields() bool { return m.countsFields() || m.probes != nil }

func (n *node) field(name string) *node {
	if i := slices.IndexFunc(n.fields, func(f *node) bool { return f.name == name }); i >= 0 {
		return n.fields[i]
	}
	return nil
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
