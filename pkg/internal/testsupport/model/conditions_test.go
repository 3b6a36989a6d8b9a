package model

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// addWrittenCondition gives a mark an if= that reads a field of its scope, or the where= that says the same of an item.
func (r random) addWrittenCondition(m *mark, p place, f *node) {
	m.when = &condition{field: f.name, test: "if", probe: r.probe(&node{kind: structure, fields: []*node{f}})}
	inItem := len(p) > 3 && p.node().name != "" && p[len(p)-2].name == "" && p[len(p)-3].name != "" && !m.readsOwnFields
	if inItem && m.where == nil && m.over == "" && !m.countsEntries(p.node()) && r.chance(70) {
		m.when.test, m.raised = "where", 1
	}
}

// addOuterCondition gives a mark in the item of a map list an if= about the struct that holds the list, if it is in one.
func (r random) addOuterCondition(m *mark, p place) bool {
	if len(p) < 5 || p[len(p)-3].kind != mapList || p[len(p)-3].name == "" || p.isBelow(atomicList, setList) || m.isUpdate() || m.readsOwnFields || m.where != nil {
		return false
	}
	outer := p[len(p)-4]
	names := namesOf(outer, func(f *node) bool { return !slices.Contains(p, f) && f.isVisible() })
	if names == nil {
		return false
	}
	f := outer.field(pick(r, names...))
	m.when, m.raised = &condition{field: f.name, test: "if", isOuter: true, probe: r.probe(&node{kind: structure, fields: []*node{f}})}, 1
	return true
}

// conditions returns a mark's own, and that of its one conditional edge.
func (m *mark) conditions() []*condition {
	return slices.DeleteFunc([]*condition{m.when, m.shortcut.when}, func(c *condition) bool { return c == nil })
}

// addWhere may give a mark on a node a where=. The subject is what the mark constrains: the node, its items or its keys.
func (r random) addWhere(m *mark, n, subject *node) {
	switch {
	case m.is("rule", "decodable") || m.max == wideMax || !r.chance(35):
	case m.countsEntries(n):
		m.where = r.probe(n.element)
	case subject.name == "" && subject.kind.isScalar():
		m.where = r.probe(subject)
	}
	// No item could meet both, and such a rule reads nothing.
	if m.is("notPrefix") && m.over == "some" && m.where != nil && strings.Contains(m.where.cel("self"), "startsWith") {
		m.where = nil
	}
}

// fillRelation makes a mark read another field of the struct above: a bound for size, or the target of refersTo.
func (r random) fillRelation(m *mark, p place) bool {
	n, holder := p.node(), p.holder()
	for _, f := range several(r, len(holder.fields), holder.fields) {
		var reads probe
		switch names := namesOf(cmp.Or(f.element, &node{}), func(g *node) bool { return g.kind == n.kind }); {
		case slices.Contains(p, f):
		case m.is("size") && n.kind != text && n.element == nil:
		case m.is("size") && f.element != nil:
			reads = probe{{form: "size"}}
		case m.is("size") && f.kind.in(integer, unsigned, float):
			reads = probe{{form: "value"}}
		case m.is("size"), !n.kind.in(text, integer, intOrString, quantity):
		case f.kind == n.kind:
			reads = probe{{form: "value"}}
		case f.kind == dictionary && n.kind == text:
			reads = probe{{form: "keys"}}
		case f.kind.isList() && f.element.kind == n.kind:
			reads = probe{{form: "all"}, {form: "value"}}
		case f.kind.isList() && names != nil:
			reads = probe{{form: "all"}, {"has", pick(r, names...)}, {form: "value"}}
		}
		if reads != nil {
			m.when, m.option = &condition{field: f.name, test: "relates", probe: append(probe{{"has", f.name}}, reads...)}, r.chance(50)
			return true
		}
	}
	return false
}

// meetsRelation reports whether a set value meets a mark that relates it to a field of a struct. For size, the mark's
// option makes that the lower bound.
func (m *mark) meetsRelation(n *node, v any, holder *node, fields any) bool {
	f, other := holder.field(m.when.field), entries(fields)[m.when.field]
	if m.is("size") {
		sign, _ := order(float, length(v), amount(f, other))
		return other == nil || sign == 0 || sign > 0 == m.option
	}
	switch steps := m.when.probe; {
	case !n.required && n.isBlank(v):
		return true
	case f.kind == dictionary:
		return entries(other)[v.(string)] != nil
	case !f.kind.isList():
		return f.hasOneOf(other, []any{v})
	case len(steps) == 3:
		return n.isAmong(v, items(other))
	default:
		return slices.ContainsFunc(items(other), func(item any) bool {
			return f.element.field(steps[2].field).hasOneOf(entries(item)[steps[2].field], []any{v})
		})
	}
}

func (m *mark) relationArguments() (value string, named []string) {
	if m.is("size") {
		return "", []string{map[bool]string{true: "min=", false: "max="}[m.option] + m.when.field}
	}
	if steps := m.when.probe; len(steps) == 4 {
		return m.when.field + "." + steps[2].field, nil
	}
	return m.when.field, nil
}

func (c *condition) arguments() []string {
	switch {
	case c == nil || c.test == "relates":
		return nil
	case c.probe != nil:
		return []string{c.test + "=" + strconv.Quote(c.probe.cel("self"))}
	case c.test == "":
		return []string{"when=" + c.field}
	}
	return []string{"when=" + c.field, c.test + "=" + literalList(c.values)}
}

// amount returns a number, or the length of a list or map. It is 0 for what is unset.
func amount(n *node, v any) float64 {
	if n.element != nil {
		return float64(length(v))
	}
	number, _ := magnitude(n.kind, v)
	return number
}

// picks reports whether a mark's where= lets a value count.
func (m *mark) picks(n *node, v any) bool { return m.where == nil || m.where.isMet(n, v) }

// picked returns the entries of a list or map that count.
func (m *mark) picked(n *node, v any) []any {
	all := slices.AppendSeq(slices.Clone(items(v)), maps.Values(entries(v)))
	return slices.DeleteFunc(all, func(entry any) bool { return !m.picks(n.element, entry) })
}

// entryProbes returns probes of a list or map that read what a mark reads in each entry, beyond what unique and
// uniqueBy compare.
func (m *mark) entryProbes(n *node) []probe {
	each := probe{{form: map[bool]string{true: "values", false: "all"}[n.kind == dictionary]}}
	var probes []probe
	if m.where != nil {
		probes = append(probes, slices.Concat(each, m.where))
	}
	if term := n.element; m.is("sum") {
		if m.fields != nil {
			each, term = append(each, step{"has", m.fields[0]}), term.field(m.fields[0])
		}
		probes = append(probes, append(each, step{form: map[bool]string{true: "size", false: "value"}[term.element != nil]}))
	}
	return probes
}

// sameCounted reports whether a list or map is unchanged for a mark that counts its entries.
func (how comparison) sameCounted(m *mark, n *node, a, b any) bool {
	same := length(a) == length(b) && how.sameInputs(&mark{probes: m.entryProbes(n)}, n, a, b)
	if !m.is("unique", "uniqueBy") {
		return same
	}
	return same && how.sameItems(n, a, b, false, func(x, y any) bool {
		return !slices.ContainsFunc(m.fields, func(name string) bool { return !how.equal(n.element.field(name), entries(x)[name], entries(y)[name]) }) &&
			(m.is("uniqueBy") || how.equal(n.element, x, y))
	})
}
