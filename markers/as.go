package markers

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/crdcel/crdcel/pkg/rule"
)

var asArgument = Arg{
	Name: "as", Type: Text, Choices: strings.Join(slices.Sorted(maps.Keys(readings)), ";"),
	Help: "Reads a string as an int, duration, quantity or semver, and refuses one that does not parse. With text, compares its bytes.",
}

// ReadsText reports whether the marker takes as=, and so can stand on a string.
func (m Marker) ReadsText() bool { return slices.Contains(m.Args, asArgument) }

// reading is how a marker reads the values that it orders.
type reading struct {
	kind rule.Kind
	// noun names a value of the kind in a message. It is set only by as=.
	noun string
	// since is the first release that can read the kind, if not all can.
	since string
}

// version is the kind of a string that is read as a semantic version. No node has it.
const version rule.Kind = "version"

var readings = map[string]reading{
	"int":      {kind: rule.Integer, noun: "an integer"},
	"duration": {kind: rule.Duration, noun: "a duration"},
	"quantity": {kind: rule.Quantity, noun: "a quantity"},
	"semver":   {kind: version, noun: "a version", since: "1.34"},
	"text":     {kind: rule.String, noun: "a string"},
}

var syntaxMessages = map[rule.Kind]string{
	rule.Integer:  "must be an integer",
	rule.Duration: "must be a duration such as 90s or 1h30m, in the units ns, us, ms, s, m and h",
	rule.Quantity: "must be a quantity such as 500m, 2G or 2Gi",
	version:       versionMessage,
}

// reading returns how to read some nodes: as their own kind, or as as= says.
func (s Site) reading(nodes ...*rule.Node) (reading, error) {
	if !s.Has("as") {
		return reading{kind: s.Node.Kind}, nil
	}
	r, known := readings[s.Text("as")]
	if !known {
		return r, fmt.Errorf("as= takes int, duration, quantity, semver or text, not %q", s.Text("as"))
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

// parsed returns body applied to a set value, in the form that order compares. It is false for text that does not parse.
func (r reading) parsed(v rule.Value, body func(parsed rule.Expr) rule.Expr) rule.Expr {
	first := func(parsed []rule.Expr) rule.Expr { return body(parsed[0]) }
	switch {
	case v.Node.Kind != rule.String:
		return rule.Parsed(first, v)
	case r.kind == rule.Integer:
		return rule.And(isInt64(v.Expr), body(rule.Call("int", v.Expr)))
	case r.kind == version:
		return rule.And(rule.Call("isSemver", v.Expr), body(rule.Call("semver", v.Expr)))
	}
	v.Node = r.node(v.Node)
	return rule.Parsed(first, v)
}

// order is true when "a op b" holds for two values that are parsed.
func (r reading) order(a rule.Expr, op string, b rule.Expr) rule.Expr {
	if r.kind == version {
		return rule.Compare(a.Method("compareTo", b), op, rule.Int(0))
	}
	return rule.Order(r.kind, a, op, b)
}

// constant reads a literal as a value of a node.
func (r reading) constant(literal rule.Literal, n *rule.Node) (rule.Constant, error) {
	if r.kind != version {
		return literal.For(r.node(n))
	}
	if _, err := semver.Parse(literal.Text); err != nil {
		return rule.Constant{}, fmt.Errorf("%q is not a version such as 1.2.3", literal.Text)
	}
	return rule.Constant{Expr: rule.Call("semver", rule.Quote(literal.Text))}, nil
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
		return r.parsed(b, func(right rule.Expr) rule.Expr { return r.order(left, op, right) })
	})
}

// isInt64 is true for text that CEL's int() takes. That function has no form that does not fail.
func isInt64(text rule.Expr) rule.Expr {
	limit := rule.If(text.Method("startsWith", rule.Quote("-")), rule.Quote("-9223372036854775808"), rule.Quote("9223372036854775807"))
	return rule.Or(
		rule.Matches(text, `^[-+]?0*\d{1,18}$`),
		rule.And(rule.Matches(text, `^-?\d{19}$`), rule.Compare(text, "<=", limit)))
}
