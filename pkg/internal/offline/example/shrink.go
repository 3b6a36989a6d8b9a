package example

import (
	"context"
	"maps"
	"math"
	"reflect"
	"slices"
)

// shrink takes out of an example all that it can do without.
func (s *search) shrink(ctx context.Context, content fields) fields {
	s.work = 0
	isExample := func(v value) bool { return s.goesOn(ctx) && s.shows(ctx, v.(fields)) }
	for size := math.MaxInt; weight(content) < size; {
		size = weight(content)
		content = shrunk(content, isExample).(fields)
	}
	return content
}

// shrunk returns the smallest form of a value that it finds to pass a test, which the value itself does.
func shrunk(v value, passes func(value) bool) value {
	switch v := v.(type) {
	case fields:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if rest := withField(v, name, absent{}); passes(rest) {
				v = rest
			} else {
				v = withField(v, name, shrunk(v[name], func(inner value) bool { return passes(withField(v, name, inner)) }))
			}
		}
		return v
	case items:
		for i := len(v) - 1; i >= 0; i-- {
			if rest := withItem(v, i, absent{}); passes(rest) {
				v = rest
			} else {
				v = withItem(v, i, shrunk(v[i], func(inner value) bool { return passes(withItem(v, i, inner)) }))
			}
		}
		// Items that must stay equal can only shrink together.
		if len(v) > 1 && !slices.ContainsFunc(v, func(item value) bool { return !reflect.DeepEqual(item, v[0]) }) {
			repeated := func(item value) items { return slices.Repeat(items{item}, len(v)) }
			return repeated(shrunk(v[0], func(item value) bool { return passes(repeated(item)) }))
		}
		return v
	case string:
		return simplest(v, passes, "a", "b")
	case int64:
		return simplest(v, passes, 1, 0, 2, -1)
	}
	return v
}

// simplest returns the first of some plain values that passes a test, or else v.
func simplest[T comparable](v T, passes func(value) bool, plain ...T) T {
	for _, other := range plain {
		if other == v || passes(other) {
			return other
		}
	}
	return v
}
