package model

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Values are decoded JSON. Nil stands for an absent value and for null.
type object = map[string]any

func entries(v any) object {
	o, _ := v.(object)
	return o
}

func items(v any) []any {
	list, _ := v.([]any)
	return list
}

func keys(v any) []string { return slices.Sorted(maps.Keys(entries(v))) }

// itemWithKey returns the item of a listType=map list that has the key of the given one.
func itemWithKey(list, like any) any {
	for _, item := range items(list) {
		if entries(item)[listKey] == entries(like)[listKey] {
			return item
		}
	}
	return nil
}

// magnitude returns the number behind a value of an ordered kind, unless it does not parse.
func magnitude(k kind, v any) (float64, bool) {
	switch v := v.(type) {
	case int:
		return float64(v), k != intOrString
	case float64:
		return v, true
	case string:
		switch k {
		case quantity:
			q, err := resource.ParseQuantity(v)
			return float64(q.MilliValue()) / 1000, err == nil
		case duration:
			d, err := time.ParseDuration(v)
			return d.Seconds(), err == nil
		case timestamp:
			t, err := time.Parse(time.RFC3339, v)
			return float64(t.Unix()), err == nil
		}
	}
	return 0, false
}

func order(k kind, a, b any) (int, bool) {
	x, parsesA := magnitude(k, a)
	y, parsesB := magnitude(k, b)
	return cmp.Compare(x, y), parsesA && parsesB
}

var zeros = map[kind]any{text: "", integer: 0, float: 0.0, boolean: false, intOrString: 0, quantity: "0", duration: "0s"}

// fieldOf returns a field of a struct. An absent non-pointer struct comes back from Go as {}, and so with its defaults.
func (n *node) fieldOf(v any, name string) any {
	if v == nil && !n.pointer {
		return n.field(name).defaultValue
	}
	return entries(v)[name]
}

// decoded returns what a Go program sees in a value, in a form that reflect.DeepEqual can compare.
func (n *node) decoded(v any) any {
	if v == nil && n.pointer {
		return nil
	}
	switch n.kind {
	case structure:
		fields := object{}
		for _, f := range n.fields {
			fields[f.name] = f.decoded(n.fieldOf(v, f.name))
		}
		return fields
	case dictionary:
		values := object{}
		for key, value := range entries(v) {
			values[key] = n.element.decoded(value)
		}
		return values
	case mapList:
		byKey := map[any]any{}
		for _, item := range items(v) {
			byKey[entries(item)[listKey]] = n.element.decoded(item)
		}
		return byKey
	case atomicList, setList:
		var list []any
		for _, item := range items(v) {
			list = append(list, n.element.decoded(item))
		}
		return list
	}
	if v == nil {
		v = zeros[n.kind]
	}
	if number, parses := magnitude(n.kind, v); parses {
		return number
	}
	return v
}

// same reports whether two values are equal after a round trip through the Go types.
func (n *node) same(a, b any) bool { return reflect.DeepEqual(n.decoded(a), n.decoded(b)) }

// likeAbsent reports whether a value is absent, or the zero of a non-pointer field.
func (n *node) likeAbsent(v any) bool { return n.same(v, nil) }

func (n *node) samePresence(a, b any) bool { return (a == nil) == (b == nil) || n.same(a, b) }

// writesZero reports whether Go writes the field even when it is zero.
func (n *node) writesZero() bool {
	return !n.pointer && (!n.omitempty || n.kind.in(intOrString, quantity, duration, structure))
}

// mapped returns a copy of a container, with its children converted. Fields that become nil are left out.
func (n *node) mapped(v any, convert func(*node, any) any) any {
	switch {
	case v == nil:
		return nil
	case n.kind == structure:
		fields := object{}
		for _, f := range n.fields {
			if value := convert(f, entries(v)[f.name]); value != nil {
				fields[f.name] = value
			}
		}
		return fields
	case n.kind == dictionary:
		values := object{}
		for key, value := range entries(v) {
			values[key] = convert(n.element, value)
		}
		return values
	case n.kind.isList():
		list := []any{}
		for _, item := range items(v) {
			list = append(list, convert(n.element, item))
		}
		return list
	}
	return v
}

// rewritten returns what a controller writes back after reading a value.
func (n *node) rewritten(v any) any {
	if n.name != "" && n.likeAbsent(v) && !n.writesZero() {
		return nil
	}
	if v == nil {
		if v = zeros[n.kind]; n.kind == structure {
			v = object{}
		}
	}
	number, parses := magnitude(n.kind, v)
	switch {
	case parses && n.kind == quantity:
		return resource.NewMilliQuantity(int64(number*1000), resource.BinarySI).String()
	case parses && n.kind == duration:
		return (time.Duration(number) * time.Second).String()
	case parses && n.kind == timestamp:
		return time.Unix(int64(number), 0).UTC().Format(time.RFC3339)
	}
	return n.mapped(v, (*node).rewritten)
}

// tidied returns a copy of a value as the server holds it: without unknown fields, and with defaults if asked.
func (n *node) tidied(v any, defaults bool) any {
	if v == nil && defaults {
		return n.defaultValue
	}
	tidy := n.mapped(v, func(child *node, value any) any { return child.tidied(value, defaults) })
	for _, f := range n.fields {
		if value, present := entries(v)[f.name]; present && value == nil && f.nullable {
			entries(tidy)[f.name] = nil
		}
	}
	return tidy
}
