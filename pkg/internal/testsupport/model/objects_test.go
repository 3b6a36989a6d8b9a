package model

import (
	"maps"
	"math/rand/v2"
	"slices"
)

// dice makes the random choices.
type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// several returns up to count different choices.
func several[T any](d dice, count int, choices []T) []T {
	var chosen []T
	for _, i := range d.Perm(len(choices))[:min(count, len(choices))] {
		chosen = append(chosen, choices[i])
	}
	return chosen
}

// The pools are small so that values often meet. They hold zeros, several spellings, and what does not parse.
var (
	pools = map[kind][]any{
		text:           {"", "a", "b", "ab", "A", "it's é"},
		integer:        {0, 1, 2, 3, 7},
		float:          {0.0, 0.5, 1.0, 2.5},
		boolean:        {false, true},
		intOrString:    {0, 1, 7, 65, "1", "A", "auto", "50%", "150%"},
		quantity:       {"0", 0, "500m", "0.5", 1, "1", "2Gi", "2048Mi", "1e1.5"},
		duration:       {"0s", "0", "90s", "1m30s", "2h", "120m", "2h0m0s", "1d"},
		timestamp:      {"2024-01-01T00:00:00Z", "2024-01-01T01:00:00+01:00", "2024-01-01T00:00:00.5Z", "2025-06-01T00:00:00Z"},
		unknownContent: {object{"any": 1}, object{"any": object{"thing": nil}}},
	}
	formatted = []any{"a.b", "a/b", "1a", "10.0.0.1", "::1", "10.0.0.0/8", "5m", "https://a.b/c", "oci://a"}
	keyPool   = []string{"a", "b", "ab", "A.b"}
)

// maxEntries is the stock bound on lists and maps, which objects always meet.
const maxEntries = 4

func (d dice) fieldValue(f *node) any {
	if !f.required && d.chance(map[bool]int{true: 12, false: 30}[f.kind >= structure]) {
		return nil
	}
	return d.value(f)
}

func (d dice) value(n *node) any {
	switch {
	case n.kind == structure:
		fields := object{}
		for _, f := range n.fields {
			d.set(fields, f, d.fieldValue(f))
		}
		return fields
	case n.element != nil:
		container := map[bool]any{true: object{}, false: []any{}}[n.kind == dictionary]
		for range pick(d, 0, 1, 1, 2, 2, 3) {
			container = d.grown(n, container)
		}
		return container
	case n.kind == text && slices.ContainsFunc(n.marks, func(m *mark) bool { return m.is("format") }) && d.chance(60):
		return pick(d, formatted...)
	}
	return pick(d, pools[n.kind]...)
}

func (d dice) set(fields object, f *node, v any) {
	if fields[f.name] = v; v == nil && (!f.nullable || d.chance(40)) {
		delete(fields, f.name)
	}
}

// grown returns a list or map with one more entry, unless that would break a stock rule.
func (d dice) grown(n *node, v any) any {
	entry := d.value(n.element)
	switch n.kind {
	case dictionary:
		values := maps.Clone(entries(v))
		values[pick(d, keyPool...)] = entry
		return values
	case mapList:
		if entries(entry)[listKey] = pick(d, keyPool...); itemWithKey(v, entry) != nil {
			return v
		}
	case setList:
		if slices.Contains(items(v), entry) {
			return v
		}
	}
	if len(items(v)) == maxEntries {
		return v
	}
	return append(slices.Clone(items(v)), entry)
}

// edited returns a value with one random edit.
func (d dice) edited(n *node, v any) any {
	list := slices.Clone(items(v))
	switch {
	case v == nil || n.kind < structure:
		return d.value(n)
	case n.kind == structure:
		fields := maps.Clone(entries(v))
		switch f := pick(d, n.fields...); {
		case f.name == listKey:
		case !f.required && fields[f.name] != nil && d.chance(20):
			d.set(fields, f, nil)
		default:
			fields[f.name] = d.edited(f, fields[f.name])
		}
		return fields
	case len(list)+len(entries(v)) == 0 || d.chance(25):
		return d.grown(n, v)
	case n.kind == dictionary:
		values, key := maps.Clone(entries(v)), pick(d, keys(v)...)
		if values[key] = d.edited(n.element, values[key]); d.chance(25) {
			delete(values, key)
		}
		return values
	}
	i := d.IntN(len(list))
	switch {
	case n.kind == setList || d.chance(25):
		return slices.Delete(list, i, i+1)
	case n.kind == atomicList && d.chance(20):
		slices.Reverse(list)
	default:
		list[i] = d.edited(n.element, list[i])
	}
	return list
}

// writes returns a create of each of some objects, and updates of each.
func (d dice) writes(api design, objects int) []write {
	var writes []write
	for range objects {
		old := entries(d.value(api.root))
		edit := func(from object, half string) object {
			changed := maps.Clone(from)
			if changed[half] = d.edited(api.root.field(half), from[half]); d.chance(4) {
				delete(changed, half)
			}
			return changed
		}
		rewritten := entries(api.root.rewritten(api.root.tidied(old, true)))
		writes = append(writes,
			write{new: old},
			write{old: old, new: old, relabeled: true},
			write{old: old, new: rewritten},
			write{old: old, new: edit(rewritten, "spec")},
			write{old: old, new: edit(old, "spec")},
			write{old: old, new: edit(old, "spec")},
			write{old: old, new: edit(edit(old, "spec"), "spec")},
			write{old: old, new: entries(d.value(api.root))},
			write{old: old, new: edit(old, "status"), toStatus: true},
			write{old: old, new: edit(rewritten, "status"), toStatus: true},
		)
	}
	return writes
}
