package model

import (
	"maps"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// verdict is the model's answer. The verdict on a write is the greatest of those on its constraints.
type verdict int

const (
	valid verdict = iota
	// forgiven is the acceptance of an object that breaks a constraint.
	forgiven
	refused
)

func (v verdict) String() string { return [...]string{"valid", "forgiven", "refused"}[v] }

// judge applies the contract to one write.
type judge struct {
	// lost says which part of its promise a mark is let off.
	lost func(*mark) loss
	// oldStatusWrite is true for a status write before 1.33, where the server forgives nothing by itself.
	isUpdate, statusWrite, oldStatusWrite bool

	verdict verdict
	// undecided says that the verdict hangs on a comparison that may go either way.
	undecided bool
	// hangsOnZero says that the verdict hangs on whether a zero counts as set, where that is left open.
	hangsOnZero bool
	violations  map[violation]change
	// broken has the marks that the write violates, forgiven or not.
	broken map[*mark]verdict
	// changed has the marks whose inputs the write changes.
	changed map[*mark]bool
}

// change is a value before and after a write.
type change struct {
	*node
	old, new any
	schema   *apiextensionsv1.JSONSchemaProps
	path     string
	inStatus bool
	// inPointer says that a field on the way is inlined through a pointer.
	inPointer bool
	// stored says that there was a place for the old value: the enclosing object is not being added.
	stored bool
	// restored says that the value is in a struct that was absent, and that Go wrote back. Then old holds only defaults.
	restored bool
	// zero is what Go writes for a restored value.
	zero any
	// holder is the nearest struct above.
	holder *change
	// list is the outermost atomic or set list above, and item its item that the value is in.
	list *change
	item any
}

func (c change) child(n *node, old, v any, stored bool) change {
	child := c
	child.node, child.old, child.new, child.stored = n, old, v, stored
	child.schema, child.inStatus = schemaBelow(c.schema, n.name), c.inStatus || n.name == "status"
	child.path, child.inPointer = c.path+"."+n.name, c.inPointer || n.isKeptByInlinedPointer()
	if child.zero = entries(c.zero)[n.name]; c.kind == structure {
		child.holder = &c
	}
	return child
}

func (c change) member(name string) change {
	return c.child(c.field(name), entries(c.old)[name], entries(c.new)[name], c.stored && c.old != nil)
}

// atKey returns the change of the entry that a mark is about, if it is about one.
func (c change) atKey(m *mark) change {
	if m.key == "" {
		return c
	}
	entry := c.child(c.element, entries(c.old)[m.key], entries(c.new)[m.key], c.stored)
	entry.node = c.entry(m.key)
	return entry
}

// sibling returns the change of the field that a mark names.
func (c change) sibling(m *mark) change { return c.holder.member(m.fields[0]).atKey(m) }

// asGoWrites returns a restored value, and its struct, as Go's zero has them.
func (c change) asGoWrites() change {
	if c.new = c.zero; c.holder != nil {
		c.holder = new(c.holder.asGoWrites())
	}
	return c
}

// existed reports whether a value was stored, or is only a zero that Go writes for a scalar that was absent.
func (c change) existed() bool {
	return c.stored && (c.old != nil || c.kind != structure && c.writesZero() && c.likeAbsent(c.new))
}

// held returns the objects that the server compares.
func (d design) held(w write) (old, updated any) {
	if updated = d.root.defaulted(w.new); w.old != nil {
		old = d.root.defaulted(w.old)
	}
	// Each endpoint ignores the other's half of the object.
	ignored := "status"
	if w.toStatus {
		ignored = "spec"
	}
	if entries(updated)[ignored] = entries(old)[ignored]; entries(old)[ignored] == nil {
		delete(entries(updated), ignored)
	}
	return old, updated
}

// judge applies the contract, but lets the marks that were warned of the given loss off that.
func (p *product) judge(w write, serverMinor int, excused loss) *judge {
	j := newJudge(func(m *mark) loss { return p.losses[m] & excused })
	j.statusWrite, j.oldStatusWrite, j.isUpdate = w.toStatus, w.toStatus && serverMinor < 33, w.old != nil
	old, updated := p.held(w)
	j.values(p.whole(old, updated))
	for _, t := range p.transitions(old, updated) {
		how := comparison{anyOrder: true}
		if j.lost(t.mark) == comparedAsStored {
			how = comparison{asStored: true}
		} else if j.lost(t.mark) == unknownNotCompared {
			how.raw = sharedKeys
		}
		j.undecided = j.undecided || j.lost(t.mark) == flawedEquality && t.old != nil && t.new != nil
		j.changed[t.mark] = j.changed[t.mark] || !how.equal(t.node, t.old, t.new)
		if !t.isAllowed(how, 1) {
			j.record(t.mark, refused)
		}
	}
	return j
}

func newJudge(lost func(*mark) loss) *judge {
	return &judge{lost: lost, broken: map[*mark]verdict{}, changed: map[*mark]bool{}, violations: map[violation]change{}}
}

// whole returns the change of a whole object.
func (p *product) whole(old, updated any) change {
	return change{node: p.root, old: old, new: updated, stored: old != nil, schema: p.crd.Spec.Versions[0].Schema.OpenAPIV3Schema}
}

func (j *judge) record(m *mark, v verdict) {
	j.verdict, j.broken[m] = max(j.verdict, v), max(j.broken[m], v)
}

// values applies all but the update markers, at and below a place whose parent is there.
func (j *judge) values(c change) {
	for _, m := range c.marks {
		if !m.isUpdate() && !m.readsOwnFields {
			j.value(m, c.atKey(m))
		}
	}
	if c.new == nil {
		return
	}
	if c.stored && (c.old == nil || c.restored) && c.kind == structure && c.writesZero() {
		if c.old, c.restored = nil, length(c.new) <= c.fieldsThatGoWrites(); c.restored {
			c.old, c.zero = c.goForm(), c.goForm()
			maps.DeleteFunc(entries(c.old), func(name string, v any) bool {
				f := c.field(name)
				return f.defaultValue == nil || f.kind != structure && !f.same(v, entries(c.new)[name])
			})
		}
	}
	for _, m := range c.marks {
		if !m.isUpdate() && m.readsOwnFields {
			j.value(m, c)
		}
	}
	for _, f := range c.fields {
		j.values(c.member(f.name))
	}
	switch c.kind {
	case dictionary, mapList:
		old := c.byKey(c.old)
		for key, value := range c.byKey(c.new) {
			entry := c.child(c.element, old[key], value, c.stored)
			entry.path += key
			j.values(entry)
		}
	case atomicList, setList:
		for _, item := range items(c.new) {
			child := c.child(c.element, nil, item, false)
			if child.list == nil {
				child.list, child.item = &c, item
			}
			j.values(child)
		}
	}
}

func (j *judge) value(m *mark, c change) {
	scope, violated := c.scope(m), c.breaks(m)
	if violated {
		j.violations[violation{m, c.path}] = c
		// A rule on a field takes its first zero for a new value, and one on its struct for no change.
		j.hangsOnZero = j.hangsOnZero || c.stored && c.old == nil && c.new != nil && c.dropsZero() && c.isBlank(c.new) && c.kind == duration
		// A guard may notice that a restored struct has more than its defaults, in a part that its check does not read.
		j.hangsOnZero = j.hangsOnZero || c.restored && slices.ContainsFunc(c.fields, func(f *node) bool {
			return f.kind == structure && f.defaultValue != nil && !f.same(entries(c.old)[f.name], entries(c.new)[f.name])
		})
	}
	if j.isUpdate && violated != (m.when.holds(scope.node, scope.new) && c.asGoKeeps(m).violates(m)) {
		if c.isGuarded(m) && j.lost(m) != unguarded {
			violated = !violated
		} else {
			j.hangsOnZero = true
		}
	}
	// Whether the inputs changed matters for a valid value only under a cost limit, and can be slow to find out.
	if !violated && j.lost(m) != costLimited {
		return
	}
	// If Go's zero is valid, an invalid value is not Go's doing, and the struct is being created.
	isGosDoing := c.restored && c.asGoWrites().breaks(m) && (!m.is("member") || (c.zero == nil) == (c.new == nil))
	isForgiven := j.forgives(m, c, scope) && (!c.restored || isGosDoing)
	if !isForgiven || c.list != nil && !c.list.same(c.list.old, c.list.new) {
		j.changed[m] = true
	}
	if violated {
		j.undecided = j.undecided || j.lost(m) == flawedEquality
		j.record(m, map[bool]verdict{true: forgiven, false: refused}[isForgiven])
	}
}

// scope returns the struct whose fields a mark's condition names.
func (c change) scope(m *mark) *change {
	switch {
	case m.readsOwnFields:
		return &c
	case m.when != nil && m.when.isOuter:
		return c.holder.holder
	}
	return c.holder
}

func (c change) breaks(m *mark) bool {
	return m.when.holds(c.scope(m).node, c.scope(m).new) && c.violates(m)
}

func (c change) violates(m *mark) bool {
	set := c.new != nil
	switch {
	case m.is("required") && m.option:
		return !m.counts(c.node, c.new)
	case m.is("conflictsWith"):
		return !c.isBlank(c.new) && !c.sibling(m).isBlank(c.sibling(m).new)
	case m.is("required", "forbidden"):
		return set != m.is("required")
	case m.is("member"):
		tag := c.holder.member(m.fields[0])
		selected := tag.hasOneOf(tag.new, m.values)
		return set && !selected || !set && selected && !m.option
	case !set || m.is("discriminator"):
		return false
	case m.compares():
		other := c.sibling(m)
		_, parses := order(m.as, c.new, c.new)
		return other.new != nil && !m.inOrder(c.kind, c.new, other.new) || m.as != text && !parses
	case m.relates():
		return !m.meetsRelation(c.node, c.new, c.holder.node, c.holder.new)
	case m.over == "keys":
		return len(c.badKeys(m)) > 0
	case m.over == "some":
		return !slices.ContainsFunc(items(c.new), func(item any) bool { return m.picks(c.element, item) && m.admits(c.element, item) })
	}
	return (m.countsEntries(c.node) || m.picks(c.node, c.new)) && !m.admits(c.node, c.new)
}

func (c change) badKeys(m *mark) []string {
	return slices.DeleteFunc(keys(c.new), func(key string) bool { return !m.picks(&node{kind: text}, key) || m.admits(&node{kind: text}, key) })
}

// forgives reports whether a violation would be forgiven. Scope is the struct that the mark's condition reads.
func (j *judge) forgives(m *mark, c change, scope *change) bool {
	how := comparison{asStored: j.lost(m) == comparedAsStored, inOrder: j.lost(m) == comparedInOrder}
	// A condition inside an item shares the item's fate.
	hasOuterCondition := m.when != nil && scope.list == nil
	switch {
	case j.lost(m) == unguarded, j.lost(m) == orderNotChecked && c.isOnlyReordered(c.old, c.new):
		return j.serverForgives(c.anchor(m, scope), true)
	case j.lost(m) == comparedWhole && !reflect.DeepEqual(c.old, c.new):
		return false
	case j.lost(m) == itemsTogether && !reflect.DeepEqual(scope.old, scope.new):
		return false
	case m.noGuard, c.list != nil && !c.list.ratchetItems && !hasOuterCondition:
		anchor := c.anchor(m, scope)
		return j.serverForgives(anchor, anchor.hasPlainRule() && !c.breaksKeyword(m))
	case how.asStored && c.restored, hasOuterCondition && !how.sameCondition(m.when, scope):
		return false
	case c.list == nil:
		return how.sameValueInputs(m, c)
	case !c.list.ratchetItems:
		return how.sameEntries(m, c.node, c.list.node, c.list.old, c.list.new)
	}
	how.raw = sharedKeys
	onlyReordered := comparison{asStored: true, anyOrder: true, raw: sharedKeys}
	return how.has(c.list.node, c.list.old, c.item) ||
		!how.asStored && !m.dependsOnOrder(c.node, c.node) && onlyReordered.has(c.list.node, c.list.old, c.item)
}

// sameEntries reports whether a list, or something in it, is unchanged for a mark on the entries at or below that.
func (how comparison) sameEntries(m *mark, on, n *node, a, b any) bool {
	switch {
	case n == on && m.is("rule") && m.over == "":
		return how.sameInputs(m, on, a, b)
	case n == on && m.countsEntries(n):
		return how.sameCounted(m, n, a, b)
	case n != on && n.kind.isList():
		how.inItem = true
		return how.sameItems(n, a, b, m.dependsOnOrder(on, n), func(x, y any) bool { return how.sameEntries(m, on, n.element, x, y) })
	}
	return how.equal(n, a, b)
}

func (how comparison) sameCondition(when *condition, scope *change) bool {
	if when.probe != nil {
		return how.sameInputs(&mark{probes: []probe{when.probe}}, scope.node, scope.old, scope.new)
	}
	f := scope.member(when.field)
	if when.test == "" && f.kind != boolean && !f.zeroIsUnset() {
		return !f.canBeUnset() && !f.nullable || how.samePresence(f.node, f.old, f.new)
	}
	if when.test == "" && f.kind != boolean && f.canBeUnset() {
		return f.isBlank(f.old) == f.isBlank(f.new)
	}
	return how.equal(f.node, f.old, f.new)
}

// sameValueInputs reports whether the inputs of a mark outside any atomic list are unchanged, its condition aside.
func (how comparison) sameValueInputs(m *mark, c change) bool {
	sameSibling := func() bool {
		sibling := c.sibling(m)
		return how.equal(sibling.node, sibling.old, sibling.new)
	}
	switch {
	case !c.stored:
		return false
	case m.is("required") && m.option:
		return !m.counts(c.node, c.old)
	case m.is("conflictsWith"):
		return !c.isBlank(c.old) && !c.sibling(m).isBlank(c.sibling(m).old)
	case m.readsPresence():
		return how.samePresence(c.node, c.old, c.new) && (!m.is("member") || sameSibling())
	case m.compares():
		return how.equal(c.node, c.old, c.new) && sameSibling()
	case m.over == "keys":
		return !slices.ContainsFunc(c.badKeys(m), func(key string) bool { return entries(c.old)[key] == nil })
	// A condition makes the field one of several inputs, so its zero equals its absence.
	case c.old == nil && (c.existed() || m.when != nil && !m.readsOwnFields && c.name != ""):
		return how.equal(c.node, nil, c.new)
	case c.old == nil:
		return false
	case m.over == "some":
		return how.sameItems(c.node, c.old, c.new, false, func(a, b any) bool {
			return how.equal(c.element, a, b) || m.is("rule") && how.sameInputs(m, c.element, a, b)
		})
	case m.is("size") && c.element != nil && c.element.kind.isScalar() && c.breaksKeyword(m):
		// The server forgives only the very same value. If Go can rewrite that, a keyword was the wrong choice.
		return how.equal(c.node, c.old, c.new) || !how.asStored && c.correlatesEqual(c.old, c.new)
	case m.countsEntries(c.node):
		return how.sameCounted(m, c.node, c.old, c.new)
	case m.countsFields():
		return !slices.ContainsFunc(c.counted(m), func(f *node) bool {
			old, v := entries(c.old)[f.name], entries(c.new)[f.name]
			return m.option && m.counts(f, old) != m.counts(f, v) || !m.option && !how.samePresence(f, old, v)
		})
	case m.is("rule"):
		return how.sameInputs(m, c.node, c.old, c.new)
	}
	return how.equal(c.node, c.old, c.new)
}
