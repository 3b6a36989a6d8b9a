package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// probe is a test in a hand-written rule. Each step says how to get from a value to those inside it, or how to test it.
// One that ends on a field tests only its presence.
type probe []step

type step struct{ form, field string }

// forms has the CEL of each form. SELF is the value, NEXT the rest of the probe, and VAR a new variable.
var forms = map[string]struct {
	cel string
	// inner is what the rest of the probe tests.
	inner        string
	orderMatters bool
}{
	"has":      {cel: "has(SELF.FIELD) && NEXT", inner: "SELF.FIELD"},
	"optMap":   {cel: "SELF.?FIELD.optMap(VAR, NEXT).orValue(false)", inner: "VAR"},
	"hasValue": {cel: "SELF.?FIELD.hasValue() && NEXT", inner: "SELF.FIELD"},
	"orValue":  {cel: "SELF.?FIELD.orValue(0) % 2 == 1"},

	"all":        {cel: "SELF.all(VAR, NEXT)", inner: "VAR"},
	"exists":     {cel: "SELF.exists(VAR, NEXT)", inner: "VAR"},
	"exists_one": {cel: "SELF.exists_one(VAR, NEXT)", inner: "VAR"},
	"filter":     {cel: "SELF.filter(VAR, NEXT).size() == 1", inner: "VAR"},
	"map":        {cel: "true in SELF.map(VAR, NEXT)", inner: "VAR"},
	"index":      {cel: "size(SELF) > 0 && NEXT", inner: "SELF[0]", orderMatters: true},
	"optIndex":   {cel: "SELF[?0].optMap(VAR, NEXT).orValue(false)", inner: "VAR", orderMatters: true},
	"isSorted":   {cel: "SELF.isSorted()", orderMatters: true},
	"join":       {cel: "SELF.join('').startsWith('a')", orderMatters: true},
	"in":         {cel: "'a' in SELF"},

	"keys":   {cel: "SELF.exists(VAR, VAR.startsWith('a'))"},
	"values": {cel: "SELF.all(VAR, NEXT)", inner: "SELF[VAR]"},

	"size":       {cel: "size(SELF) % 2 == 1"},
	"startsWith": {cel: "SELF.startsWith('a')"},
	"odd":        {cel: "SELF % 2 == 1"},
	"above":      {cel: "SELF > 0.75"},
	"true":       {cel: "SELF == true"},
}

// isVisible reports whether CEL can name a field.
func (n *node) isVisible() bool { return n.kind != anyJSON }

// probe returns a random probe, or nil if rules do not read such a value.
func (r random) probe(n *node) probe {
	var choices []string
	var rest probe
	switch {
	case n.kind == structure:
		names := namesOf(n, (*node).isVisible)
		if names == nil {
			return nil
		}
		f := n.field(pick(r, names...))
		if f.kind == integer && r.chance(25) {
			return probe{{"orValue", f.name}}
		}
		if rest = r.probe(f); rest == nil || r.chance(10) {
			return probe{{pick(r, "has", "hasValue"), f.name}}
		}
		return append(probe{{pick(r, "has", "has", "hasValue", "optMap"), f.name}}, rest...)
	case n.kind == dictionary:
		if choices, rest = []string{"size", "in", "keys"}, r.probe(n.element); rest != nil {
			choices = append(choices, "values", "values")
		}
	case n.kind.isList():
		if choices, rest = []string{"size"}, r.probe(n.element); rest != nil {
			choices = append(choices, "size", "all", "exists", "exists_one", "filter", "map", "index", "index", "optIndex")
		}
		choices = append(choices, map[kind][]string{text: {"isSorted", "join", "in"}, integer: {"isSorted", "isSorted"}}[n.element.kind]...)
	default:
		choices = map[kind][]string{text: {"startsWith", "startsWith", "size"}, integer: {"odd"}, unsigned: {"odd"}, float: {"above"}, boolean: {"true"}}[n.kind]
	}
	if choices == nil {
		return nil
	}
	form := pick(r, choices...)
	if forms[form].inner == "" {
		rest = nil
	}
	return append(probe{{form: form}}, rest...)
}

func escaped(name string) string {
	if name == "namespace" || name == "in" {
		return "__" + name + "__"
	}
	return strings.NewReplacer("__", "__underscores__", "-", "__dash__", ".", "__dot__", "/", "__slash__").Replace(name)
}

func (p probe) cel(self string) string {
	if len(p) == 0 {
		return "true"
	}
	form := forms[p[0].form]
	names := strings.NewReplacer("SELF", self, "FIELD", escaped(p[0].field), "VAR", "v"+strconv.Itoa(len(p)))
	return strings.TrimSuffix(strings.Replace(names.Replace(form.cel), "NEXT", p[1:].cel(names.Replace(form.inner)), 1), " && true")
}

// passes says in Go what cel says.
func (p probe) passes(n *node, v any) bool {
	if v == nil || len(p) == 0 {
		return v != nil
	}
	count := func(values []any) int {
		return len(slices.DeleteFunc(slices.Clone(values), func(value any) bool { return !p[1:].passes(n.element, value) }))
	}
	switch list := items(v); p[0].form {
	case "has", "optMap", "hasValue":
		return p[1:].passes(n.field(p[0].field), entries(v)[p[0].field])
	case "orValue":
		number, _ := entries(v)[p[0].field].(int)
		return number%2 == 1
	case "all":
		return count(list) == len(list)
	case "exists", "map":
		return count(list) > 0
	case "exists_one", "filter":
		return count(list) == 1
	case "index", "optIndex":
		return len(list) > 0 && count(list[:1]) == 1
	case "isSorted":
		return slices.IsSortedFunc(list, func(a, b any) int {
			if n.element.kind == text {
				return cmp.Compare(a.(string), b.(string))
			}
			return cmp.Compare(a.(int), b.(int))
		})
	case "join":
		return strings.HasPrefix(fmt.Sprint(list...), "a")
	case "in":
		return slices.Contains(list, "a") || entries(v)["a"] != nil
	case "keys":
		return slices.ContainsFunc(keys(v), func(key string) bool { return strings.HasPrefix(key, "a") })
	case "values":
		return count(slices.Collect(maps.Values(entries(v)))) == length(v)
	case "size":
		return length(v)%2 == 1
	case "startsWith":
		return strings.HasPrefix(v.(string), "a")
	case "odd":
		return v.(int)%2 == 1
	case "above":
		return v.(float64) > 0.75
	}
	return v == true
}

// route returns the node of each step, as far as the fields that the probe names are there.
func (p probe) route(n *node) []*node {
	if len(p) == 0 || n == nil || p[0].field != "" && n.field(p[0].field) == nil {
		return nil
	}
	return append([]*node{n}, p[1:].route(n.child(p[0].field))...)
}

// dependsOnOrder reports whether a mark on one node can depend on the order of a list at or below another.
func (m *mark) dependsOnOrder(on, below *node) bool {
	probes := m.probes
	if m.countsEntries(on) {
		probes = m.entryProbes(on)
	}
	return slices.ContainsFunc(probes, func(p probe) bool {
		for i, n := range p.route(on) {
			if forms[p[i].form].orderMatters && below.contains(func(other *node) bool { return other == n }) {
				return true
			}
		}
		return false
	})
}

// sameInputs reports whether all that a hand-written rule reads is unchanged.
func (how comparison) sameInputs(m *mark, on *node, a, b any) bool {
	var same func(how comparison, p probe, n *node, a, b any) bool
	same = func(how comparison, p probe, n *node, a, b any) bool {
		if len(p) == 0 {
			return true
		}
		sameElement := func(x, y any) bool {
			inner := how
			inner.inOrder = how.inOrder || n.kind.in(setList, mapList) && m.dependsOnOrder(on, n)
			if inner.inItem = how.inItem || n.kind.isList(); len(p) == 1 {
				return how.equal(n.element, x, y)
			}
			return same(inner, p[1:], n.element, x, y)
		}
		switch form := p[0].form; {
		case n.kind == structure:
			f := n.field(p[0].field)
			x, y := entries(n.filled(a))[f.name], entries(n.filled(b))[f.name]
			if form == "orValue" {
				return how.equal(f, x, y)
			}
			return how.samePresence(f, x, y) && same(how, p[1:], f, x, y)
		case form == "size":
			return length(a) == length(b)
		case form == "values":
			return maps.EqualFunc(entries(a), entries(b), sameElement)
		case n.kind == dictionary:
			return slices.Equal(keys(a), keys(b))
		case n.kind.isList():
			return how.sameItems(n, a, b, m.dependsOnOrder(on, n), sameElement)
		}
		return how.equal(n, a, b)
	}
	return !slices.ContainsFunc(m.probes, func(p probe) bool { return !same(how, p, on, a, b) })
}
