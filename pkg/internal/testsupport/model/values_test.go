package model

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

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

func length(v any) int {
	s, _ := v.(string)
	return utf8.RuneCountInString(s) + len(items(v)) + len(entries(v))
}

// keyOf returns what identifies an item of a listType=map list.
func (n *node) keyOf(item any) string {
	var key []any
	for _, f := range n.element.fields {
		if f.isKey {
			key = append(key, entries(item)[f.name])
		}
	}
	return fmt.Sprintf("%#v", key)
}

// byKey returns the entries of a map or of a listType=map list.
func (n *node) byKey(v any) object {
	if n.kind != mapList {
		return entries(v)
	}
	keyed := object{}
	for _, item := range items(v) {
		keyed[n.keyOf(item)] = item
	}
	return keyed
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
		case integer:
			number, err := strconv.Atoi(v)
			return float64(number), err == nil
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
	if k == byteOrder {
		return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)), true
	}
	x, parsesA := magnitude(k, a)
	y, parsesB := magnitude(k, b)
	return cmp.Compare(x, y), parsesA && parsesB
}

var zeros = map[kind]any{text: "", integer: 0, unsigned: 0, float: 0.0, boolean: false, intOrString: 0, quantity: "0", duration: "0s", timestamp: "0001-01-01T00:00:00Z"}

// unknownField is the one field that objects have and their Go types lack.
const unknownField = "extra"

// pruned returns a copy of a value without the fields and nulls that the server drops.
func (n *node) pruned(v any) any { return n.decoded(v, false) }

// defaulted returns a copy of a value as the server holds it.
func (n *node) defaulted(v any) any { return n.decoded(v, true) }

func (n *node) decoded(v any, defaults bool) any {
	if v == nil && defaults {
		v = n.defaultValue
	}
	switch whole, isInt := v.(int); {
	case v == nil:
		return nil
	case n.kind == float && isInt:
		return float64(whole)
	case n.kind == structure:
		fields := object{}
		for _, f := range n.fields {
			given, present := entries(v)[f.name]
			if value := f.decoded(given, defaults); value != nil || present && f.nullable {
				fields[f.name] = value
			}
		}
		if unknown := entries(v)[unknownField]; unknown != nil && n.keepsUnknown {
			fields[unknownField] = unknown
		}
		return fields
	case n.kind == dictionary:
		values := object{}
		for key, value := range entries(v) {
			values[key] = n.element.decoded(value, defaults)
		}
		return values
	case n.kind.isList():
		list := []any{}
		for _, item := range items(v) {
			list = append(list, n.element.decoded(item, defaults))
		}
		return list
	}
	return v
}

// goForm returns what a struct holds once Go has written its zero, and the server has added the defaults.
func (n *node) goForm() any {
	fields := object{}
	for _, f := range n.fields {
		if f.writesZero() && f.inlined != inlinedPointer {
			if fields[f.name] = zeros[f.kind]; f.kind == structure {
				fields[f.name] = f.goForm()
			}
		}
	}
	return n.defaulted(fields)
}

// fieldsThatGoWrites counts the fields that a struct's zero is stored with. One with no more is not being created.
func (n *node) fieldsThatGoWrites() int {
	form := entries(n.goForm())
	return len(form) + len(namesOf(n, func(f *node) bool {
		return f.nullable && !f.omitempty && !f.omitzero && f.inlined != inlinedPointer && form[f.name] == nil
	}))
}

// filled returns a value, or Go's form of an absent struct that Go writes back.
func (n *node) filled(v any) any {
	if v == nil && n.kind == structure && n.writesZero() {
		return n.goForm()
	}
	return v
}

// everywhere reports whether a test holds for a value and for all that is set inside it.
func (n *node) everywhere(v any, test func(*node, any) bool) bool {
	if v == nil {
		return true
	}
	holds := test(n, v)
	for _, f := range n.fields {
		holds = holds && f.everywhere(entries(v)[f.name], test)
	}
	if n.element != nil {
		for _, entry := range slices.AppendSeq(slices.Clone(items(v)), maps.Values(entries(v))) {
			holds = holds && n.element.everywhere(entry, test)
		}
	}
	return holds
}

// meetsStockRules reports whether a value passes the checks that come from no mark, which the model does not judge.
func (n *node) meetsStockRules(v any) bool {
	switch list := items(v); n.kind {
	case unsigned:
		return v.(int) <= math.MaxInt32 || n.hasWideRange()
	case structure:
		return !slices.ContainsFunc(n.fields, func(f *node) bool { return f.required && entries(v)[f.name] == nil })
	case mapList:
		if len(n.byKey(v)) < len(list) {
			return false
		}
	case setList:
		for i, item := range list {
			if n.element.isAmong(item, list[:i]) {
				return false
			}
		}
	}
	return n.element == nil || length(v) <= n.bound()
}

const wideMax = math.MaxUint32

// hasWideRange reports whether a +cel:range admits integers that the stock format does not.
func (n *node) hasWideRange() bool {
	return slices.ContainsFunc(n.marks, func(m *mark) bool { return m.max == wideMax })
}
