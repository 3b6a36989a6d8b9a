package example

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/rule"
)

// pool holds what is worth trying at a node.
type pool struct {
	// tiers hold values that pass the node's own keywords, if any do: the constants of the clues, what is made from the
	// clues, and common values. None is empty.
	tiers [][]value
	// sizes are for a list or map, and keys for a map.
	sizes  []int
	keys   []string
	passes func(value) bool
}

// The largest values to try.
const (
	mostEntries = 1100
	longestText = 70_000
)

// commonTexts are of the formats that schemas and rules ask for.
var commonTexts = []string{
	"a", "", "b", "A", "0", "-", "a b", "a.b", "a/b", "/", "*", "10.0.0.1", "::1", "10.0.0.0/8", "https://example.com", "a@example.com",
	"1s", "1000h", "1Gi", "50%", "1.0.0", "YQ==", "2020-01-01", "2020-01-01T00:00:00Z", "2030-01-01T00:00:00Z",
	"00:00:00:00:00:01", "00000000-0000-4000-8000-000000000001",
}

func (e *editor) poolOf(n *rule.Node) *pool {
	if e.pools[n] == nil {
		a, r := ptr.Deref(e.accepted[n.String()], clue{}), ptr.Deref(e.refused[n.String()], clue{})
		numbers := sortedSet(a.numbers, r.numbers, r.longest)
		all := clue{texts: sortedSet(a.texts, r.texts), patterns: sortedSet(a.patterns, r.patterns), numbers: numbers}
		e.pools[n] = newPool(n, all, sortedSet(r.texts), e.memory)
	}
	return e.pools[n]
}

func sortedSet[T cmp.Ordered](lists ...[]T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

func newPool(n *rule.Node, c clue, refused []string, shared *memory) *pool {
	if n.Elem != nil {
		p := &pool{keys: append(c.textsFor(""), commonTexts...), sizes: append(c.lengths(mostEntries), 0, 1, 2, 3)}
		most := ptr.Deref(cmp.Or(n.Schema.MaxItems, n.Schema.MaxProperties), math.MaxInt64)
		p.sizes = slices.DeleteFunc(sortedSet(p.sizes), func(size int) bool { return size > 0 && int64(size) > most })
		return p
	}
	var constants, special, common []value
	switch {
	case n.Kind == rule.Integer, n.Kind == rule.Number, n.Kind == rule.Boolean:
	case len(n.Schema.Enum) > 0:
		constants, special = asValues(refused), asValues(c.texts)
	default:
		constants, special, common = asValues(c.texts), asValues(c.textsFor(n.Schema.Pattern)), asValues(commonTexts)
	}
	for _, number := range c.numbers {
		if math.Abs(number) < math.MaxInt64/2 {
			special = append(special, int64(number)-1, int64(number), int64(number)+1)
		}
		special = append(special, number+0.5, number-0.5)
	}
	common = append(common, int64(1), int64(0), int64(2), int64(-1), int64(100), int64(math.MaxInt32)+1, 0.5, true, false)
	if n.Kind == rule.Opaque {
		common = append(common, fields{}, items{})
	}

	p := &pool{passes: shared.keywordTest(n)}
	for _, tier := range [][]value{constants, special, common} {
		if tier = slices.DeleteFunc(tier, func(v value) bool { return !p.passes(v) }); len(tier) > 0 {
			p.tiers = append(p.tiers, tier)
		}
	}
	if p.tiers == nil {
		p.tiers = [][]value{{""}}
	}
	return p
}

func asValues(texts []string) []value {
	values := make([]value, len(texts))
	for i, text := range texts {
		values[i] = text
	}
	return values
}

// keywordTest returns the server's test of a value against the keywords of a node.
func keywordTest(n *rule.Node) func(value) bool {
	validator, err := admission.NewValidator(n.Schema, kube.Libraries)
	if err != nil {
		return func(value) bool { return true } // The verdict on the whole object decides anyway.
	}
	return validator.PassesKeywords
}

// lengths returns those at and around the clue's numbers.
func (c clue) lengths(most int) []int {
	var lengths []int
	for _, number := range c.numbers {
		for _, length := range []float64{number - 1, number, number + 1} {
			if length >= 0 && length <= float64(most) {
				lengths = append(lengths, int(length))
			}
		}
	}
	return sortedSet(lengths)
}

// textsFor returns texts that fare in different ways against the clue, and mostly match a pattern.
func (c clue) textsFor(own string) []string {
	texts := slices.Clone(c.texts)
	add := func(patterns ...string) {
		combinations, _ := prover.PatternMatches(append([]string{own}, patterns...)...)
		for _, combination := range combinations {
			if combination.Matches[0] {
				texts = append(texts, combination.Text)
			}
		}
	}
	add(append([]string{"."}, c.patterns...)...)
	for _, text := range c.texts {
		if texts = append(texts, text+"a", "a"+text); own != "" {
			add(regexp.QuoteMeta(text))
		}
	}
	for _, length := range c.lengths(longestText) {
		if texts = append(texts, strings.Repeat("a", length)); own != "" && length <= prover.LongestRepeat {
			add(fmt.Sprintf("^.{%d}$", length))
		}
	}
	return sortedSet(texts)
}

// draw returns a value for a node that holds no others.
func (e *editor) draw(n *rule.Node) value {
	p := e.poolOf(n)
	v := pick(e.random, pick(e.random, p.tiers))
	varied := v
	switch plain := v.(type) {
	case string:
		if other, isText := pick(e.random, pick(e.random, p.tiers)).(string); e.serial > 0 {
			varied = fmt.Sprintf("%.20s%04d", plain, e.serial)
		} else if isText && e.oneIn(4) {
			varied = plain + other
		}
	case int64:
		varied = plain + int64(e.serial)
	}
	if p.passes(varied) {
		return varied
	}
	return v
}

func (e *editor) drawKey(n *rule.Node) string { return pick(e.random, e.poolOf(n).keys) }
