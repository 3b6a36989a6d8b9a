package diff

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// keyword is an OpenAPI keyword that constrains a value.
type keyword struct {
	name string
	code Code
	// tightening describes how is may refuse what was allowed. It is empty if is plainly does not.
	tightening func(was, is *rule.Schema) string
}

var keywords = []keyword{
	{"enum", NarrowerEnum, narrowerEnum},
	bound("minimum", -1, func(s *rule.Schema) (*float64, bool) { return s.Minimum, s.ExclusiveMinimum }),
	bound("maximum", +1, func(s *rule.Schema) (*float64, bool) { return s.Maximum, s.ExclusiveMaximum }),
	size("minLength", -1, func(s *rule.Schema) *int64 { return s.MinLength }),
	size("maxLength", +1, func(s *rule.Schema) *int64 { return s.MaxLength }),
	size("minItems", -1, func(s *rule.Schema) *int64 { return s.MinItems }),
	size("maxItems", +1, func(s *rule.Schema) *int64 { return s.MaxItems }),
	size("minProperties", -1, func(s *rule.Schema) *int64 { return s.MinProperties }),
	size("maxProperties", +1, func(s *rule.Schema) *int64 { return s.MaxProperties }),
	{"pattern", ChangedPattern, func(was, is *rule.Schema) string { return changed("pattern", was.Pattern, is.Pattern) }},
	{"format", ChangedFormat, narrowerFormat},
	{"multipleOf", TighterBound, coarserMultiple},
	{"additionalProperties", TighterBound, func(was, is *rule.Schema) string {
		if forbidsUndeclared(is) && !forbidsUndeclared(was) {
			return "additionalProperties is now false"
		}
		return ""
	}},
	{"allOf", ChangedJunctor, func(was, is *rule.Schema) string {
		return junctor("allOf", len(was.AllOf) > 0, !hasAll(append([]rule.Schema{*was}, was.AllOf...), is.AllOf))
	}},
	{"anyOf", ChangedJunctor, func(was, is *rule.Schema) string {
		intOrString := reflect.DeepEqual(is.AnyOf, []rule.Schema{{Type: "integer"}, {Type: "string"}})
		return junctor("anyOf", len(was.AnyOf) > 0, len(is.AnyOf) > 0 && !intOrString && (len(was.AnyOf) == 0 || !hasAll(is.AnyOf, was.AnyOf)))
	}},
	{"oneOf", ChangedJunctor, func(was, is *rule.Schema) string {
		same := len(was.OneOf) == len(is.OneOf) && hasAll(was.OneOf, is.OneOf) && hasAll(is.OneOf, was.OneOf)
		return junctor("oneOf", len(was.OneOf) > 0, len(is.OneOf) > 0 && !same)
	}},
	{"not", ChangedJunctor, func(was, is *rule.Schema) string {
		return junctor("not", was.Not != nil, is.Not != nil && !reflect.DeepEqual(was.Not, is.Not))
	}},
}

func (c *comparison) compareKeywords(old, n *rule.Node) {
	if name := kube.UnusableBound(n.Schema); name != "" && kube.UnusableBound(old.Schema) == "" {
		bounds := rule.Schema{Format: n.Schema.Format, Minimum: n.Schema.Minimum, Maximum: n.Schema.Maximum, MultipleOf: n.Schema.MultipleOf}
		j := c.judgeKeyword(n, name)
		j.breaks, j.fix = Clients, "use a bound that the type and format can hold"
		change := "the " + name + " is outside the type or format, so servers can refuse every value"
		c.add(n, name, Finding{Code: TighterBound, Change: change, New: spelt(bounds), trial: c.keywordTrial(n, bounds)}, j)
	}
	for _, k := range keywords {
		change := k.tightening(old.Schema, n.Schema)
		// A keyword that only moves out of an allOf is not new.
		if change == "" || slices.ContainsFunc(old.Schema.AllOf, func(part rule.Schema) bool { return k.tightening(&part, n.Schema) == "" }) {
			continue
		}
		was, is := schema.OnlyKeyword(old.Schema, k.name), schema.OnlyKeyword(n.Schema, k.name)
		if is.AdditionalProperties == nil && c.KeywordsFollow(n, &is) || onlyDemandsReadableTime(old.Schema, k.name, is) {
			continue
		}
		j := c.judgeKeyword(n, k.name)
		if k.name == "format" && schema.IsDecoded(n.Schema.Format) {
			j = c.judgeDecoding(n, "leave the format out, and test the text with +cel:pattern")
		}
		c.add(n, k.name, Finding{Code: k.code, Change: change, Old: spelt(was), New: spelt(is), trial: c.keywordTrial(n, is)}, j)
	}
}

// spelt returns keywords as JSON, or "" if there are none.
func spelt(keywords rule.Schema) string {
	if encoded, err := report.Marshal(keywords); err == nil && string(encoded) != "{}" {
		return string(encoded)
	}
	return ""
}

func changed(name, was, is string) string {
	switch {
	case is == "" || is == was:
		return ""
	case was == "":
		return "new " + name + " " + abridged(is)
	}
	return fmt.Sprintf("%s changes from %s to %s", name, abridged(was), abridged(is))
}

// bound compares a lower (outward is -1) or an upper (+1) bound.
func bound(name string, outward float64, of func(*rule.Schema) (limit *float64, exclusive bool)) keyword {
	show := func(limit *float64, exclusive bool) string {
		switch {
		case limit == nil:
			return ""
		case exclusive:
			return strconv.FormatFloat(*limit, 'f', -1, 64) + " (exclusive)"
		}
		return strconv.FormatFloat(*limit, 'f', -1, 64)
	}
	return keyword{name, TighterBound, func(was, is *rule.Schema) string {
		old, wasExclusive := of(was)
		limit, exclusive := of(is)
		if limit == nil || old != nil && (*limit*outward > *old*outward || *limit == *old && (wasExclusive || !exclusive)) {
			return ""
		}
		return changed(name, show(old, wasExclusive), show(limit, exclusive))
	}}
}

func size(name string, outward float64, of func(*rule.Schema) *int64) keyword {
	return bound(name, outward, func(s *rule.Schema) (*float64, bool) {
		if limit := of(s); limit != nil && (*limit > 0 || outward > 0) {
			return new(float64(*limit)), false
		}
		return nil, false
	})
}

func forbidsUndeclared(s *rule.Schema) bool {
	return s.AdditionalProperties != nil && !s.AdditionalProperties.Allows && s.AdditionalProperties.Schema == nil
}

func narrowerEnum(was, is *rule.Schema) string {
	allowed := enumValues(is.Enum)
	lost := slices.DeleteFunc(enumValues(was.Enum), func(v string) bool { return slices.Contains(allowed, v) })
	switch {
	case len(allowed) == 0:
	case len(was.Enum) == 0:
		return "new enum " + abridged(strings.Join(allowed, ", "))
	case len(lost) > 0:
		return "enum loses " + abridged(strings.Join(lost, ", "))
	}
	return ""
}

func enumValues(enum []apiextensionsv1.JSON) []string {
	values := make([]string, len(enum))
	for i, member := range enum {
		var decoded string
		if values[i] = string(member.Raw); bytes.HasPrefix(member.Raw, []byte(`"`)) && json.Unmarshal(member.Raw, &decoded) == nil {
			values[i] = strconv.Quote(decoded)
		}
	}
	return values
}

func narrowerFormat(was, is *rule.Schema) string {
	if slices.Contains([]string{"int64", "double", "password"}, is.Format) {
		return "" // These admit every value of their type.
	}
	return changed("format", was.Format, is.Format)
}

func coarserMultiple(was, is *rule.Schema) string {
	switch {
	case is.MultipleOf == nil, was.MultipleOf != nil && math.Mod(*was.MultipleOf, *is.MultipleOf) == 0:
		return ""
	case was.MultipleOf == nil:
		return changed("multipleOf", "", fmt.Sprint(*is.MultipleOf))
	}
	return changed("multipleOf", fmt.Sprint(*was.MultipleOf), fmt.Sprint(*is.MultipleOf))
}

func junctor(name string, existed, tightened bool) string {
	switch {
	case !tightened:
		return ""
	case existed:
		return name + " changes"
	}
	return "new " + name
}

func hasAll(many, few []rule.Schema) bool {
	return !slices.ContainsFunc(few, func(wanted rule.Schema) bool {
		return !slices.ContainsFunc(many, func(s rule.Schema) bool { return reflect.DeepEqual(s, wanted) })
	})
}

// onlyDemandsReadableTime reports whether a keyword is one that crdcel adds to a time. What that refuses, no Go client can read.
func onlyDemandsReadableTime(was *rule.Schema, name string, is rule.Schema) bool {
	return was.Format == "date-time" && slices.ContainsFunc([]string{"Time", "MicroTime"}, func(goType string) bool {
		return reflect.DeepEqual(is, schema.OnlyKeyword(new(rule.ReadableTime(&rule.Node{GoType: goType})), name))
	})
}
