package markers

import (
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/pkg/rule"
)

var asArgument = Arg{Name: "as", Type: Text, Help: "Reads a string as an int, duration or quantity. One that does not parse is refused."}

// ReadsText reports whether the marker takes as=, and so can stand on a string.
func (m Marker) ReadsText() bool { return slices.Contains(m.Args, asArgument) }

// reading is how a marker reads the values that it orders.
type reading struct {
	kind rule.Kind
	// noun names a value of the kind in a message. It is set only by as=.
	noun string
}

var readings = map[string]reading{
	"int":      {rule.Integer, "an integer"},
	"duration": {rule.Duration, "a duration"},
	"quantity": {rule.Quantity, "a quantity"},
}

var syntaxMessages = map[rule.Kind]string{
	rule.Integer:  "must be an integer",
	rule.Duration: "must be a duration such as 90s or 1h30m, in the units ns, us, ms, s, m and h",
	rule.Quantity: "must be a quantity such as 500m, 2G or 2Gi",
}

// reading returns how to read some nodes: as their own kind, or as as= says.
func (s Site) reading(nodes ...*rule.Node) (reading, error) {
	if !s.Has("as") {
		return reading{kind: s.Node.Kind}, nil
	}
	r, known := readings[s.Text("as")]
	if !known {
		return r, fmt.Errorf("as= takes int, duration or quantity, not %q", s.Text("as"))
	}
	anyString := false
	for _, n := range nodes {
		if anyString = anyString || n.Kind == rule.String; n.Kind != rule.String && n.Kind != r.kind {
			return r, fmt.Errorf("as=%s reads a string, but %s is of type %s", s.Text("as"), n, n.Kind)
		}
	}
	if !anyString {
		return r, fmt.Errorf("as=%s reads a string, but %s is of type %s already", s.Text("as"), s.Node, s.Node.Kind)
	}
	return r, nil
}

func (r reading) isOfText() bool { return r.noun != "" }

// node returns n as though it were of the kind that it is read as.
func (r reading) node(n *rule.Node) *rule.Node {
	read := *n
	read.Kind = r.kind
	return &read
}

// parsed returns body applied to a set value, in the form that rule.Order compares. It is false for text that does not parse.
func (r reading) parsed(v rule.Value, body func(parsed rule.Expr) rule.Expr) rule.Expr {
	first := func(parsed []rule.Expr) rule.Expr { return body(parsed[0]) }
	if v.Node.Kind != rule.String {
		return rule.Parsed(first, v)
	}
	if r.kind == rule.Integer {
		return rule.And(isInt64(v.Expr), body(rule.Call("int", v.Expr)))
	}
	v.Node = r.node(v.Node)
	return rule.Parsed(first, v)
}

// ifParsed is parsed, but is true for text that does not parse.
func (r reading) ifParsed(v rule.Value, body func(parsed rule.Expr) rule.Expr) rule.Expr {
	return rule.Not(r.parsed(v, func(parsed rule.Expr) rule.Expr { return rule.Not(body(parsed)) }))
}

// parses is true for a set value that can be read.
func (r reading) parses(v rule.Value) rule.Expr {
	return r.parsed(v, func(rule.Expr) rule.Expr { return rule.True })
}

// syntax returns what a node's text must be like, or nil if the node holds no text to parse.
func (r reading) syntax(n *rule.Node) *rule.Syntax {
	if r.parses(rule.Bind(n, rule.Term("self"))).Is(rule.True) {
		return nil
	}
	return &rule.Syntax{Holds: r.parses, Message: syntaxMessages[r.kind]}
}

// longest returns a length that no text exceeds which is worth reading, or 0 if a rule costs the same without.
func (r reading) longest(n *rule.Node) int64 {
	if r.kind != rule.Duration || needsText(n) != nil {
		return 0
	}
	return longestDuration
}

// compare is true when two set values parse, and "a op b" holds.
func (r reading) compare(a rule.Value, op string, b rule.Value) rule.Expr {
	if !r.isOfText() {
		return rule.CompareValues(a, op, b)
	}
	return r.parsed(a, func(left rule.Expr) rule.Expr {
		return r.parsed(b, func(right rule.Expr) rule.Expr { return rule.Order(r.kind, left, op, right) })
	})
}

// isInt64 is true for text that CEL's int() takes. That function has no form that does not fail.
func isInt64(text rule.Expr) rule.Expr {
	limit := rule.If(text.Method("startsWith", rule.Quote("-")), rule.Quote("-9223372036854775808"), rule.Quote("9223372036854775807"))
	return rule.Or(
		rule.Matches(text, `^[-+]?0*\d{1,18}$`),
		rule.And(rule.Matches(text, `^-?\d{19}$`), rule.Compare(text, "<=", limit)))
}
