package model

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
)

// comparison is a meaning of "equal". Its zero means equal after a round trip through the Go types.
type comparison struct {
	// asStored compares values as the server holds them.
	asStored bool
	// anyOrder leaves out the order of set and map lists.
	anyOrder bool
	raw      rawComparison
	// emptyIsUnset is for update markers, to which an empty list or map is an absent one, whatever Go writes back.
	emptyIsUnset bool
	// inOrder takes a reordering for a change, even where no constraint can depend on the order.
	inOrder bool
	// inItem is for what a rule reads in the items of a list, where a field's zero counts as unset.
	inItem bool
}

// rawComparison says how much of a RawExtension is compared.
type rawComparison int

const (
	allContent rawComparison = iota
	// sharedKeys is the server's ==: the number of keys, and the values of those that both sides have.
	sharedKeys
	noContent
)

// same reports whether two values are equal after a round trip through the Go types.
func (n *node) same(a, b any) bool { return comparison{}.equal(n, a, b) }

// likeAbsent reports whether a value is absent, or the zero of a non-pointer field.
func (n *node) likeAbsent(v any) bool { return n.same(v, nil) }

// isOnlyReordered reports whether two values are equal as stored, but for the order of set and map lists.
func (n *node) isOnlyReordered(a, b any) bool {
	return comparison{asStored: true, anyOrder: true}.equal(n, a, b)
}

func (how comparison) equal(n *node, a, b any) bool {
	if !how.asStored && n.omitzero && n.kind == structure && (a == nil || b == nil || n.isZero(a) && n.isZero(b)) {
		return n.isZero(a) && n.isZero(b)
	}
	if !how.asStored && n.kind == timestamp && n.name != "" {
		a, b = cmp.Or(a, zeros[timestamp]), cmp.Or(b, zeros[timestamp])
	}
	if !how.asStored && (how.emptyIsUnset || !n.keepsEmpty()) {
		a, b = n.orZero(a), n.orZero(b)
	}
	equalEntries := func(x, y any) bool { return how.equal(n.element, x, y) }
	switch {
	case a == nil || b == nil:
		return a == nil && b == nil
	case n.kind == structure:
		if how.asStored && (!slices.Equal(keys(a), keys(b)) || entries(a)[unknownField] != entries(b)[unknownField]) {
			return false
		}
		return !slices.ContainsFunc(n.fields, func(f *node) bool { return !how.equal(f, entries(a)[f.name], entries(b)[f.name]) })
	case n.kind == dictionary, n.kind == mapList && how.anyOrder:
		return maps.EqualFunc(n.byKey(a), n.byKey(b), equalEntries)
	case n.kind == setList && how.anyOrder:
		return length(a) == length(b) && how.hasAll(n, a, b) && how.hasAll(n, b, a)
	case n.kind.isList():
		return slices.EqualFunc(items(a), items(b), equalEntries)
	case n.kind == rawExtension && how.raw != allContent:
		return how.raw == noContent || length(a) == length(b) && !slices.ContainsFunc(keys(a), func(key string) bool {
			other, shared := entries(b)[key]
			return shared && !reflect.DeepEqual(entries(a)[key], other)
		})
	case n.kind.isOrdered() && !how.asStored:
		if sign, bothParse := order(n.kind, a, b); bothParse {
			return sign == 0
		}
	}
	return reflect.DeepEqual(a, b)
}

// hasAll reports whether a list has an item that is equal to each wanted one.
func (how comparison) hasAll(n *node, list, wanted any) bool {
	return !slices.ContainsFunc(items(wanted), func(item any) bool { return !how.has(n, list, item) })
}

func (how comparison) has(n *node, list, item any) bool {
	return slices.ContainsFunc(items(list), func(other any) bool { return how.equal(n.element, item, other) })
}

// orZero returns a value, or the zero that its absence equals. With a default, a field's zero is a value of its own.
func (n *node) orZero(v any) any {
	switch {
	case v != nil || n.pointer:
		return v
	case n.kind == structure:
		return n.goForm()
	case n.defaultValue != nil || n.kind.in(rawExtension, anyJSON):
		return nil
	}
	return n.empty()
}

// isZero reports whether a value decodes to the zero of its Go type.
func (n *node) isZero(v any) bool {
	switch {
	case v == nil || n.pointer:
		return v == nil
	case n.kind == structure:
		return !slices.ContainsFunc(n.fields, func(f *node) bool {
			return !f.isZero(entries(v)[f.name]) || f.isKeptByInlinedPointer() && entries(v)[f.name] != nil
		})
	case n.element != nil:
		return length(v) == 0 && !n.keepsEmpty()
	}
	return zeros[n.kind] != nil && n.same(v, zeros[n.kind])
}

// samePresence reports whether a field is unchanged, from a to b, for a constraint that reads only whether it is set.
func (how comparison) samePresence(n *node, a, b any) bool {
	isBlank := n.likeAbsent
	if n.kind == structure && n.writesZero() && namesOf(n, func(f *node) bool { return f.nullable }) == nil {
		isBlank = n.isGoForm
	}
	switch {
	case how.asStored:
		return (a == nil) == (b == nil)
	case n.defaultValue != nil:
		return (a == nil) == (b == nil) || isBlank(a) && isBlank(b)
	case how.inItem:
		return isBlank(a) == isBlank(b)
	case n.inlined == inlinedPointer && n.writesZero() && a != nil && b == nil:
		return false
	}
	return n.isBlank(a) == n.isBlank(b)
}

// isGoForm reports whether a struct has nothing that Go and the server would not put into an absent one.
func (n *node) isGoForm(v any) bool {
	form := entries(n.goForm())
	return !slices.ContainsFunc(keys(v), func(name string) bool {
		switch f, value := n.field(name), entries(v)[name]; {
		case value == nil:
			return false
		case form[name] == nil:
			return true
		case f.kind == structure && f.writesZero():
			return !f.isGoForm(value)
		// A guard does not look into a default for what its rule does not read.
		case f.kind == structure && f.defaultValue != nil:
			return false
		default:
			return !f.same(value, form[name])
		}
	})
}

// sameItems reports whether a list is unchanged for a constraint that reads something of each item.
func (how comparison) sameItems(n *node, a, b any, orderMatters bool, sameItem func(a, b any) bool) bool {
	return slices.EqualFunc(items(a), items(b), sameItem) || !orderMatters && !how.asStored && !how.inOrder && n.isOnlyReordered(a, b)
}
