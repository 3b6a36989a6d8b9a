package model

import (
	"cmp"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

var formats = map[string]func(string) bool{
	"dns1123Label":     func(s string) bool { return len(validation.IsDNS1123Label(s)) == 0 },
	"dns1123Subdomain": func(s string) bool { return len(validation.IsDNS1123Subdomain(s)) == 0 },
	"dns1035Label":     func(s string) bool { return len(validation.IsDNS1035Label(s)) == 0 },
	"qualifiedName":    func(s string) bool { return len(validation.IsQualifiedName(s)) == 0 },
	"labelValue":       func(s string) bool { return len(validation.IsValidLabelValue(s)) == 0 },
	"ip":               func(s string) bool { _, err := netip.ParseAddr(s); return err == nil },
	"ipv4":             func(s string) bool { a, _ := netip.ParseAddr(s); return a.Is4() },
	"ipv6":             func(s string) bool { a, _ := netip.ParseAddr(s); return a.Is6() },
	"cidr":             func(s string) bool { _, err := netip.ParsePrefix(s); return err == nil },
	"duration":         func(s string) bool { _, err := time.ParseDuration(s); return err == nil },
	"url":              func(s string) bool { u, err := url.Parse(s); return err == nil && u.Scheme != "" && u.Host != "" },
	"cron":             testkit.IsCron,
	"image":            testkit.IsImage,
	"semver":           testkit.IsSemver,
	"host":             testkit.IsHost,
	"hostPort":         testkit.IsHostPort,
	"timeOfDay":        testkit.IsTimeOfDay,
}

// admits reports whether a value that is set meets a mark that reads nothing else.
func (m *mark) admits(n *node, v any) bool {
	s, isString := v.(string)
	anyValue := func(test func(string, string) bool) bool {
		return slices.ContainsFunc(m.values, func(value any) bool { return test(s, value.(string)) })
	}
	switch m.name {
	case "enum", "notIn":
		return n.isAmong(v, m.values) == m.is("enum")
	case "range":
		return m.spans(cmp.Or(m.as, n.kind), v)
	case "size":
		if n.element != nil {
			return m.spans(integer, len(m.picked(n, v)))
		}
		return m.spans(integer, length(v))
	case "sum":
		total := 0.0
		for _, entry := range m.picked(n, v) {
			if m.fields == nil {
				total += amount(n.element, entry)
			} else {
				total += amount(n.element.field(m.fields[0]), entries(entry)[m.fields[0]])
			}
		}
		return m.spans(float, total)
	case "decodable":
		_, parses := magnitude(n.kind, v)
		return parses || n.kind == intOrString && v != pastInt32
	case "contains", "notContains":
		return anyValue(strings.Contains) == m.is("contains")
	case "intOrString":
		if !isString {
			return m.spans(integer, v) && v != pastInt32
		}
		digits, isPercentage := strings.CutSuffix(s, "%")
		percent, err := strconv.Atoi(digits)
		return slices.Contains(m.values, v) || m.option && isPercentage && err == nil && percent <= 100
	case "format":
		return formats[m.values[0].(string)](s) && (!m.option || strings.HasPrefix(s, "https:"))
	case "pattern", "notPattern":
		return regexp.MustCompile(m.values[0].(string)).MatchString(s) == m.is("pattern")
	case "prefix", "notPrefix":
		return anyValue(strings.HasPrefix) == m.is("prefix")
	case "suffix", "notSuffix":
		return anyValue(strings.HasSuffix) == m.is("suffix")
	case "unique", "uniqueBy":
		return m.allDiffer(n.element, m.picked(n, v))
	case "rule":
		// Two probes must give different answers.
		return m.probes[0].passes(n, v) != (len(m.probes) > 1 && m.probes[1].passes(n, v))
	}
	return m.countFits(n, v)
}

func (n *node) isAmong(v any, values []any) bool {
	return v != nil && slices.ContainsFunc(values, func(value any) bool { return n.same(v, value) })
}

// hasOneOf is isAmong for a field that may be absent, and then may stand for its zero.
func (n *node) hasOneOf(v any, values []any) bool {
	return slices.ContainsFunc(values, func(value any) bool { return n.same(v, value) })
}

func (m *mark) spans(k kind, v any) bool {
	toMin, hasMin := order(k, v, m.min)
	toMax, hasMax := order(k, v, m.max)
	return (m.min == nil || hasMin && (toMin > 0 || toMin == 0 && !m.excludesMin())) &&
		(m.max == nil || hasMax && (toMax < 0 || toMax == 0 && !m.excludesMax()))
}

// Only one bound is exclusive, so that some integer lies between the two.
func (m *mark) excludesMin() bool { return m.is("range") && m.option && m.min != nil }
func (m *mark) excludesMax() bool { return m.is("range") && m.option && m.min == nil }

func (m *mark) allDiffer(item *node, list []any) bool {
	for i, a := range list {
		for _, b := range list[:i] {
			differs := func(name string) bool {
				x, y := entries(a)[name], entries(b)[name]
				return !item.field(name).same(x, y)
			}
			compared := m.fields
			if m.is("unique") {
				compared = namesOf(item, (*node).isVisible)
			}
			if !slices.ContainsFunc(compared, differs) && (item.kind == structure || item.same(a, b)) {
				return false
			}
		}
	}
	return true
}

func (m *mark) counts(f *node, v any) bool {
	isZero := f.kind.isScalar() && v == zeros[f.kind] || f.element != nil && length(v) == 0
	return v != nil && (!m.option || !isZero)
}

func (m *mark) countFits(n *node, v any) bool {
	fields, set := n.counted(m), 0
	for _, f := range fields {
		if m.counts(f, entries(v)[f.name]) {
			set++
		}
	}
	return map[string]bool{
		"exactlyOneOf": set == 1, "atMostOneOf": set <= 1, "atLeastOneOf": set >= 1, "allOrNone": set == 0 || set == len(fields),
	}[m.name]
}

func (m *mark) inOrder(k kind, v, sibling any) bool {
	sign, parses := order(cmp.Or(m.as, k), v, sibling)
	if k == timestamp && m.is("atMost", "atLeast") {
		// Only two times that must differ are compared in whole seconds.
		a, _ := time.Parse(time.RFC3339, v.(string))
		b, _ := time.Parse(time.RFC3339, sibling.(string))
		sign = a.Compare(b)
	}
	return parses && map[string]bool{"lessThan": sign < 0, "atMost": sign <= 0, "greaterThan": sign > 0, "atLeast": sign >= 0}[m.name]
}

func (c *condition) holds(holder *node, v any) bool {
	if c == nil || c.test == "relates" {
		return true
	}
	if c.probe != nil {
		return c.probe.isMet(holder, v)
	}
	f, value := holder.field(c.field), entries(v)[c.field]
	if c.test == "" {
		return !f.isBlank(value) && value != false
	}
	return f.hasOneOf(value, c.values) == (c.test == "is")
}
