package model

import (
	"maps"
	"slices"
	"strconv"
)

// The pools are small so that values often meet. They hold zeros, several spellings, and what does not parse.
var (
	unknownContent = []any{
		object{}, object{"size": "small"}, object{"size": "huge"}, object{"other": 1}, object{"size": "small", "other": object{"thing": nil}},
	}
	pools = map[kind][]any{
		text:     {"", "a", "b", "ab", "A", "it's é"},
		integer:  {0, 0, 1, 2, 3, 7, -1, -3},
		unsigned: {0, 1, 2, 3, 7},
		float:    {0.0, 0.5, 1.0, 2.5, -0.5},
		boolean:  {false, true},
		// The server's format: byte refuses an empty string.
		bytes:        {"YQ==", "YWI=", "ab+/", "ab/+"},
		intOrString:  {0, 1, 7, 65, -1, "1", "A", "auto", "50%", "150%"},
		quantity:     {"0", 0, "500m", "0.5", 1, "1", "-1", "2Gi", "2048Mi"},
		duration:     {"0s", "0", "90s", "1m30s", "2h", "120m", "2h0m0s", "-1h"},
		timestamp:    {"2024-01-01T00:00:00Z", "2024-01-01T01:00:00+01:00", "2024-01-01T00:00:00.5Z", "2025-06-01T00:00:00Z"},
		rawExtension: unknownContent,
		anyJSON:      append([]any{1, "a", []any{1, 2}, []any{2, 1}}, unknownContent...),
	}
	unparsable = map[kind][]any{quantity: {"1e1.5"}, duration: {"1d", "9999999h"}}
	formatted  = []any{"a.b", "a/b", "1a", "10.0.0.1", "::1", "10.0.0.0/8", "5m", "https://a.b/c", "oci://a", "010.0.0.1", "10.0.0.0/08", "9999999h",
		"@daily", "0 4 * * 7", "1.2.3", "a.b:80", "03:00"}
	numerals = []any{"0", "2", "+1", "-1", "007", "90s", "1h", "120m", "500m", "2048Mi", "99999999999999999999"}
	keyPool  = []string{"a", "b", "ab", "A.b"}
)

const pastInt32 = 4_000_000_000

// maker makes values.
type maker struct {
	random
	// undecodable allows values that Go cannot decode. One is enough to deny an object its round trip.
	undecodable bool
	// long fills the long lists, which are slow to judge.
	long bool
	// readsText says that a mark nearby reads strings as numbers.
	readsText bool
}

func (k maker) value(n *node) any {
	k.readsText = k.readsText || slices.ContainsFunc(append([]*node{n}, n.children()...), (*node).hasAs)
	switch {
	case n.kind == structure:
		return k.structValue(n)
	case n.element != nil:
		count := pick(k.random, 0, 1, 1, 2, 2, 3, shortBound)
		if n.long && k.long {
			count = longBound - k.IntN(2)
		}
		container := n.empty()
		for tries := 0; length(container) < count && tries < 3*count; tries++ {
			container = k.grown(n, container)
		}
		return container
	case n.kind == text && n.has("format") && k.chance(60):
		return pick(k.random, formatted...)
	case n.kind == text && k.readsText && k.chance(70):
		return pick(k.random, numerals...)
	case n.kind == intOrString && n.has("decodable") && k.chance(30):
		return pastInt32
	case n.hasWideRange() && k.chance(30):
		return pastInt32
	case k.undecodable && unparsable[n.kind] != nil && k.chance(25):
		return pick(k.random, unparsable[n.kind]...)
	}
	return pick(k.random, pools[n.kind]...)
}

func (k maker) structValue(n *node) object {
	fields := object{}
	for _, f := range n.fields {
		absentShare := map[bool]int{true: 15, false: 30}[f.kind >= structure]
		if f.required || f.long || !k.chance(absentShare) {
			fields[f.name] = k.value(f)
		} else {
			k.unset(fields, f)
		}
	}
	if n.keepsUnknown && k.chance(50) {
		fields[unknownField] = k.IntN(2)
	}
	return fields
}

func (k maker) unset(fields object, f *node) {
	if fields[f.name] = nil; !f.nullable || k.chance(40) {
		delete(fields, f.name)
	}
}

// empty returns the least value that is set, or nil if there is none.
func (n *node) empty() any {
	switch {
	case n.kind.isList():
		return []any{}
	case n.kind == timestamp && n.name == "":
		return nil // Go would write a null into the list or map.
	case n.kind.isScalar():
		return zeros[n.kind]
	}
	return object{}
}

// grown returns a list or map with one more entry, unless that would break a stock rule.
func (k maker) grown(n *node, v any) any {
	entry := k.value(n.element)
	if n.kind == dictionary {
		values := maps.Clone(entries(v))
		values[pick(k.random, keyPool...)] = entry
		return values
	}
	if n.long && length(v) > 0 && k.long {
		// Items that are alike take longest to tell apart.
		entry = maps.Clone(entries(items(v)[0]))
	}
	for _, f := range n.element.fields {
		switch {
		// The pool is too small for so many keys.
		case n.long && f.kind == text && f.required:
			entries(entry)[f.name] = "a" + strconv.Itoa(length(v))
		// All its items predate a field that is now required.
		case n.long && k.long && f.has("required"):
			delete(entries(entry), f.name)
		// Items should often share a key, if they have several.
		case f.isKey && length(v) > 0 && k.chance(40):
			entries(entry)[f.name] = entries(items(v)[0])[f.name]
		}
	}
	if list := append(slices.Clone(items(v)), entry); n.long && len(list) <= longBound || n.meetsStockRules(n.defaulted(list)) {
		return list
	}
	return v
}

// edited returns a value with one random edit.
func (k maker) edited(n *node, v any) any {
	list := slices.Clone(items(v))
	switch {
	case v == nil || n.kind < structure:
		return k.value(n)
	case n.kind == structure:
		fields := maps.Clone(entries(v))
		switch f := pick(k.random, n.fields...); {
		case n.keepsUnknown && k.chance(25):
			fields[unknownField] = k.IntN(3)
		case !f.required && fields[f.name] != nil && k.chance(20):
			k.unset(fields, f)
		default:
			fields[f.name] = k.edited(f, fields[f.name])
		}
		return fields
	case length(v) == 0 || k.chance(25):
		return k.grown(n, v)
	case n.kind == dictionary:
		values, key := maps.Clone(entries(v)), pick(k.random, keys(v)...)
		if values[key] = k.edited(n.element, values[key]); k.chance(25) {
			delete(values, key)
		}
		return values
	}
	i := k.IntN(len(list))
	if k.chance(25) {
		return slices.Delete(list, i, i+1)
	}
	if k.chance(25) {
		slices.Reverse(list)
	} else {
		list[i] = k.edited(n.element, list[i])
	}
	return list
}

// reordered returns a value in which some lists have another order.
func (k maker) reordered(n *node, v any) any {
	if list := slices.Clone(items(v)); n.kind.isList() && v != nil {
		for i, item := range list {
			list[i] = k.reordered(n.element, item)
		}
		if n.kind != atomicList || k.chance(30) {
			slices.Reverse(list)
		}
		return list
	}
	if n.kind < structure || v == nil {
		return v
	}
	values := maps.Clone(entries(v))
	for _, key := range keys(v) {
		if child := n.child(key); child != nil {
			values[key] = k.reordered(child, values[key])
		}
	}
	return values
}

// replaced returns a value in which that at the end of a place is replaced. It goes through the first entry of each list
// and map, and adds the structs that are missing.
func replaced(p place, v any, replace func(any) any) any {
	switch n := p[0]; {
	case len(p) == 1:
		return replace(v)
	case n.kind != structure && length(v) == 0:
		return v
	case n.kind.isList():
		list := slices.Clone(items(v))
		if list[0] = replaced(p[1:], list[0], replace); list[0] == nil {
			return list[1:]
		}
		return list
	}
	values, key := object{}, p[1].name
	maps.Copy(values, entries(v))
	if key == "" {
		key = keys(v)[0]
	}
	if values[key] = replaced(p[1:], values[key], replace); values[key] == nil {
		delete(values, key)
	}
	return values
}
