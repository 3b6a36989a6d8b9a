package model

import (
	"maps"
	"slices"
)

// transition is an update marker, and the two values that it compares.
type transition struct {
	*node
	mark *mark
	path string
	// old and new are nil where the field is absent. The filled ones hold what Go and the server would give a field
	// whose struct is absent.
	old, new, oldFilled, newFilled any
	// inOmitzero says that Go leaves the field's struct out if all of that is zero.
	inOmitzero bool
	// hasShortcut says that the mark's conditional edge exists.
	hasShortcut bool
}

// transitions returns what the update markers compare. They see through absent structs, and hold for the life of an entry.
func (d design) transitions(old, updated any) []transition {
	if old == nil {
		return nil
	}
	return transition{node: d.root, old: old, new: updated, oldFilled: old, newFilled: updated}.below(transition{})
}

func (t transition) member(f *node) transition {
	field := func(v any) any {
		if v == nil {
			return nil
		}
		return f.filled(entries(v)[f.name])
	}
	return transition{
		node: f, path: t.path + "." + f.name, inOmitzero: !t.pointer && (t.omitzero || t.inOmitzero),
		old: entries(t.old)[f.name], new: entries(t.new)[f.name], oldFilled: field(t.oldFilled), newFilled: field(t.newFilled),
	}
}

func (t transition) below(holder transition) []transition {
	var found []transition
	add := func(m *mark, at, scope transition) {
		stored := scope.old
		if stored == nil {
			stored = scope.goForm() // A struct that is absent is as good as an empty one.
		}
		at.hasShortcut = m.shortcut.when != nil && m.shortcut.when.holds(scope.node, stored)
		if at.mark = m; m.when.holds(scope.node, stored) {
			found = append(found, at)
		}
	}
	for _, m := range t.marks {
		switch {
		case !m.isUpdate():
		case m.readsOwnFields:
			for _, f := range t.actsOn(m) {
				add(m, t.member(f), t)
			}
		case m.key != "":
			add(m, t.member(t.entry(m.key)), holder)
		default:
			add(m, t, holder)
		}
	}
	for _, f := range t.fields {
		found = append(found, t.member(f).below(t)...)
	}
	if t.kind.in(dictionary, mapList) {
		before := t.byKey(t.old)
		for key, v := range t.byKey(t.new) {
			if old := before[key]; old != nil {
				entry := transition{node: t.element, path: t.path + "[" + key + "]", old: old, new: v, oldFilled: old, newFilled: v}
				found = append(found, entry.below(holder)...)
			}
		}
	}
	return found
}

// isAllowed reports whether the marker allows getting from the old value to the new in a number of updates.
func (t transition) isAllowed(how comparison, updates int) bool {
	m := t.mark
	how.emptyIsUnset = true
	likeAbsent := func(v any) bool { return comparison{emptyIsUnset: true}.equal(t.node, v, nil) }
	unchanged := how.equal(t.node, t.oldFilled, t.newFilled) && (!how.asStored || how.equal(t.node, t.old, t.new))
	// A default that is stored is a value like any other, so it cannot leave with its struct.
	unchanged = unchanged && (t.defaultValue == nil || t.old == nil || t.new != nil)
	hasZero := t.zeroIsUnset() || t.name != "" && !t.pointer && t.defaultValue == nil
	zeroIsUnset := hasZero && (t.omitempty || t.omitzero || t.inOmitzero || t.kind == timestamp)
	isSet := func(v any) bool { return v != nil && (!zeroIsUnset || !likeAbsent(v)) }
	switch {
	case m.over != "":
		return !slices.ContainsFunc(keys(t.byKey(t.old)), func(key string) bool { return t.byKey(t.new)[key] == nil })
	case m.only == "value":
		isBlank := func(v any) bool { return v == nil || hasZero && likeAbsent(v) }
		return unchanged || isBlank(t.old) || isBlank(t.new) || updates > 1
	case m.only == "presence" && t.zeroIsUnset() && !t.required:
		return t.isBlank(t.old) == t.isBlank(t.new)
	// To Go, a field that is required or has a default is always set. Its struct can come first, and then another value.
	case m.only == "presence" && !t.canBeUnset() && updates > 1 && t.old == nil:
		return true
	case m.only == "presence":
		isFilled := t.writesZero() && t.isFilledIn(how) || t.defaultValue != nil && t.same(t.new, t.oldFilled)
		return isSet(t.old) == isSet(t.new) || t.old == nil && isFilled
	case m.is("immutable"):
		return unchanged
	case m.is("writeOnce"):
		return unchanged || t.old == nil || hasZero && likeAbsent(t.old)
	case m.is("monotonic") && hasZero && t.kind != timestamp:
		_, oldParses := magnitude(t.kind, t.orZero(t.old))
		sign, bothParse := order(t.kind, t.orZero(t.new), t.orZero(t.old))
		return !oldParses && isSet(t.new) || bothParse && (sign > 0 || sign == 0 && (isSet(t.new) || !isSet(t.old)))
	case m.is("transitions") && hasZero && m.edges[""] != nil:
		return t.leadsTo(t.orZero(t.old), t.orZero(t.new), updates, updates > 1)
	// What was never stored cannot be removed, and its first value is free.
	case !isSet(t.old):
		return true
	case !isSet(t.new):
		return false
	case m.is("monotonic"):
		_, oldParses := magnitude(t.kind, t.oldFilled)
		sign, bothParse := order(t.kind, t.new, t.oldFilled)
		return !oldParses || bothParse && sign >= 0
	case m.is("appendOnly"):
		return how.keepsEntries(t.node, t.oldFilled, t.new)
	case m.is("transitions"):
		return t.leadsTo(t.oldFilled, t.new, updates, updates > 1)
	}
	return true
}

func (how comparison) keepsEntries(n *node, old, v any) bool {
	switch n.kind {
	case atomicList:
		return length(v) >= length(old) && how.equal(n, old, items(v)[:length(old)])
	case setList:
		return how.hasAll(n, v, old)
	}
	before, after := n.byKey(old), n.byKey(v)
	return !slices.ContainsFunc(keys(before), func(key string) bool {
		return after[key] == nil || !how.equal(n.element, before[key], after[key])
	})
}

// leadsTo reports whether some updates can get from one state to another. In a series, the condition of an edge may flip.
func (t transition) leadsTo(from, to any, updates int, isSeries bool) bool {
	if from == to || updates == 0 {
		return from == to
	}
	m, shortcut := t.mark, t.mark.shortcut
	next := m.edges[from.(string)]
	mentioned := next != nil || slices.Contains(slices.Concat(slices.Collect(maps.Values(m.edges))...), from) ||
		shortcut.when != nil && (from == shortcut.from || from == shortcut.to)
	if from == shortcut.from && (t.hasShortcut || isSeries && shortcut.when != nil) {
		next = append(slices.Clone(next), shortcut.to)
	}
	return !mentioned || slices.ContainsFunc(next, func(via any) bool { return t.leadsTo(via, to, updates-1, isSeries) })
}

// isFilledIn reports whether the new value is what Go writes for an unset field.
func (t transition) isFilledIn(how comparison) bool {
	how.inItem = true
	return how.samePresence(t.node, nil, t.new)
}
