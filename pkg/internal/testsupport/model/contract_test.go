package model

import (
	"reflect"
	"slices"
)

// verdict is the model's answer. The verdict on a write is the greatest of those on its constraints.
type verdict int

const (
	valid verdict = iota
	// forgiven is the acceptance of an object that breaks a constraint.
	forgiven
	// open is for where the contract allows both answers.
	open
	refused
)

func (v verdict) String() string { return [...]string{"valid", "forgiven", "open", "refused"}[v] }

func forgivenIf(unchanged bool) verdict {
	if unchanged {
		return forgiven
	}
	return refused
}

// write is a create, if old is nil, or an update.
type write struct {
	old, new  object
	toStatus  bool
	relabeled bool
}

// judge applies the contract to one write.
type judge struct {
	// weak has the marks that crdcel warned about: they may forgive less than promised.
	weak map[*mark]bool
	// nativeRatchet is false for status writes before 1.33, where the server forgives nothing by itself.
	nativeRatchet bool
	verdict       verdict
	// broken has the marks that the write violates, forgiven or not.
	broken []*mark
}

// change is a value before and after a write.
type change struct {
	*node
	old, new any
	// stored says that there was a place for the old value: the enclosing object is not being added.
	stored bool
	// holder is the nearest struct above.
	holder *change
	// inItem is the fate of all violations inside an item of an atomic or set list.
	inItem *verdict
}

func (c change) child(n *node, old, v any, stored bool) change {
	child := change{node: n, old: old, new: v, stored: stored, holder: c.holder, inItem: c.inItem}
	if c.kind == structure {
		child.holder = &c
	}
	return child
}

func (c change) member(name string) change {
	return c.child(c.field(name), c.fieldOf(c.old, name), c.fieldOf(c.new, name), c.existed())
}

// existed reports whether a value was stored, or is only a zero that Go writes for what was absent.
func (c change) existed() bool {
	return c.stored && (c.old != nil || c.name != "" && c.writesZero() && c.likeAbsent(c.new))
}

// isInAddedStruct reports whether a struct around a mark's inputs is new. If that is only Go's zero, the contract says
// both that it is unchanged and that it is being created.
func (c change) isInAddedStruct(m *mark) bool {
	if m.readsOwnFields() {
		return c.old == nil
	}
	return c.holder.old == nil
}

func (d design) judge(w write, serverMinor int, weak map[*mark]bool) judge {
	j := judge{weak: weak, nativeRatchet: !w.toStatus || serverMinor >= 33}
	root := change{node: d.root, new: d.root.tidied(w.new, true), stored: w.old != nil}
	if root.stored {
		root.old = d.root.tidied(w.old, true)
	}
	// Each endpoint ignores the other's half of the object.
	ignored := "status"
	if w.toStatus {
		ignored = "spec"
	}
	entries(root.new)[ignored] = entries(root.old)[ignored]
	j.values(root)
	if root.stored {
		j.updates(root)
	}
	return j
}

func (j *judge) record(m *mark, v verdict) {
	j.verdict, j.broken = max(j.verdict, v), append(j.broken, m)
}

// values applies all but the update markers, at and below a place whose parent is there.
func (j *judge) values(c change) {
	for _, m := range c.marks {
		if !m.isUpdate() {
			j.value(m, c)
		}
	}
	if c.new == nil {
		return
	}
	for _, f := range c.fields {
		j.values(c.member(f.name))
	}
	if c.kind == dictionary {
		for key, value := range entries(c.new) {
			j.values(c.child(c.element, entries(c.old)[key], value, c.stored))
		}
	}
	for _, item := range items(c.new) {
		if c.kind == mapList {
			j.values(c.child(c.element, itemWithKey(c.old, item), item, c.stored))
			continue
		}
		child := c.child(c.element, nil, item, false)
		if child.inItem == nil {
			child.inItem = new(j.fateOfItem(c, item))
		}
		j.values(child)
	}
}

func (j *judge) fateOfItem(list change, item any) verdict {
	if list.lifted {
		return forgivenIf(list.element.isAmong(item, items(list.old)))
	}
	return j.whileUntouched(list)
}

// whileUntouched is the server's own ratcheting.
func (j *judge) whileUntouched(c change) verdict {
	untouched := reflect.DeepEqual(c.old, c.new)
	if untouched && !j.nativeRatchet {
		return open
	}
	return forgivenIf(untouched)
}

func (j *judge) value(m *mark, c change) {
	scope := c.holder
	if m.readsOwnFields() {
		scope = &c
	}
	if m.when != nil && !m.when.holds(scope.node, scope.new) {
		return
	}
	violated, fate := j.violation(m, c)
	if !violated {
		return
	}
	// A condition makes the field one of several inputs, so its zero equals its absence.
	if m.when != nil && !m.readsOwnFields() && !m.compares() && c.name != "" && c.stored && c.same(c.old, c.new) {
		fate = forgiven
	}
	if c.inItem != nil {
		fate = *c.inItem
	}
	// A condition inside an item shares the item's fate.
	if m.when != nil && scope.inItem == nil && !m.when.unchanged(scope.node, scope.old, scope.new) {
		fate = refused
	}
	if fate == forgiven && (j.weak[m] || m.noGuard || c.inItem == nil && c.isInAddedStruct(m)) {
		fate = open
	}
	j.record(m, fate)
}

// violation reports whether a mark is violated, and what follows from the state of its inputs.
func (j *judge) violation(m *mark, c change) (bool, verdict) {
	set := c.new != nil
	switch {
	case m.is("required", "forbidden"):
		return set != m.is("required"), forgivenIf(c.stored && c.samePresence(c.old, c.new))
	case m.is("member"):
		tag := c.holder.member(m.fields[0])
		selected := tag.isAmong(tag.new, m.values)
		return set && !selected || !set && selected && !m.option,
			forgivenIf(c.stored && c.samePresence(c.old, c.new) && tag.same(tag.old, tag.new))
	case !set || m.is("discriminator"):
		return false, valid
	case m.compares():
		other := c.holder.member(m.fields[0])
		return other.new != nil && !m.inOrder(c.kind, c.new, other.new),
			forgivenIf(c.stored && c.same(c.old, c.new) && other.same(other.old, other.new))
	case m.over == "keys":
		bad := slices.DeleteFunc(keys(c.new), func(key string) bool { return m.admits(&node{kind: text}, key) })
		return len(bad) > 0, forgivenIf(!slices.ContainsFunc(bad, func(key string) bool { return entries(c.old)[key] == nil }))
	case m.over == "some":
		return !slices.ContainsFunc(items(c.new), func(item any) bool { return m.admits(c.element, item) }),
			forgivenIf(c.existed() && c.same(c.old, c.new))
	case m.is("size") && c.element != nil:
		// A keyword forgives only the very same value, and a rule also a respelled one.
		if c.same(c.old, c.new) && !reflect.DeepEqual(c.old, c.new) {
			return !m.admits(c.node, c.new), open
		}
		return !m.admits(c.node, c.new), j.whileUntouched(c)
	}
	return !m.admits(c.node, c.new), forgivenIf(c.existed() && inputsUnchanged(m, c))
}

func inputsUnchanged(m *mark, c change) bool {
	switch {
	case m.countsFields():
		return !slices.ContainsFunc(c.counted(m), func(f *node) bool {
			old, v := entries(c.old)[f.name], entries(c.new)[f.name]
			return m.counts(f, old) != m.counts(f, v) && (m.option || !f.samePresence(old, v))
		})
	case m.is("uniqueBy"):
		return slices.EqualFunc(items(c.old), items(c.new), func(a, b any) bool {
			return !slices.ContainsFunc(m.fields, func(name string) bool { return !c.element.field(name).same(entries(a)[name], entries(b)[name]) })
		})
	case m.probes != nil:
		return c.probeUnchanged(m.probes[0], c.old, c.new) && c.probeUnchanged(m.probes[1], c.old, c.new)
	}
	return c.same(c.old, c.new)
}

// updates applies the update markers. They see through absent structs, and hold for the life of an entry.
func (j *judge) updates(c change) {
	for _, m := range c.marks {
		if !m.isUpdate() || !m.when.holds(c.holder.node, c.holder.old) {
			continue
		}
		if v := transition(m, c); v != valid {
			j.record(m, v)
		} else if j.weak[m] && !reflect.DeepEqual(c.old, c.new) {
			j.record(m, open)
		}
	}
	for _, f := range c.fields {
		j.updates(c.child(f, entries(c.old)[f.name], entries(c.new)[f.name], c.existed()))
	}
	if c.kind == dictionary {
		for key, value := range entries(c.new) {
			if old := entries(c.old)[key]; old != nil {
				j.updates(c.child(c.element, old, value, true))
			}
		}
	}
	if c.kind == mapList {
		for _, item := range items(c.new) {
			if old := itemWithKey(c.old, item); old != nil {
				j.updates(c.child(c.element, old, item, true))
			}
		}
	}
}

func transition(m *mark, c change) verdict {
	allowed := false
	switch defaulted := c.defaultValue != nil; {
	// A field with a default is set wherever its struct is, and its zero is a value like any other. Go may add the struct.
	case defaulted && c.old == nil && c.new != nil:
		allowed = !m.is("immutable") || !c.holder.pointer && c.same(c.defaultValue, c.new)
	case defaulted && c.old != nil && c.new == nil:
	case c.same(c.old, c.new):
		allowed = true
	case m.is("immutable"):
	case c.old == nil, c.name != "" && !defaulted && c.likeAbsent(c.old) && !m.is("monotonic"):
		allowed = true
	case m.is("writeOnce") || c.new == nil:
	case m.is("noRemove"):
		allowed = true
	case m.is("monotonic"):
		_, oldParses := magnitude(c.kind, c.old)
		sign, bothParse := order(c.kind, c.new, c.old)
		allowed = !oldParses || bothParse && sign >= 0
	case m.is("appendOnly"):
		allowed = keepsEntries(c)
	case m.is("transitions"):
		mentioned := false
		for from, to := range m.edges {
			mentioned = mentioned || from == c.old || slices.Contains(to, c.old)
		}
		allowed = !mentioned || slices.Contains(m.edges[c.old.(string)], c.new)
	}
	if allowed {
		return valid
	}
	return refused
}

func keepsEntries(c change) bool {
	old, list := items(c.old), items(c.new)
	switch c.kind {
	case dictionary:
		return !slices.ContainsFunc(keys(c.old), func(key string) bool {
			return !c.element.isAmong(entries(c.new)[key], []any{entries(c.old)[key]})
		})
	case atomicList:
		return len(list) >= len(old) && c.same(old, list[:len(old)])
	}
	return !slices.ContainsFunc(old, func(item any) bool { return !c.element.isAmong(item, list) })
}
