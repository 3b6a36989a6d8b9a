package rule

import (
	"errors"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/crdcel/crdcel/pkg/internal/lists"
)

const (
	// DurationPattern matches what time.ParseDuration accepts, overflow aside.
	DurationPattern = `^[-+]?(0|((\d+\.?\d*|\.\d+)([nuµμm]?s|m|h))+)$`
	// NoOverflowPattern matches, of the texts that match DurationPattern, some that add up to less than Go's limit of 292
	// years: under a million hours, and five more parts of under 32 years each.
	NoOverflowPattern = `^\D?(\d{0,6}(\.\d*)?h)?` +
		`(\d{0,5}(\.\d*)?h|\d{0,7}(\.\d*)?m|\d{0,9}(\.\d*)?s|\d{0,12}(\.\d*)?[^.\d]s|\d{0,18}ns){0,5}0?$`
	// Forever is the longest duration, which programs write for "never".
	Forever = "2562047h47m16.854775807s"
)

// IsDuration is true for text that CEL's duration() takes. That function has no form that does not fail.
func IsDuration(text Expr) Expr {
	doesNotOverflow := Or(Matches(text, NoOverflowPattern), Compare(text, "==", Quote(Forever)))
	return And(Matches(text, DurationPattern), doesNotOverflow)
}

// TimePattern closes the gaps of the format date-time, which takes a lower-case t or z, any offset, and text after the zone.
// Neither Go nor CEL parses those.
func TimePattern(n *Node) string {
	fraction := `(\.\d+)?`
	if n.GoType == "MicroTime" {
		fraction = `\.\d{6}`
	}
	return `^[-\d]{10}T[:\d]{8}` + fraction + `(Z|[-+]([01]\d|2[0-3]):[0-5]\d)$`
}

// ReadableTime returns the keywords for a time that CEL can read. The server runs rules even after a pattern has failed, and
// they would add errors of their own. It runs none after an enum has, so that stands beside the pattern, with a sample.
func ReadableTime(n *Node) Schema {
	sample := `"2006-01-02T15:04:05Z"`
	if n.GoType == "MicroTime" {
		sample = `"2006-01-02T15:04:05.000000Z"`
	}
	pattern := TimePattern(n)
	return Schema{Pattern: pattern, AnyOf: []Schema{{Enum: []apiextensionsv1.JSON{{Raw: []byte(sample)}}}, {Pattern: pattern}}}
}

// parsedByServer reports whether CEL sees a Duration as a duration, and not as its text.
func parsedByServer(n *Node) bool { return n.Schema.Format == "duration" }

// Parsed returns body applied to values of one kind, in the form that Order compares. It is false, and never an
// error, when a Quantity or Duration does not parse.
func Parsed(body func(parsed []Expr) Expr, values ...Value) Expr {
	switch values[0].Node.Kind {
	case Quantity:
		return parsedQuantities(body, nil, values)
	case Duration:
		return parsedDurations(body, values)
	default:
		return body(lists.Map(values, func(v Value) Expr { return v.Expr }))
	}
}

// QuantityText returns an int-or-string as text. The server prices string() on one as if that filled a request, and
// format() by its layout.
func QuantityText(v Value) Expr {
	if v.Node.Schema.Type == "string" {
		return v.Expr
	}
	return Quote("%s").Method("format", ListOf(v.Expr))
}

// The server takes minutes to parse or compare a quantity with a long exponent or with very many digits.
const (
	longestQuantity = 100
	// longExponent is as short as it can be, since a rule pays for each four characters of it.
	longExponent = `[eE].{5}`
)

var isLongExponent = regexp.MustCompile(longExponent).MatchString

// IsQuantity is true for the text of a quantity that is quick to parse and compare.
func IsQuantity(text Expr) Expr {
	return And(Compare(Call("size", text), "<=", Int(longestQuantity)), Not(Matches(text, longExponent)), Call("isQuantity", text))
}

// ParseQuantity reads a text for which IsQuantity is true.
func ParseQuantity(text string) (resource.Quantity, error) {
	if len(text) > longestQuantity || isLongExponent(text) {
		return resource.Quantity{}, errors.New("the quantity or its exponent is too long")
	}
	return resource.ParseQuantity(text)
}

// parsedQuantities binds each text once, so that a rule names each value once.
func parsedQuantities(body func([]Expr) Expr, done []Expr, rest []Value) Expr {
	if len(rest) == 0 {
		return body(done)
	}
	return ListOf(QuantityText(rest[0])).Macro("all", "q", func(text Expr) Expr {
		parsed := slices.Concat(done, []Expr{Call("quantity", text)})
		return And(IsQuantity(text), parsedQuantities(body, parsed, rest[1:]))
	})
}

func parsedDurations(body func([]Expr) Expr, values []Value) Expr {
	var parsed, texts []Expr
	for _, v := range values {
		if parsedByServer(v.Node) {
			parsed = append(parsed, v.Expr)
		} else {
			parsed, texts = append(parsed, Call("duration", v.Expr)), append(texts, v.Expr)
		}
	}
	return And(ShortTexts(IsDuration, texts...), body(parsed))
}

// ShortTexts is true when some texts pass a test that only short ones can. It binds fields to the variable of a macro, so
// that one regex serves all, and the server does not estimate the cost as if each filled a request.
func ShortTexts(test func(text Expr) Expr, texts ...Expr) Expr {
	var tests, fields []Expr
	for _, text := range texts {
		if name := text.tree().Variable(); name == "self" || name == "oldSelf" {
			tests = append(tests, test(text))
		} else {
			fields = append(fields, text)
		}
	}
	if len(fields) > 0 {
		tests = append(tests, ListOf(fields...).Macro("all", "t", test))
	}
	return And(tests...)
}

// Order compares two values of a kind, as Parsed or a Constant gives them.
func Order(kind Kind, a Expr, op string, b Expr) Expr {
	if kind == Quantity {
		return Compare(a.Method("compareTo", b), op, Int(0))
	}
	return Compare(a, op, b)
}

// CompareValues is true when both values parse and "a op b" holds by value.
func CompareValues(a Value, op string, b Value) Expr {
	return Parsed(func(p []Expr) Expr { return Order(a.Node.Kind, p[0], op, p[1]) }, a, b)
}
