package markers

import (
	"fmt"

	"github.com/crdcel/crdcel/pkg/rule"
)

// These regexes say what the server's OpenAPI formats do, for the places where a keyword cannot stand. CEL's isIP and
// isCIDR would not: they refuse the leading zeros that the formats ipv4 and cidr take.

// addressSyntax is one way to write the numbers of an address.
type addressSyntax struct{ octet, group string }

var (
	strict = addressSyntax{octet: `(25[0-5]|(2[0-4]|1\d|[1-9])?\d)`, group: `[\da-fA-F]{1,4}`}
	padded = addressSyntax{octet: "0*" + strict.octet, group: "0*" + strict.group}
)

func (a addressSyntax) dotted() string { return fmt.Sprintf(`(%[1]s\.){3}%[1]s`, a.octet) }

func (a addressSyntax) v4(text rule.Expr, suffix string) rule.Expr {
	return rule.Matches(text, "^"+a.dotted()+suffix+"$")
}

// v6 tests the groups, and then that "::" stands for at least one. A dotted tail counts as two.
func (a addressSyntax) v6(text rule.Expr, suffix string) rule.Expr {
	groups := fmt.Sprintf(`^((%[1]s:){6}(%[1]s:%[1]s|%[2]s)|((%[1]s:)*%[1]s)?::((%[1]s:)*(%[1]s|%[2]s))?)%[3]s$`, a.group, a.dotted(), suffix)
	const count = `^([^:]+(:[^:]+)+|(:*[^:.]+){0,7}:*|(:*[^:]+){0,6})(/\d+)?$`
	return rule.And(rule.Matches(text, groups), rule.Matches(text, count))
}

func isIPv4(text rule.Expr) rule.Expr {
	return rule.Or(padded.v4(text, ""), rule.And(text.Method("contains", rule.Quote(".")), padded.v6(text, "")))
}

func isIPv6(text rule.Expr) rule.Expr { return strict.v6(text, "") }

func isIP(text rule.Expr) rule.Expr { return rule.Or(isIPv4(text), isIPv6(text)) }

func isCIDR(text rule.Expr) rule.Expr {
	return rule.Or(padded.v4(text, `/0*(3[0-2]|[12]?\d)`), padded.v6(text, `/0*(12[0-8]|(1[01]|\d)?\d)`))
}

func addressFormat(test func(rule.Expr) rule.Expr, what string, keywords *rule.Schema) rule.Constraint {
	return rule.Constraint{
		Holds:   func(v rule.Value) rule.Expr { return test(v.Expr) },
		Message: "must be " + what, Keywords: keywords, Clear: true,
	}
}
