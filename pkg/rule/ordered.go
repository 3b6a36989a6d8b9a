package rule

import (
	"errors"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/crdcel/crdcel/pkg/internal/lists"
)

// DurationPattern matches what time.ParseDuration accepts, overflow aside. It is short so that two fit in one rule.
const DurationPattern = `^[-+]?(0|((\d+\.?\d*|\.\d+)([nuµμm]?s|m|h))+)$`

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
	var parsed, tests, fields []Expr
	for _, v := range values {
		if parsedByServer(v.Node) {
			parsed = append(parsed, v.Expr)
			continue
		}
		parsed = append(parsed, Call("duration", v.Expr))
		if name := v.Expr.tree().Variable(); name == "self" || name == "oldSelf" {
			tests = append(tests, Matches(v.Expr, DurationPattern))
		} else {
			fields = append(fields, v.Expr)
		}
	}
	if len(fields) > 0 {
		// One regex serves all fields, and the server does not charge a macro's variable for an unbounded string.
		tests = append(tests, ListOf(fields...).Macro("all", "t", func(text Expr) Expr { return Matches(text, DurationPattern) }))
	}
	return And(And(tests...), body(parsed))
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
