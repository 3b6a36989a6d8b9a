package model

import (
	"maps"
	"slices"
)

// zeroIsUnset reports whether a field's zero and its absence are one value.
func (n *node) zeroIsUnset() bool {
	neverOmitted := n.omitzero && slices.ContainsFunc(n.fields, func(f *node) bool { return !f.isZero(f.defaulted(nil)) })
	return n.name != "" && n.defaultValue == nil && !n.keepsEmpty() && !neverOmitted &&
		(n.kind == timestamp || !n.pointer && !n.kind.in(rawExtension, anyJSON))
}

// keepsEmpty reports whether Go writes an empty list or map back.
func (n *node) keepsEmpty() bool { return (n.element != nil || n.kind == bytes) && !n.omitempty }

// isKeptByInlinedPointer reports whether Go writes a field's zero only if the pointer through which it is inlined is set.
func (n *node) isKeptByInlinedPointer() bool { return n.inlined == inlinedPointer && n.writesZero() }

// isBlank reports whether a field is absent, or as good as that.
func (n *node) isBlank(v any) bool { return v == nil || n.zeroIsUnset() && n.likeAbsent(v) }

// dropsZero reports whether Go leaves a field out that was stored with its zero.
func (n *node) dropsZero() bool { return n.zeroIsUnset() && !n.writesZero() }

// testsOnlyPresence reports whether a mark asks of fields nothing but whether they are set.
func (m *mark) testsOnlyPresence() bool {
	return m.readsPresence() || m.countsFields() && !m.option ||
		m.is("rule") && !slices.ContainsFunc(m.probes, func(p probe) bool { return len(p) > 1 || !p.endsOnField() })
}

func (p probe) endsOnField() bool {
	return slices.Contains([]string{"has", "hasValue"}, p[len(p)-1].form)
}

// isGuarded reports whether a mark's guard sees the old value of the struct that the mark is about.
func (c change) isGuarded(m *mark) bool {
	if m.readsPresence() {
		c = *c.holder
	}
	return !m.noGuard && c.list == nil && c.stored && c.old != nil && !c.restored
}

// asGoKeeps returns the change without the zeros that Go drops, of the fields whose presence is all that a mark reads.
func (c change) asGoKeeps(m *mark) change {
	without := func(f *node) func(any) any {
		return func(v any) any {
			if f.dropsZero() && f.isBlank(v) {
				return nil
			}
			return v
		}
	}
	switch {
	case m.readsPresence():
		c.new = without(c.node)(c.new)
	case c.new == nil:
	case m.countsFields() && !m.option:
		for _, f := range c.counted(m) {
			c.new = replaced(place{c.node, f}, c.new, without(f))
		}
	case m.is("rule"):
		on := c.node
		if m.over == "some" {
			break
		}
		for _, p := range m.probes {
			if f := p.testedField(on); f != nil && !slices.ContainsFunc(m.probes, func(other probe) bool { return other.readsInside(on, f) }) {
				c.new = on.mapped(c.new, f, without(f))
			}
		}
	}
	return c
}

// testedField returns the field of which a probe tests only the presence, or nil.
func (p probe) testedField(on *node) *node {
	if !p.endsOnField() {
		return nil
	}
	return p.route(on)[len(p)-1].field(p[len(p)-1].field)
}

func (p probe) readsInside(on, f *node) bool {
	route := p.route(on)
	return slices.Contains(route, f) || !p.endsOnField() && route[len(p)-1].contains(func(n *node) bool { return n == f }) &&
		(p[len(p)-1].field == "" || p[len(p)-1].field == f.name) && p[len(p)-1].form != "size"
}

// mapped returns a copy of a value in which each value of one field is replaced.
func (n *node) mapped(v any, f *node, replace func(any) any) any {
	switch {
	case n == f:
		return replace(v)
	case v == nil || n.kind < structure:
		return v
	case n.kind.isList():
		list := []any{}
		for _, item := range items(v) {
			list = append(list, n.element.mapped(item, f, replace))
		}
		return list
	}
	values := maps.Clone(entries(v))
	for key, value := range values {
		if child := n.child(key); child != nil {
			values[key] = child.mapped(value, f, replace)
		}
	}
	return values
}

// isMet is passes for a condition, to which a field with its zero is not set. A struct that it looks into is set as it is.
func (p probe) isMet(n *node, v any) bool {
	for i, holder := range p.route(n) {
		f := holder.field(p[i].field)
		if slices.Contains([]string{"has", "hasValue"}, p[i].form) && (f.kind != structure || i == len(p)-1) {
			v = n.mapped(v, f, func(value any) any {
				if f.isBlank(value) {
					return nil
				}
				return value
			})
		}
	}
	return p.passes(n, v)
}
