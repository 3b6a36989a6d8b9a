package prover

import (
	"encoding/json"
	"maps"
	"math"
	"math/big"
	"slices"
	"unicode/utf8"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// meets is true when a value passes the OpenAPI keywords of a schema. It looks into the properties only inside a
// junctor, where they have no node of their own.
func (ev *evaluator) meets(v value, s *rule.Schema, inJunctor bool) formula {
	all := ev.and(ev.meetsEnum(v, s.Enum), ev.and(ev.meetsAsNumber(v, s), ev.meetsAsString(v, s)))
	also := func(f formula) { all = ev.and(all, f) }
	switch v.kind {
	case rule.List:
		also(ev.between(sizeOf(v), s.MinItems, s.MaxItems))
	case rule.Map, rule.Struct:
		also(ev.meetsAsObject(v, s, inJunctor))
	case rule.IntOrString:
		if s.Type != "" {
			also(ev.iff(ev.isInt(v), truth(s.Type == "integer")))
		}
	default:
	}
	if s.Format != "" {
		// Not every server holds a value to int32, so the range implies the format, but not the reverse.
		fits := never
		if s.Format == "int32" && v.kind == rule.Integer {
			fits = ev.between(v, new(int64(math.MinInt32)), new(int64(math.MaxInt32)))
		}
		also(ev.or(fits, ev.meetsUnknown(v, rule.Schema{Format: s.Format})))
	}
	if s.Items != nil && inJunctor {
		also(ev.meetsUnknown(v, rule.Schema{Items: s.Items}))
	}

	meetsEach := func(parts []rule.Schema) (terms []formula) {
		for _, part := range parts {
			terms = append(terms, ev.meets(v, &part, true))
		}
		return terms
	}
	for _, part := range meetsEach(s.AllOf) {
		also(part)
	}
	if len(s.AnyOf) > 0 {
		also(ev.atLeast(1, meetsEach(s.AnyOf)))
	}
	if terms := meetsEach(s.OneOf); terms != nil {
		also(ev.and(ev.atLeast(1, terms), ev.not(ev.atLeast(2, terms))))
	}
	if s.Not != nil {
		also(ev.not(ev.meets(v, s.Not, true)))
	}
	return all
}

// meetsUnknown is the unknown truth of keywords that are not understood.
func (ev *evaluator) meetsUnknown(v value, keywords rule.Schema) formula {
	encoded, err := json.Marshal(keywords)
	if err != nil {
		ev.abandoned = true
	}
	return ev.unknownTruth("meets " + v.id() + string(encoded))
}

func (ev *evaluator) between(size value, least, most *int64) formula {
	within := always
	if least != nil {
		within = ev.exceeds(size, *least-1)
	}
	if most != nil {
		within = ev.and(within, ev.not(ev.exceeds(size, *most)))
	}
	return within
}

func (ev *evaluator) meetsEnum(v value, enum []apiextensionsv1.JSON) formula {
	if len(enum) == 0 {
		return always
	}
	var terms []formula
	for _, member := range enum {
		var name string
		var number int64
		switch {
		case string(member.Raw) == "null":
		case (v.kind == rule.String || v.kind == rule.IntOrString) && json.Unmarshal(member.Raw, &name) == nil:
			terms = append(terms, ev.equal(v, text(name)))
			// The server takes an integer for the character that it is the code point of.
			if letters := []rune(name); v.kind == rule.IntOrString && len(letters) == 1 {
				terms = append(terms, ev.equal(v, integer(int64(letters[0]))))
			}
		case (v.kind == rule.Integer || v.kind == rule.IntOrString) && json.Unmarshal(member.Raw, &number) == nil:
			terms = append(terms, ev.equal(v, integer(number)))
		case v.kind == rule.Boolean:
			terms = append(terms, ev.iff(v.truth, truth(string(member.Raw) == "true")))
		default:
			terms = append(terms, ev.meetsUnknown(v, rule.Schema{Enum: []apiextensionsv1.JSON{member}}))
		}
	}
	return ev.atLeast(1, terms)
}

// meetsEnumAsTested is meetsEnum for a string that has only been compared with literals. It says that the string is none
// of those that the enum lacks. That takes no work for the other members, of which there can be hundreds.
func (ev *evaluator) meetsEnumAsTested(v value, enum []apiextensionsv1.JSON) formula {
	tested, members := ev.textTestsOf(v).literals, make(map[string]bool, len(enum))
	for _, member := range enum {
		name, isString := schema.EnumString(member)
		if !isString {
			return always
		}
		members[name] = true
	}
	var others []formula
	for _, literal := range tested {
		if !members[literal] {
			others = append(others, ev.isLiteral(v, literal))
		}
	}
	if len(tested)-len(others) == len(members) {
		return ev.meetsEnum(v, enum)
	}
	return ev.not(ev.atLeast(1, others))
}

// keywordsAsTested takes the bounds and the pattern off a value of which no length or pattern is tested. They would bring unknowns of
// their own, which make a proof slow. All that they say of such a string is which of the literals it is not, and that is returned.
func (ev *evaluator) keywordsAsTested(v value, s rule.Schema) (formula, rule.Schema) {
	holds := always
	switch {
	case ev.isOnlyCompared(v):
		for _, literal := range ev.textTestsOf(v).literals {
			length := int64(utf8.RuneCountInString(literal))
			if length < ptr.Deref(s.MinLength, 0) || length > ptr.Deref(s.MaxLength, length) || ev.matches(text(literal), s.Pattern) == never {
				holds = ev.and(holds, ev.not(ev.isLiteral(v, literal)))
			}
		}
		s.MinLength, s.MaxLength, s.Pattern = nil, nil, ""
	case v.kind == rule.List && len(ev.notes.thresholdsOf(sizeOf(v))) == 0 && len(ev.notes.counts) == 0:
		s.MinItems, s.MaxItems = nil, nil
	}
	return holds, s
}

func (ev *evaluator) meetsAsNumber(v value, s *rule.Schema) formula {
	if v.kind != rule.Integer && v.kind != rule.Number && v.kind != rule.IntOrString {
		return always
	}
	above := func(limit float64, inclusive bool) formula {
		// For a whole value, the server first converts the limit to an integer.
		if limit != math.Trunc(limit) || math.Abs(limit) > 1<<53 {
			return ev.meetsUnknown(v, rule.Schema{Minimum: &limit, ExclusiveMinimum: !inclusive})
		}
		return ev.isAbove(v, threshold{at: big.NewRat(int64(limit), 1), inclusive: inclusive})
	}
	all := always
	if s.Minimum != nil {
		all = above(*s.Minimum, !s.ExclusiveMinimum)
	}
	if s.Maximum != nil {
		all = ev.and(all, ev.not(above(*s.Maximum, s.ExclusiveMaximum)))
	}
	if s.MultipleOf != nil {
		all = ev.and(all, ev.meetsUnknown(v, rule.Schema{MultipleOf: s.MultipleOf}))
	}
	if v.kind == rule.IntOrString {
		return ev.implies(ev.isInt(v), all)
	}
	return all
}

func (ev *evaluator) meetsAsString(v value, s *rule.Schema) formula {
	isString := always
	switch v.kind {
	case rule.String:
	case rule.IntOrString:
		isString = ev.not(ev.isInt(v))
	case rule.Bytes, rule.Time, rule.Duration:
		v = value{key: "text " + v.key, kind: rule.String} // Keywords see the text, and rules what it stands for.
	default:
		return always
	}
	all := ev.between(sizeOf(v), s.MinLength, s.MaxLength)
	if s.Pattern != "" {
		all = ev.and(all, ev.matches(v, s.Pattern))
	}
	return ev.implies(isString, all)
}

func (ev *evaluator) meetsAsObject(v value, s *rule.Schema, inJunctor bool) formula {
	size := sizeOf(v)
	hasOnlyDeclaredFields := v.kind == rule.Struct && v.node != nil && !schema.IsResource(v.node) && !schema.KeepsUnknown(v.node)
	if hasOnlyDeclaredFields && (s.MinProperties != nil || s.MaxProperties != nil) {
		size.terms = []formula{}
		for _, field := range v.node.Fields {
			size.terms = append(size.terms, ev.hasKey(v, field.Name))
		}
	}
	all := ev.between(size, s.MinProperties, s.MaxProperties)
	// Outside a junctor, presence has taken a required field into account, and each field has keywords of its own.
	if !inJunctor {
		return all
	}
	for _, name := range s.Required {
		all = ev.and(all, ev.hasKey(v, name))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		field, keywords := ev.selectField(nil, v, name), s.Properties[name]
		field.optional = false
		passes := ev.meetsUnknown(field, keywords)
		if field.node != nil && field.kind != rule.Opaque && !field.node.Schema.Nullable {
			passes = ev.meets(field, &keywords, true)
		}
		all = ev.and(all, ev.implies(ev.hasKey(v, name), passes))
	}
	return all
}

// hasKey is true when the JSON of an object has a key, which is what OpenAPI keywords look at. That differs from has()
// for a null: {"a": null} has the key a, but has(self.a) is false.
func (ev *evaluator) hasKey(object value, name string) formula {
	field := ev.selectField(nil, object, name)
	if field.node != nil && field.node.IsField() && field.node.Schema.Nullable && !ev.neverPresent(field.node) {
		return ev.or(field.present, ev.unknownTruth("null "+field.key))
	}
	return field.present
}
