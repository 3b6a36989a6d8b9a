package rule

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/lists"
)

// Literal is a value as it stands in a marker, before the type of its field is known.
type Literal struct {
	Text   string
	Quoted bool
}

// Constant is a literal read as a value of some node.
type Constant struct {
	Expr Expr
	JSON apiextensionsv1.JSON
	// Label is how messages show the value.
	Label string
	// Rank orders the constants of numbers, quantities and durations.
	Rank float64
}

// For reads the literal as a value of n.
func (l Literal) For(n *Node) (Constant, error) {
	c := Constant{Expr: Quote(l.Text), Label: l.Text}
	c.JSON.Raw, _ = json.Marshal(l.Text) // A string always has a JSON form.
	unfit := func(want string) (Constant, error) {
		return Constant{}, fmt.Errorf("%q is not %s, which %s holds", l.Text, want, n)
	}
	integer, err := strconv.ParseInt(l.Text, 10, 64)
	isInteger := err == nil

	switch kind := n.Kind; {
	case kind == Integer, kind == IntOrString && isInteger && !l.Quoted:
		if !isInteger {
			return unfit("an integer")
		}
		if (kind == IntOrString || n.Schema.Format == "int32") && (integer < math.MinInt32 || integer > math.MaxInt32) {
			return unfit("a 32-bit integer")
		}
		c.Expr, c.Rank = Int(integer), float64(integer)
		c.JSON.Raw = []byte(c.Expr.String())
	case kind == String, kind == IntOrString:
		if kind == IntOrString && isInteger || l.Text == "" || strings.ContainsFunc(l.Text, unclear) {
			c.Label = strconv.Quote(l.Text)
		}
	case kind == Number:
		if c.Rank, err = strconv.ParseFloat(l.Text, 64); err != nil || math.IsInf(c.Rank, 0) || math.IsNaN(c.Rank) {
			return unfit("a number")
		}
		c.Expr, c.JSON.Raw = exprOf(syntax.NewLiteral(c.Rank)), []byte(strconv.FormatFloat(c.Rank, 'g', -1, 64))
	case kind == Boolean:
		if l.Text != "true" && l.Text != "false" {
			return unfit("true or false")
		}
		c.Expr, c.JSON.Raw = Term(l.Text), []byte(l.Text)
	case kind == Quantity:
		quantity, err := ParseQuantity(l.Text)
		if err != nil {
			return unfit("a quantity")
		}
		c.Expr, c.Rank = Call("quantity", c.Expr), quantity.AsApproximateFloat64()
	case kind == Duration:
		duration, err := time.ParseDuration(l.Text)
		if err != nil {
			return unfit("a duration")
		}
		c.Expr, c.Rank = Call("duration", c.Expr), float64(duration)
	default:
		return Constant{}, fmt.Errorf("%s is of type %s, which cannot be compared with a value", n, kind)
	}
	return c, nil
}

func unclear(r rune) bool { return r == ',' || unicode.IsSpace(r) || !unicode.IsPrint(r) }

// Constants are alternatives for one node's value.
type Constants []Constant

// ConstantsFor reads literals as values of n. It refuses a value that is repeated, or that n's enum rules out.
func ConstantsFor(n *Node, literals []Literal) (Constants, error) {
	return ConstantsAmong(n, n.Enum, literals)
}

// ConstantsAmong is ConstantsFor with another enum than n's. An empty one rules nothing out.
func ConstantsAmong(n *Node, members []apiextensionsv1.JSON, literals []Literal) (Constants, error) {
	var enum []string
	allowed, seen := map[string]bool{}, map[string]bool{}
	for _, member := range members {
		enum, allowed[string(member.Raw)] = append(enum, strings.Trim(string(member.Raw), `"`)), true
	}
	constants := make(Constants, len(literals))
	for i, literal := range literals {
		c, err := literal.For(n)
		switch raw := string(c.JSON.Raw); {
		case err != nil:
			return nil, err
		case seen[raw]:
			return nil, fmt.Errorf("%s is listed twice", c.Label)
		case len(enum) > 0 && !allowed[raw] && n.Kind != Quantity && n.Kind != Duration:
			return nil, fmt.Errorf("%s is not in the enum of %s (%s)%s", c.Label, n, strings.Join(enum, ", "), DidYouMean(literal.Text, enum))
		default:
			constants[i], seen[raw] = c, true
		}
	}
	return constants, nil
}

// Words returns "a, b or c".
func (cs Constants) Words() string {
	return Words(lists.Map(cs, func(c Constant) string { return c.Label }), "or")
}

// Include is true when v, which must be set, has one of the values.
func (cs Constants) Include(v Value) Expr {
	kind := v.Node.Kind
	// "in" does not take a list of mixed types. Its list costs 10, which counts where a rule runs on many values.
	shortestList := 3
	if slices.ContainsFunc(v.Node.Parent.Below(nil), func(above *Node) bool { return above.Elem != nil }) {
		shortestList = 6
	}
	if len(cs) >= shortestList && (kind == String || kind == Integer) {
		return Compare(v.Expr, "in", ListOf(lists.Map(cs, func(c Constant) Expr { return c.Expr })...))
	}
	return Parsed(func(parsed []Expr) Expr {
		return Or(lists.Map(cs, func(c Constant) Expr {
			if kind == Boolean {
				return Iff(parsed[0], c.Expr)
			}
			return Order(kind, parsed[0], "==", c.Expr)
		})...)
	}, v)
}

// IncludeZero reports whether one of the values is the zero of a node's Go type.
func (cs Constants) IncludeZero(n *Node) bool {
	return slices.ContainsFunc(cs, func(c Constant) bool {
		switch n.Kind {
		case String:
			return c.Expr.Is(Quote(""))
		case Boolean:
			return c.Expr.Is(False)
		case IntOrString:
			return c.Expr.Is(Int(0))
		default:
			return c.Rank == 0
		}
	})
}

// Enum returns the enum keyword for the values, or nil where it would not mean the same as Include.
func (cs Constants) Enum(n *Node) *Schema {
	// The keyword compares text, refuses null, and truncates a float to the type of the member.
	if n.Kind == Quantity || n.Kind == Duration || n.Kind == Number || n.Schema.Nullable {
		return nil
	}
	enum := &Schema{Enum: lists.Map(cs, func(c Constant) apiextensionsv1.JSON { return c.JSON })}
	if n.Kind == IntOrString {
		enum.AllOf = lists.Map(LeakedCodePoints(enum.Enum), ExceptInteger)
	}
	return enum
}

// LeakedCodePoints returns the integers that an int-or-string enum admits without listing them: the server takes 65
// for the member "A".
func LeakedCodePoints(enum []apiextensionsv1.JSON) []int64 {
	listed := map[string]bool{}
	for _, member := range enum {
		listed[string(member.Raw)] = true
	}
	var leaked []int64
	for _, member := range enum {
		var text string
		if json.Unmarshal(member.Raw, &text) != nil || utf8.RuneCountInString(text) != 1 {
			continue
		}
		if point := int64([]rune(text)[0]); !listed[Int(point).String()] {
			leaked = append(leaked, point)
		}
	}
	return leaked
}

// ExceptInteger returns keywords that admit every string, and every integer but n.
func ExceptInteger(n int64) Schema {
	return Schema{AnyOf: []Schema{{Maximum: new(float64(n - 1))}, {Minimum: new(float64(n + 1))}}}
}
