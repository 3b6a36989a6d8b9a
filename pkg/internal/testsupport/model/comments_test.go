package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// lines returns the comment lines that state a mark.
func (m *mark) lines(prefix string, place []string) []string {
	value, arguments := m.arguments()
	switch {
	case m.stock && m.is("rule"):
		return []string{"// +cel:ratchet", "// +kubebuilder:validation:XValidation:rule=" + value}
	case m.stock:
		return []string{"// +cel:ratchet", "// +kubebuilder:validation:" + strings.ToUpper(m.name[:1]) + m.name[1:] + "=" + value}
	}
	if m.warn {
		place = append(slices.Clip(place), "warn=true")
	}
	arguments = slices.Concat(arguments, place, m.when.arguments())
	if m.where != nil {
		arguments = append(arguments, "where="+strconv.Quote(m.where.cel("self")))
	}
	if m.message {
		arguments = append(arguments, `message="it's \"wrong\""`)
	}
	if m.noGuard {
		arguments = append(arguments, "ratchet=false")
	}
	start := "// +cel:" + prefix + m.name
	if value != "" {
		return []string{start + "=" + strings.Join(append([]string{value}, arguments...), ",")}
	}
	var lines []string
	for _, from := range slices.Sorted(maps.Keys(m.edges)) {
		lines = append(lines, start+":"+strings.Join(append([]string{"from=" + strconv.Quote(from), "to=" + literalList(m.edges[from])}, arguments...), ","))
	}
	if e := m.shortcut; e.when != nil {
		lines = append(lines, start+":"+strings.Join(slices.Concat([]string{"from=" + e.from, "to=" + e.to}, place, e.when.arguments()), ","))
	}
	if lines == nil {
		return []string{strings.TrimSuffix(start+":"+strings.Join(arguments, ","), ":")}
	}
	return lines
}

func (m *mark) arguments() (value string, named []string) {
	if m.relates() {
		return m.relationArguments()
	}
	if m.as != text {
		named = append(named, "as="+map[kind]string{integer: "int", quantity: "quantity", duration: "duration", byteOrder: "text"}[m.as])
	}
	if m.only != "" {
		named = append(named, "only="+m.only)
	}
	if m.key != "" {
		named = append(named, "key="+m.key)
	}
	if m.min != nil {
		named = append(named, fmt.Sprint(map[bool]string{false: "min=", true: "above="}[m.excludesMin()], m.min))
	}
	if m.max != nil {
		named = append(named, fmt.Sprint(map[bool]string{false: "max=", true: "below="}[m.excludesMax()], m.max))
	}
	if m.option && !m.is("range") {
		named = append(named, cmp.Or(map[string]string{"intOrString": "percent=true", "member": "optional=true", "format": "schemes=https"}[m.name], "nonZero=true"))
	}
	switch {
	case len(m.probes) == 2:
		return strconv.Quote(fmt.Sprintf("(%s) != (%s)", m.probes[0].cel("self"), m.probes[1].cel("self"))), named
	case m.is("rule"):
		return strconv.Quote(m.probes[0].cel("self")), named
	case m.is("intOrString") && m.values != nil:
		return "", append(named, "values="+literalList(m.values))
	case m.values != nil && !m.bare:
		return literalList(m.values), named
	}
	return strings.Join(m.fields, ";"), named
}

func literalList(values []any) string {
	var list []string
	for _, v := range values {
		list = append(list, fmt.Sprintf("%#v", v))
	}
	return strings.Join(list, ";")
}
